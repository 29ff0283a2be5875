import { LRUCache } from "lru-cache";
import { ALL, nameKey } from "../../domain/community.ts";
import type { Listing } from "../../domain/content.ts";
import type { Viewer } from "../../durable-objects/account-shard/look.ts";
import { wroteToAnyFeed } from "../../durable-objects/account-shard/recent-writes.ts";
import { digest } from "../../platform/hashes.ts";
import type { Caller } from "../caller.ts";
import { limitingMisses } from "../lookups.ts";
import type { Viewed } from "../shared-page.ts";
import { viewerOf } from "../viewer.ts";
import { viewPage } from "../votes/own-votes.ts";
import { type FeedRequest, feedPage, type Source } from "./pages.ts";

interface Front extends Source {
  version: number;
}

const EVERYONES_FRONT: Front = { scope: "front", key: "front:", subreddits: [ALL], version: 0 };

/** Each token's subscriptions as last seen. The call that fetches the viewer's votes also checks their version. */
const fronts = new LRUCache<string, Front>({
  maxSize: 6_000_000,
  sizeCalculation: (front) => 300 + 40 * front.subreddits.length,
});

async function view(
  caller: Caller,
  source: Source | Front,
  request: FeedRequest,
  recent?: string[],
): Promise<Viewed<Listing> & { viewer: Viewer | null }> {
  const page = await feedPage(source, request, recent);
  if (caller.token === null) return { page, votes: [], viewer: null };
  const viewer = await viewerOf(caller, {
    posts: page.ids,
    ...("version" in source && { subscriptionsVersion: source.version }),
  });
  return { ...(await viewPage(page, viewer)), viewer };
}

/** Distinct name keys in one order. `all` takes in any others. */
export function subredditsNamed(names: string[]): string[] {
  const keys = [...new Set(names.map(nameKey))].sort();
  return keys.includes(ALL) ? [ALL] : keys;
}

/** One subreddit, several together, or `all`. */
export async function readFeed(caller: Caller, names: string[], request: FeedRequest): Promise<Viewed<Listing>> {
  const subreddits = subredditsNamed(names);
  const scope = `feed:${subreddits.join("+")}`;
  const source = { scope, key: scope, subreddits };
  const viewed = await limitingMisses(caller, () => view(caller, source, request));
  const recent = viewed.viewer?.recent ?? [];
  return wroteToAnyFeed(recent) ? view(caller, source, request, recent) : viewed;
}

function rememberFront(token: string, { version, names }: NonNullable<Viewer["subscriptions"]>): Front {
  const joined = names.length > 0 && { key: `front:${digest(names.join())}`, subreddits: names };
  const front = { ...EVERYONES_FRONT, ...joined, version };
  fronts.set(token, front);
  return front;
}

/** The caller's subscriptions together, or the whole site for someone who has none. */
export async function readFront(caller: Caller, request: FeedRequest): Promise<Viewed<Listing>> {
  const { token } = caller;
  if (token === null) return view(caller, EVERYONES_FRONT, request);
  const known = fronts.get(token);
  const viewed = known && (await view(caller, known, request));
  const viewer = viewed ? viewed.viewer : await viewerOf(caller, { subscriptionsVersion: 0 });
  const recent = viewer?.recent ?? [];
  if (viewed && !viewer?.subscriptions && !wroteToAnyFeed(recent)) return viewed;
  const front = viewer?.subscriptions ? rememberFront(token, viewer.subscriptions) : (known ?? EVERYONES_FRONT);
  return view(viewer ? caller : { ...caller, token: null }, front, request, recent);
}
