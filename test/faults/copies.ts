import { expect } from "vitest";
import { type Item, type Model, type Person, tallyOf, voteOf } from "./model.ts";

// Compares every copy of every fact with the model.

const isLive = ({ state }: Item) => state === "live";
const byId = (rows) => rows.toSorted((a, b) => a.id.localeCompare(b.id));
const commentCount = (model: Model, post: Item) => model.commentsOf(post).filter(isLive).length;

const shown = (view) => ({
  id: view.comment_id ?? view.post_id,
  state: view.state,
  body: view.body,
  author: view.author?.username ?? null,
  score: view.score,
  comments: view.num_comments,
  parent: view.parent_id ?? null,
});

const modelled = (model: Model, item: Item) => ({
  id: item.id,
  state: item.state,
  body: isLive(item) ? item.body : null,
  author: isLive(item) && item.author && !item.author.deleted ? item.author.username : null,
  score: tallyOf(item).net,
  comments: item.id === item.post ? commentCount(model, item) : undefined,
  parent: item.parent,
});

/** A thread leaves out a dead comment with no live reply beneath it, so those are read alone. */
function readHidden(site, comments: Item[], who?: Person) {
  const isInThread = (item: Item) =>
    isLive(item) || comments.some((reply) => reply.parent === item.id && isInThread(reply));
  return Promise.all(
    comments.filter((item) => !isInThread(item)).map(({ id }) => site.ok("GET", `/comments/${id}`, who)),
  );
}

async function expectThread(site, model: Model, post: Item) {
  const { json } = await site.call("GET", `/posts/${post.id}/comments?limit=1000`);
  const views = [
    await site.ok("GET", `/posts/${post.id}`),
    ...json.comments,
    ...(await readHidden(site, model.commentsOf(post))),
  ];
  const items = [post, ...model.commentsOf(post)];
  expect(byId(views.map(shown)), "the thread").toEqual(byId(items.map((item) => modelled(model, item))));
  for (const item of items) expect(await site.tally(item.id), `the tally of ${item.id}`).toMatchObject(tallyOf(item));
}

async function expectFeeds(site, model: Model) {
  const live = model.posts.filter(isLive);
  for (const { name } of model.subreddits) {
    const best = live
      .filter(({ subreddit }) => subreddit === name)
      .map((post) => modelled(model, post))
      .sort((a, b) => b.score - a.score || b.id.localeCompare(a.id));
    expect((await site.walk(`/r/${name}?sort=top&t=all&limit=100`)).map(shown), `r/${name}`).toEqual(best);
  }
  // The model's posts are the site's newest.
  const newest = (await site.ok("GET", `/r/all?sort=new&limit=${model.posts.length + 1}`)).posts;
  const ours = newest.filter(({ subreddit_id }) => model.subreddits.some(({ name }) => name === subreddit_id));
  expect(byId(ours.map(shown)), "r/all").toEqual(byId(live.map((post) => modelled(model, post))).slice(-100));
}

async function expectAccount(site, model: Model, person: Person) {
  expect((await site.ok("GET", "/me", person)).karma - (person.baseKarma ?? 0), "karma").toBe(model.karmaOf(person));
  for (const post of model.posts) {
    const items = [post, ...model.commentsOf(post)];
    if (!items.some(({ votes }) => votes.has(person))) continue;
    const { comments } = items.length > 1 ? (await site.call("GET", `/posts/${post.id}/comments`, person)).json : {};
    const views = [
      await site.ok("GET", `/posts/${post.id}`, person),
      ...(comments ?? []),
      ...(await readHidden(site, model.commentsOf(post), person)),
    ];
    expect(Object.fromEntries(views.map((view) => [shown(view).id, view.your_vote])), "own votes").toEqual(
      Object.fromEntries(items.map((item) => [item.id, voteOf(item, person)])),
    );
  }
}

const memberCount = ({ members }) => [...members].filter(({ deleted }) => !deleted).length;

/** What readers and the operator are shown: threads, tallies, feeds, own votes, karma and subreddits. */
export async function expectServed(site, model: Model) {
  await Promise.all(model.posts.map((post) => expectThread(site, model, post)));
  await expectFeeds(site, model);
  await Promise.all(model.people.filter(({ deleted }) => !deleted).map((person) => expectAccount(site, model, person)));
  for (const subreddit of model.subreddits) {
    const { name, description } = subreddit;
    expect(await site.ok("GET", `/subreddits/${name}`)).toMatchObject({
      description,
      subscribers: memberCount(subreddit),
    });
  }
  expect(await site.ok("GET", "/admin/status", site.admin)).toMatchObject({ outbox_depth: 0, copies_due: 0 });
}

/** `select` runs a query on D1. */
export async function expectDatabase(select, model: Model) {
  for (const subreddit of model.subreddits) {
    const key = subreddit.name.toLowerCase();
    const rows = model.posts
      .filter((post) => post.subreddit === subreddit.name)
      .map((post) => {
        const { ups, downs, net } = tallyOf(post);
        return { id: post.id, live: Number(isLive(post)), ups, downs, score: net, comments: commentCount(model, post) };
      });
    const columns = "CAST(id AS TEXT) AS id, live, ups, downs, score, num_comments AS comments";
    expect(byId(await select(`SELECT ${columns} FROM posts WHERE subreddit = ?`, key)), "D1").toEqual(byId(rows));
    expect(await select("SELECT subscribers FROM subreddits WHERE key = ?", key), "D1").toEqual([
      { subscribers: memberCount(subreddit) },
    ]);
  }
}

/** Each change of each vote is in its post's log, in order. An entry that restates a value is not a change. */
export async function expectLogs(rig, model: Model) {
  for (const post of model.posts) {
    const logged = {};
    for (const row of await rig.sql(`Post:${post.id}`, "SELECT item, account, value FROM votes ORDER BY seq")) {
      const key = `${row.item || ""}${post.id} ${row.account}`;
      if (row.value !== (logged[key]?.at(-1) ?? 0)) (logged[key] ??= []).push(row.value);
    }
    const cast = [post, ...model.commentsOf(post)].flatMap(({ id, votes }) =>
      [...votes].map(([person, values]) => [`${id} ${person.account_id}`, values]),
    );
    expect(logged, "the log").toEqual(Object.fromEntries(cast));
  }
}
