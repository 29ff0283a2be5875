// Fills a site with the most costly content that its limits allow.
import { vi } from "vitest";
import { MAX_SUBSCRIPTIONS } from "../../../src/domain/community.ts";
import { IMPORT_LIMITS, MAX_DEPTH, TEXT_LIMITS } from "../../../src/domain/text.ts";
import { DAY } from "../../../src/domain/time.ts";
import { ago, unique } from "../../support/api.ts";
import { crowdsOf } from "../../support/crowds.ts";

const fill = (start, unit) => (length) => start + unit.repeat(Math.floor((length - start.length) / [...unit].length));

/** Texts of a given length, each the worst for one encoding: JSON, HTML, Reddit's escapes, UTF-8 or Markdown. */
export const TEXTS = {
  controls: fill("a", "\u0001"),
  quotes: fill("a", '"'),
  ampersands: fill("a", "&"),
  astral: fill("a", "😀"),
  addresses: fill("", "a@b.co "),
  references: fill(`[a]: https://example.com/${"x".repeat(20)}\n\n`, "[a] "),
  table: fill(`${"|a".repeat(40)}\n${"|-".repeat(40)}\n`, "b\n"),
};
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const textAt = (i) => Object.values(TEXTS)[i % Object.keys(TEXTS).length];
const URLS = ["😀", '"', "&"].map((unit) => fill("https://example.com/", unit)(IMPORT_LIMITS.url));

export const LONGEST_SETTINGS = {
  description: TEXTS.controls(2000),
  rules: times(15, () => ({ title: TEXTS.controls(100), text: TEXTS.controls(500) })),
};
export const LONGEST_POST = { title: TEXTS.controls(TEXT_LIMITS.title), body: TEXTS.controls(TEXT_LIMITS.body) };
export const LONGEST_COMMENT = TEXTS.controls(TEXT_LIMITS.comment);

const YESTERDAY = ago(DAY / 2);
export const archived = (fields) => ({
  source_id: unique("source"),
  author: TEXTS.controls(IMPORT_LIMITS.label),
  created_at: YESTERDAY,
  ups: 3,
  downs: 2,
  ...fields,
});
export const archivedPost = (subreddit_id, fields) =>
  archived({ subreddit_id, kind: "text", title: TEXTS.controls(IMPORT_LIMITS.title), ...fields });

/** The limit only catches a hang. */
export const until = (isDone) => vi.waitUntil(isDone, { timeout: 600_000, interval: 200 });

/** Runs a few at a time, and gives the results in order. */
async function each(items, work) {
  const [waiting, results] = [items.entries(), []];
  const worker = async () => {
    for (const [i, item] of waiting) results[i] = await work(item, i);
  };
  await Promise.all(times(8, worker));
  return results;
}

/** Splits what is to be imported into requests that are well within the limits. */
function* batches(items) {
  let [batch, length] = [[], 0];
  for (const item of items) {
    if (batch.length === 900 || length > 4e6) {
      yield batch;
      [batch, length] = [[], 0];
    }
    batch.push(item);
    length += JSON.stringify(item).length;
  }
  yield batch;
}

async function importPosts(site, posts) {
  const ids = [];
  for (const threads of batches(posts)) {
    ids.push(
      ...(await site.ok("POST", "/admin/import", site.admin, { threads })).threads.map(({ post_id }) => post_id),
    );
  }
  return ids;
}

async function importThread(site, subreddit, comments) {
  const post = archivedPost(subreddit, { body: TEXTS.controls(IMPORT_LIMITS.body) });
  const thread = { post: "", comments: [] };
  for (const some of batches(comments)) {
    const { threads } = await site.ok("POST", "/admin/import", site.admin, { threads: [{ ...post, comments: some }] });
    thread.post = threads[0].post_id;
    thread.comments.push(...Object.values(threads[0].comments));
  }
  return thread;
}

