import { expect, test } from "vitest";
import { crowdsOf } from "../support/crowds.ts";
import { expectSoon } from "../support/expect-soon.ts";
import { env } from "../support/runtime.ts";
import { site } from "../support/site.ts";
import { allAgree, look, post, ranking, rowsOf, shard, tamper } from "./damage.ts";

const { throwaways, town, casesOn } = crowdsOf(site);

async function voteAll(voters, item) {
  for (const voter of voters) await site.vote(voter, item, 1);
}

let at;

test("finds nothing wrong in a thread of several pages, with a case, a ban and changed votes", async () => {
  const { name, founder, members, post: id } = await town();
  const parent = await site.comment(members[0], id);
  const comments = [];
  for (let i = 0; i < 55; i++) comments.push(await site.comment(members[i % 24], id, parent.comment_id));
  const last = comments.at(-1).comment_id;
  for (const { comment_id } of comments.slice(-8)) await voteAll(members, comment_id);
  await voteAll(members.slice(0, 6), id);
  await site.vote(members[1], id, -1);
  await voteAll(await throwaways(30), parent.comment_id);
  await expectSoon(async () => (await casesOn(parent.comment_id))[0]?.votes).toBe(30);
  await site.ok("PUT", `/subreddits/${name}/bans/${members[23].username}`, founder);
  at = { name, id, last, item: last.slice(0, 16), author: founder.account_id, voter: members[2].account_id };
  await allAgree();
  expect(await look(true)).toEqual([]);
});

const inD1 = (statement) => env.DB.prepare(statement).run();
const inProgress = (change) =>
  tamper(post(at.id), `UPDATE facts SET value = json_set(value, ${change}) WHERE name = 'state'`);

const DAMAGE = {
  "tally: a post's counters": () => inProgress("'$.summary.tally.up.votes', 40"),
  "tally: a comment's counters": () => tamper(post(at.id), "UPDATE comments SET tally = NULL"),
  "tally: a comment's sort key": () => tamper(post(at.id), `UPDATE comments SET best = 0 WHERE item = ${at.item}`),
  "thread: the comment count": () => inProgress("'$.numComments', 3"),
  "thread: a live comment is hidden": () => tamper(post(at.id), "UPDATE comments SET hidden = 1"),
  "thread: a reply count": () => tamper(post(at.id), "UPDATE comments SET replies = 1"),
  "logged_vote: a lost log entry": () =>
    tamper(post(at.id), `DELETE FROM votes WHERE item = 0 AND account = ${at.voter}`),
  "shard_vote: lost votes": () => tamper(shard(), `DELETE FROM votes WHERE account = ${at.voter}`),
  "shard_vote: a wrong value": () => tamper(shard(), `UPDATE votes SET value = 0 WHERE account = ${at.voter}`),
  "writing: a lost history": () => tamper(shard(), `DELETE FROM writings WHERE account = ${at.author}`),
  "karma: an item's, from the future": () => tamper(shard(), "UPDATE writings SET karma = 90, version = 1e12"),
  "karma: an account's": () => tamper(shard(), "UPDATE accounts SET record = json_set(record, '$.postKarma', 70)"),
  "members: a shard's count": () => tamper(shard(), "UPDATE member_counts SET subscribers = 2"),
  "members: a ranking's count": () =>
    tamper(
      ranking(at.name),
      `UPDATE facts SET value = '{"7":{"subscribers":5,"regulars":0,"version":9}}' WHERE name = 'members'`,
    ),
  "members: D1's count": () => inD1("UPDATE subreddits SET subscribers = 0"),
  "ban: a lost copy": () => tamper(shard(), "UPDATE memberships SET banned = 0, ban_version = 9 WHERE banned"),
  "charter: a lost copy": () => tamper(ranking(at.name), "DELETE FROM facts WHERE name = 'settings'"),
  "card: a wrong score": () => tamper(ranking(at.name), "UPDATE cards SET shown = 99"),
  "card: wrong site-wide ups": () => tamper(ranking(at.name), "UPDATE cards SET site_ups = 99"),
  "site_card: a wrong site-wide key": () => tamper(ranking("all"), "UPDATE cards SET site_hot = 99"),
  "site_card: a lost card": () => tamper(ranking("all"), "DELETE FROM cards"),
  "site_card: a stray card": () => tamper(ranking("all"), "UPDATE cards SET id = id + 2000"),
  "post_row: a row from the future": () => inD1("UPDATE posts SET score = 99, version = 1e12"),
  "post_row: a stray row": () =>
    inD1(`INSERT INTO posts (id, subreddit, version) VALUES (${at.id} + 4000, '${at.name}', 3)`),
  "case: a wrong state": () => inD1("UPDATE cases SET state = 'confirmed', version = 1e12"),
  "case: a row for no case": () => inD1("UPDATE cases SET number = number + 10"),
};

const truth = async () => ({
  tallies: [await site.tally(at.id), await site.tally(at.last)],
  accounts: await rowsOf(
    shard(),
    "SELECT id, record ->> 'postKarma' AS post, record ->> 'commentKarma' AS comment FROM accounts",
  ),
  votes: await rowsOf(shard(), "SELECT * FROM votes"),
  bans: await rowsOf(shard(), "SELECT account FROM memberships WHERE banned"),
  rows: (await env.DB.prepare("SELECT id, score, num_comments FROM posts").all()).results,
});

test.each(Object.keys(DAMAGE))("finds and repairs %s", async (name) => {
  const before = await truth();
  await DAMAGE[name]();
  const found = await look();
  expect(found.map(({ kind }) => kind)).toContain(name.split(":")[0]);
  expect(await look(), "a look changes nothing").toEqual(found);
  await look(true);
  await look(true);
  await allAgree();
  expect(await truth()).toEqual(before);
});

test("an account that its shard has lost is reported, and nothing is deleted for it", async () => {
  await tamper(shard(), `DELETE FROM accounts WHERE id = ${at.voter}`);
  const before = await site.tally(at.id);
  await look(true);
  expect(await look()).toContainEqual(expect.objectContaining({ kind: "account", subject: at.voter }));
  expect(await site.tally(at.id)).toEqual(before);
});
