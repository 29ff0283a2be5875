import { shardOf } from "../../src/domain/ids.ts";
import { DAY } from "../../src/domain/time.ts";
import { unique } from "../support/api.ts";
import { Model, type Person, recordVote } from "./model.ts";

/** Subreddits with one founder, and long-standing members whose votes all count in full. */
export async function foundCommunity(site, now: number, sizes = { subreddits: 2, members: 5 }) {
  const model = new Model();
  const founder: Person = await site.account();
  const names = Array.from({ length: sizes.subreddits }, () => unique("Topic"));
  for (const name of names) await site.ok("POST", "/subreddits", founder, { name, description: "" });
  const since = new Date(now - 60 * DAY).toISOString();
  const subscriptions = names.map((subreddit_id) => ({ subreddit_id, since }));
  for (const name of names)
    model.subreddits.push({ name, description: "", members: new Set([founder]), banned: new Set() });

  async function enrol(count: number): Promise<Person[]> {
    const accounts = await site.accounts(count, () => ({ created_at: since, karma: 100, subscriptions }));
    const people = accounts.map((account) => ({ ...account, baseKarma: 100 }));
    model.people.push(...people);
    for (const { members } of model.subreddits) for (const person of people) members.add(person);
    return people;
  }
  return { model, founder, enrol, members: await enrol(sizes.members) };
}

/** Sends a new post, or a reply to `parent`, under a key of its own. Sending it again finishes an unanswered one. */
export function draft(site, model: Model, author: Person, subreddit: string, parent?) {
  const body = unique("Text ");
  const parentId = parent && parent.id !== parent.post ? parent.id : null;
  const [route, fields] = parent
    ? ["comments", { post_id: parent.post, parent_id: parentId }]
    : ["posts", { subreddit_id: subreddit, title: "A post", kind: "text" }];
  return async () => {
    const reply = await site.call("POST", `/api/v1/${route}`, author, { ...fields, body }, { "idempotency-key": body });
    if (reply.status === 201) {
      const { post_id: post, comment_id: id = post } = reply.json;
      model.add({ id, post, parent: parentId, subreddit, author, body });
    }
    return reply;
  };
}

export const sendVote = (site, person: Person, { id, post }, value: number) =>
  site.call("POST", "/api/v1/vote", person, { item_id: id, item_type: id === post ? "post" : "comment", value });

/** Votes, and records the vote if it is acknowledged. */
export async function castVote(site, person: Person, item, value: number) {
  const reply = await sendVote(site, person, item, value);
  if (reply.status === 202) recordVote(item, person, value);
  return reply;
}

export const shardOfPerson = ({ account_id }: Person): string => `AccountShard:${shardOf(Number(account_id))}`;