async function importThreads(site, subreddit) {
  const chain = times(MAX_DEPTH + 1, (depth) =>
    archived({
      source_id: `depth${depth}`,
      parent_source_id: depth === 0 ? null : `depth${depth - 1}`,
      body: depth > MAX_DEPTH - 10 ? TEXTS.controls(IMPORT_LIMITS.body) : "Deeper",
    }),
  );
  const deleted = (comment) => ({ ...comment, state: "deleted", body: null });
  const shapes = {
    ...Object.fromEntries(
      Object.entries(TEXTS).map(([name, text]) => [
        name,
        times(600, () => archived({ body: text(TEXT_LIMITS.comment) })),
      ]),
    ),
    imported: times(42, (i) => archived({ body: textAt(i)(IMPORT_LIMITS.body) })),
    wide: times(10_000, () => archived({ body: "Me too" })),
    deleted: [archived({ body: "Alone", ups: 0 }), ...times(10_000, () => deleted(archived({})))],
    chain,
    deletedChain: [...chain.slice(0, -1).map(deleted), { ...chain.at(-1), body: "Alone" }],
  };
  const threads = {};
  for (const [name, comments] of Object.entries(shapes)) threads[name] = await importThread(site, subreddit, comments);
  return threads;
}

/** An author of a hundred longest posts, each with a longest comment, and one who has deleted nearly everything. */
async function writeHistories(site, subreddit) {
  const [author, eraser] = await site.regulars(subreddit, 2);
  const posts = await each(times(101, textAt), async (text) => {
    const { post_id } = await site.post(author, subreddit, { ...LONGEST_POST, body: text(TEXT_LIMITS.body) });
    return post_id;
  });
  const comments = await each(
    posts,
    async (post) => (await site.comment(author, post, null, LONGEST_COMMENT)).comment_id,
  );
  await site.comment(eraser, posts[0]);
  await each([...posts, ...posts, ...posts], async (post) => {
    await site.ok("DELETE", `/comments/${(await site.comment(eraser, post)).comment_id}`, eraser);
  });
  return { author, eraser, posts, comments };
}

/** As many different links as the longest body holds. */
export const MOST_LINKS = times(4000, (i) => `http://a.co/${i.toString(36)}`)
  .join(" ")
  .slice(0, TEXT_LIMITS.body);

/** More longest posts than a page of the queue holds, all with one link and by an author who is no regular. */
async function fillQueue(site, subreddit) {
  const spammer = await site.account();
  await site.ok("POST", `/subreddits/${subreddit}/subscribe`, spammer);
  const body = fill("https://example.com/spam ", "\u0001")(TEXT_LIMITS.body);
  await each(times(104, String), () => site.post(spammer, subreddit, { ...LONGEST_POST, body }));
}

export const VOTERS = 5000;

async function openCase(site, post) {
  const { throwaways, voteAll, casesOn } = crowdsOf(site, 32);
  await voteAll(await throwaways(VOTERS), post);
  await until(async () => (await casesOn(post))[0]?.votes === VOTERS);
  return (await casesOn(post))[0].case_id;
}

/** The founder subscribes to every subreddit, which is as many as an account may. */
export async function fillSite(site) {
  const founder = await site.account();
  const subreddits = times(MAX_SUBSCRIPTIONS, (i) => `topic${i}`);
  const [[written, archive, emptied], links] = [subreddits, subreddits.slice(3, 3 + URLS.length)];
  await each(subreddits, (name) => site.ok("POST", "/subreddits", founder, { name, ...LONGEST_SETTINGS }));
  await site.ok("PATCH", `/subreddits/${written}`, founder, LONGEST_SETTINGS);
  for (const { username } of await site.accounts(98))
    await site.ok("PUT", `/subreddits/${written}/moderators/${username}`, founder);
  await each(await site.accounts(101), ({ username }) =>
    site.ok("PUT", `/subreddits/${written}/bans/${username}`, founder),
  );

  const longLinks = (name, count, url) =>
    times(count, () => archivedPost(name, { kind: "link", url, body: TEXTS.controls(400) }));
  await importPosts(
    site,
    links.flatMap((name, i) => longLinks(name, 110, URLS[i])),
  );
  // A front page takes a few posts from every subscription before it merges them.
  await importPosts(
    site,
    subreddits.slice(6).flatMap((name) => longLinks(name, 4, URLS[0])),
  );
  await importPosts(
    site,
    times(300, () => archivedPost(emptied, { state: "deleted" })),
  );
  const archivedPosts = await importPosts(
    site,
    times(42, (i) => archivedPost(archive, { body: textAt(i)(IMPORT_LIMITS.body) })),
  );
  const threads = await importThreads(site, archive);
  const histories = await writeHistories(site, written);
  await fillQueue(site, written);
  const caseId = await openCase(site, histories.posts[0]);
  return { founder, subreddits, written, links, archive, emptied, archivedPosts, threads, ...histories, caseId };
}
