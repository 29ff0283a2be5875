// Large threads and votes on them, given straight to the post.
import { OPERATOR } from "../../src/domain/permissions.ts";
import { usage } from "../../src/platform/usage.ts";
import { env } from "./runtime.ts";
import { pass, site } from "./site.ts";

let accounts = 0;

export const itemOf = (commentId) => Number(commentId.slice(0, 16));

export function voteOf(value, account = ++accounts, seq = 1, standing = "regular") {
  const at = Date.now();
  return { account, seq, value, at, voided: false, voter: { standing, at, week: account % 500 } };
}

/** How many rows `work` reads and writes, in every object. */
export async function costOf(work) {
  const before = { ...usage };
  const result = await work();
  return { read: usage.rowsRead - before.rowsRead, written: usage.rowsWritten - before.rowsWritten, result };
}

/** `shapes` are `{ parent, body, state, ups, downs }`, all optional, where `parent` is an earlier one's index. */
export async function plant(shapes, postFields = {}) {
  const { name, founder } = await site.subreddit();
  const [{ post_id: post }] = await site.importThreads(name, [postFields]);
  const stub = env.POST.getByName(post);
  const comments = shapes.map(({ parent, body = "Text", state = "live", ups = 1, downs = 0 }, i) => {
    const createdAt = Date.now() - 1e6 + i;
    return {
      sourceId: `c${i}`,
      parentSourceId: typeof parent === "number" ? `c${parent}` : null,
      missing: false,
      writing: { authorId: null, authorName: "someone", body, createdAt, editedAt: null, state, locked: false },
      baseline: { ups, downs },
    };
  });
  const { items } = await stub.import({ missing: true, comments });
  const send = (letters) =>
    stub.receive(
      letters.map((letter) => ({ post: Number(post), subreddit: name, ...letter })),
      null,
    );
  let lastItem = items.at(-1) ?? Number(post);
  return {
    name,
    founder,
    post,
    stub,
    items,
    /** Takes `[item, vote]` pairs, as one batch. */
    vote: (votes) => send(votes.map(([item, vote]) => ({ kind: "vote", item, vote }))),
    async reply(parent, depth) {
      const content = { ...comments[0].writing, state: "live", authorId: 1, item: ++lastItem, parent, depth };
      await send([{ kind: "comment", content, vote: voteOf(1) }]);
      return lastItem;
    },
    change: (item, action) => stub.change(item, { action, by: OPERATOR }),
  };
}

const flatten = (comments) => comments.flatMap((comment) => [comment, ...flatten(comment.replies ?? [])]);
const things = (list) => list.flatMap((thing) => [thing, ...things(thing.data.replies?.data?.children ?? [])]);

function ownPage(reply) {
  const comments = flatten(reply.json.comments);
  const cursors = [reply.json.next_cursor, ...comments.map((comment) => comment.more_replies_token)];
  return { reply, items: comments.map(({ comment_id }) => itemOf(comment_id)), cursors: cursors.filter(Boolean) };
}

/** One page in each shape, with the items on it and every way on from it. The first page's cursor is "". */
export const SHAPES = {
  tree: async (post, query, cursor = "") =>
    ownPage(await site.call("GET", `/api/v1/posts/${post}/comments?${query}&cursor=${cursor}`)),
  flat: async (post, query, cursor = "") =>
    ownPage(await site.call("GET", `/posts/${post}/comments?${query}&after=${cursor}`)),
  async dialect(post, query, children = "") {
    const form = { "content-type": "application/x-www-form-urlencoded" };
    const reply = await (children
      ? site.call("POST", "/api/morechildren", null, `${query}&link_id=t3_${post}&children=${children}`, form)
      : site.call("GET", `/comments/${post}?${query}`));
    const { t1 = [], more = [] } = Object.groupBy(
      things(children ? reply.json.json.data.things : reply.json[1].data.children),
      ({ kind }) => kind,
    );
    return {
      reply,
      items: t1.map(({ data }) => itemOf(data.id)),
      cursors: more.map(({ data }) => data.children.join()),
    };
  },
};

/** Every page, following every cursor. `between` runs after each. */
export async function readAll(shape, post, query, between = async () => {}) {
  await pass(1100);
  const [items, cursors] = [[], [""]];
  for (const cursor of cursors) {
    const page = await SHAPES[shape](post, query, cursor);
    items.push(...page.items);
    cursors.push(...page.cursors);
    await between();
  }
  return items;
}
