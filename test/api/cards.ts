import { firstImportId } from "../../src/domain/ids.ts";
import { rankingObject } from "../../src/durable-objects/ranking/client.ts";
import { chunks } from "../../src/platform/concurrency.ts";

// Posts that exist only as cards in rankings, since thousands of objects would take minutes to make.

let slot = 0;

/** How much of a post's ups counts site-wide. Most posts' two scores differ. */
const SITE_SHARES = [1, 0.5, 0, 0.25, 0.75];

export function cardPost(name, age, ups, downs = 0) {
  const at = Date.now() - age;
  return {
    name,
    id: `${firstImportId(at) + (slot++ % 1000)}`,
    at,
    ups,
    siteShare: SITE_SHARES[slot % SITE_SHARES.length],
    downs,
    version: 0,
    moderationVersion: 0,
    live: true,
  };
}

export const snapshotOf = ({ name, id, ups, siteShare, downs, version, moderationVersion, live }) => ({
  id: Number(id),
  subreddit: name,
  version,
  moderationVersion,
  card: live ? `{"post_id":"${id}"}` : null,
  ups,
  siteUps: ups * siteShare,
  downs,
  shown: ups - downs,
  numComments: 0,
  traffic: null,
  newItems: [],
});

/** Changes posts and sends them to their rankings as a relay would. With `siteWide`, also to r/all. */
export async function send(posts, change = (_post) => ({}), { siteWide = false, batch = 5000 } = {}) {
  for (const post of posts) {
    const changed = { ...post, ...change(post) };
    Object.assign(post, changed, {
      version: post.version + 1,
      moderationVersion: post.moderationVersion + Number(changed.live !== post.live),
    });
  }
  const floors = siteWide ? (await rankingObject("all").site()).floors : null;
  for (const [name, own] of Map.groupBy(posts, (post) => post.name)) {
    for (const snapshots of chunks(own.map(snapshotOf), batch)) {
      const wanted = new Set((await rankingObject(name).apply(snapshots, floors)).siteWide);
      if (siteWide)
        await rankingObject("all").apply(
          snapshots.filter(({ id }) => wanted.has(id)),
          null,
        );
    }
  }
}

export const listed = (posts) => posts.filter(({ live }) => live);
