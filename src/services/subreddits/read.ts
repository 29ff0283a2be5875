import { subredditsBySize } from "../../db/subreddits.ts";
import { type Community, nameKey } from "../../domain/community.ts";
import { isoTime } from "../../domain/content.ts";
import { unwrap, asRefused, isRefused } from "../../domain/errors.ts";
import { SECOND } from "../../domain/time.ts";
import { settingsScope } from "../../domain/scopes.ts";
import type { SubredditSummary, SubredditView } from "../../domain/views/subreddits.ts";
import { RANKINGS_AT_ONCE } from "../../durable-objects/ranking/client.ts";
import { communityOf, communityQuery } from "../../durable-objects/shared/communities.ts";
import { mapBounded, withTimeout } from "../../platform/concurrency.ts";
import { cursorFormat } from "../../platform/cursors.ts";
import { type Caller, viewerOf } from "../caller.ts";
import { chargeLookups, limitingMisses } from "../lookups.ts";
import { pageOf, type PageRequest } from "../paging.ts";
import { readCached, Reader } from "../read-cache.ts";

type Summarised = Pick<Community, "name" | "description" | "subscribers" | "createdAt">;

export function summaryOf({ name, description, subscribers, createdAt }: Summarised): SubredditSummary {
  return { subreddit_id: name, name, description, subscribers, created_at: isoTime(createdAt) };
}

export function subredditView(community: Community, subscribed: boolean): SubredditView {
  const { rules, posting, packs, moderators } = community;
  return {
    ...summaryOf(community),
    rules,
    posting,
    packs,
    moderators: moderators.map(({ username }) => username),
    subscribed,
  };
}

async function viewSubreddit(reader: Reader, name: string): Promise<SubredditView> {
  const community = await reader.read({ ...communityQuery(name), scope: settingsScope(name) });
  return subredditView(community, (await reader.viewer)?.subscriptions?.names.includes(nameKey(name)) ?? false);
}

export const readSubreddit = (caller: Caller, name: string): Promise<SubredditView> =>
  limitingMisses(caller, () => viewSubreddit(new Reader(caller, { subscriptionsVersion: 0 }), name));

export async function readModerators(caller: Caller, name: string): Promise<Community["moderators"]> {
  const [community] = await Promise.all([limitingMisses(caller, async () => communityOf(name)), viewerOf(caller)]);
  return community.moderators;
}

/** Null for a name that is null or unknown. An unknown one costs an object call and a query of D1. */
export async function readSubreddits(caller: Caller, names: (string | null)[]): Promise<(SubredditView | null)[]> {
  await chargeLookups(caller, 2 * names.filter((name) => name !== null).length);
  let reader: Reader | undefined;
  return mapBounded(names, RANKINGS_AT_ONCE, async (name) => {
    if (name === null) return null;
    const found = await viewSubreddit((reader ??= new Reader(caller, { subscriptionsVersion: 0 })), name).catch(
      asRefused,
    );
    return isRefused(found) && found.refused === "no_such_subreddit" ? null : unwrap(found);
  });
}

const format = cursorFormat("key", "id");

/** Largest first. */
export async function listSubreddits(
  caller: Caller,
  { limit, cursor }: PageRequest,
): Promise<{ subreddits: SubredditSummary[]; next_cursor: string | null }> {
  const after = cursor === undefined ? null : format.open("subreddits", cursor);
  const [rows] = await Promise.all([subredditsBySize(after, limit + 1), viewerOf(caller)]);
  const [page, next_cursor] = pageOf(rows, limit, ({ subscribers, id }) =>
    format.seal("subreddits", { key: subscribers, id }),
  );
  return { subreddits: page.map(summaryOf), next_cursor };
}

const POPULAR = 8;

/** The largest few. Feeds must load while D1 is down or slow, so then this is the last known list, or none. */
export function popularSubreddits(): SubredditSummary[] | Promise<SubredditSummary[]> {
  return readCached<SubredditSummary[]>({
    key: "popular",
    lifetime: 4 * SECOND,
    load: (expired) =>
      withTimeout(subredditsBySize(null, POPULAR), "the database", SECOND).then(
        (rows) => rows.map(summaryOf),
        () => expired ?? [],
      ),
  });
}
