import { readSubredditSettings } from "../../db/subreddits.ts";
import { ALL, type Community, nameKey } from "../../domain/community.ts";
import { unwrap, noSuchSubreddit } from "../../domain/errors.ts";
import { SUBREDDIT_NAME } from "../../domain/text.ts";
import { SECOND } from "../../domain/time.ts";
import { type CacheQuery, getCached, peekCached, putCached, reloadCached } from "../../platform/cache.ts";
import { withTimeout, SHORT_TIMEOUT_MS } from "../../platform/concurrency.ts";
import { rankingObject } from "../ranking/client.ts";
import type { Site } from "../ranking/messages.ts";

/** Soon enough that a restriction bites within five seconds. */
export const RESTRICTIONS_LIFETIME = 3 * SECOND;

export const communityQuery = (name: string): CacheQuery<Community> => ({
  key: `community ${nameKey(name)}`,
  lifetime: RESTRICTIONS_LIFETIME,
  load: () => loadCommunity(name),
});

/** Keeps a community that a ranking returned along with another answer, to a call made at `askedAt`. */
export function rememberCommunity(community: Community | null, askedAt: number): void {
  if (community) putCached(communityQuery(community.name).key, community, askedAt);
}

/** Sends D1's settings to the subreddit's ranking. */
export async function copySettings(name: string): Promise<Community> {
  const askedAt = Date.now();
  const settings = await readSubredditSettings(name);
  const community = settings && (await rankingObject(name).copySettings(settings));
  rememberCommunity(community, askedAt);
  return unwrap(community ?? noSuchSubreddit(name));
}

async function loadCommunity(name: string): Promise<Community> {
  if (!SUBREDDIT_NAME.test(name) || nameKey(name) === ALL) return unwrap<Community>(noSuchSubreddit(name.slice(0, 30)));
  return (await rankingObject(name).community()) ?? copySettings(name);
}

/** Reads the ranking's copy, so it works while D1 is down. Throws if there is no such subreddit. */
export function communityOf(name: string): Community | Promise<Community> {
  return getCached(communityQuery(name));
}

/** The community if one no older than `lifetime` is cached. It costs no call. */
export const peekCommunity = (name: string, lifetime: number): Community | undefined =>
  peekCached(communityQuery(name).key, lifetime);

export const freshCommunity = (name: string): Promise<Community> => reloadCached(communityQuery(name));

const loadSite = (): Promise<Site> => rankingObject(ALL).site();

/** It changes slowly. While the site-wide ranking is down, the last known state serves. */
export function siteState(): Site | Promise<Site> {
  const load = (expired: Site | undefined): Promise<Site> =>
    withTimeout(loadSite(), ALL, expired ? SECOND / 2 : SHORT_TIMEOUT_MS).catch(
      () => expired ?? { floors: null, isPartial: true },
    );
  return getCached({ key: "site", lifetime: RESTRICTIONS_LIFETIME, load });
}

export const freshSiteState = (): Promise<Site> => reloadCached({ key: "site", load: loadSite });
