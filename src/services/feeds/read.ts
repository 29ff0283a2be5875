import { ALL, nameKey } from "../../domain/community.ts";
import type { Listing } from "../../domain/views/items.ts";
import type { Viewer } from "../../durable-objects/account-shard/messages.ts";
import { ANY_FEED } from "../../domain/scopes.ts";
import { peekCached, putCached } from "../../platform/cache.ts";
import { digest } from "../../platform/hashes.ts";
import type { Caller } from "../caller.ts";
import { limitingMisses } from "../lookups.ts";
import { readCached, Reader } from "../read-cache.ts";
import type { SharedPage, Viewed } from "../shared-page.ts";
import { viewPage } from "../votes/own-votes.ts";
import { type FeedRequest, feedPage, type Source } from "./pages.ts";

interface Front extends Source {
  version: number;
}

const EVERYONES_FRONT: Front = { scope: "front", key: "front:", subreddits: [ALL], version: 0 };

/** Distinct name keys in one order. `all` takes in any others. */
export function subredditsNamed(names: string[]): string[] {
  const keys = [...new Set(names.map(nameKey))].sort();
  return keys.includes(ALL) ? [ALL] : keys;
}

/** One subreddit, several together, or `all`. */
export async function readFeed(caller: Caller, names: string[], request: FeedRequest): Promise<Viewed<Listing>> {
  const subreddits = subredditsNamed(names);
  const scope = `feed:${subreddits.join("+")}`;
  const query = feedPage({ scope, key: scope, subreddits }, request);
  const cached = peekCached<SharedPage<Listing>>(query.key);
  if (cached && caller.token === null) return { page: cached, votes: [], viewer: null };
  // With no page at hand to name the posts, the viewer's latest votes nearly always cover them.
  const reader = new Reader(caller, { posts: cached?.ids ?? "latest" });
  return viewPage(reader, await (cached ? reader.read(query) : limitingMisses(caller, async () => reader.read(query))));
}

function frontOf({ version, names }: NonNullable<Viewer["subscriptions"]>): Front {
  const joined = names.length > 0 && {
    key: `front:${digest(names.join())}`,
    subreddits: names,
    areSubscribed: true as const,
  };
  return { ...EVERYONES_FRONT, ...joined, version };
}

/** The caller's subscriptions together, or the whole site for someone who has none. */
export async function readFront(caller: Caller, request: FeedRequest): Promise<Viewed<Listing>> {
  // The subscriptions as last seen. The call that fetches the viewer's votes also checks their version.
  const key = `subscriptions ${caller.token}`;
  const known = peekCached<Front>(key, Infinity);
  const page = known && (await readCached(feedPage(known, request)));
  const reader = new Reader(caller, { posts: page?.ids ?? "latest", subscriptionsVersion: known?.version ?? 0 });
  const [viewer, wrote] = [await reader.viewer, await reader.wrote()];
  if (page && !viewer?.subscriptions && !wrote(ANY_FEED)) return viewPage(reader, page);
  const front = viewer?.subscriptions ? putCached(key, frontOf(viewer.subscriptions)) : (known ?? EVERYONES_FRONT);
  return viewPage(reader, await reader.read(feedPage(front, request)));
}
