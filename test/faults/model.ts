// What a site should hold, kept in the plainest way: every vote ever cast, added up on demand.

export interface Person {
  account_id: string;
  username: string;
  token: string;
  /** What the operator vouched for. */
  baseKarma?: number;
  voided?: boolean;
  untrusted?: boolean;
  deleted?: boolean;
}

export interface Item {
  id: string;
  /** Its own id, for a post. */
  post: string;
  parent: string | null;
  subreddit: string;
  /** Null if it was imported. */
  author: Person | null;
  body: string;
  state: "live" | "deleted" | "removed";
  /** The operator removed it, so no moderator can restore it. */
  takenDown?: boolean;
  baseline: { ups: number; downs: number };
  /** Each voter's successive values. */
  votes: Map<Person, number[]>;
}

export interface Subreddit {
  name: string;
  description: string;
  members: Set<Person>;
  banned: Set<Person>;
}

export class Model {
  people: Person[] = [];
  subreddits: Subreddit[] = [];
  items: Item[] = [];

  get posts(): Item[] {
    return this.items.filter(({ id, post }) => id === post);
  }

  commentsOf(post: Item): Item[] {
    return this.items.filter((item) => item.post === post.id && item !== post);
  }

  add(fields: Pick<Item, "id" | "post" | "subreddit" | "author" | "body"> & Partial<Item>): Item {
    const votes = new Map(fields.author ? [[fields.author, [1]]] : []);
    const item: Item = { parent: null, state: "live", baseline: { ups: 0, downs: 0 }, votes, ...fields };
    this.items.push(item);
    return item;
  }

  karmaOf(person: Person): number {
    const written = this.items.filter(({ author }) => author === person);
    const earned = (item: Item) => {
      const net = tallyOf(item).net - (person.voided ? 0 : voteOf(item, person));
      const upvoters = [...item.votes.keys()].filter((who) => who !== person && !who.voided && voteOf(item, who) === 1);
      const trusted = upvoters.filter(({ untrusted }) => !untrusted).length;
      return trusted < upvoters.length ? Math.min(net, 3 * trusted) : net;
    };
    return written.reduce((sum, item) => sum + earned(item), 0);
  }
}

export const voteOf = (item: Item, person: Person): number => item.votes.get(person)?.at(-1) ?? 0;

export function recordVote(item: Item, person: Person, value: number): void {
  if (value !== voteOf(item, person)) item.votes.set(person, [...(item.votes.get(person) ?? []), value]);
}

export function tallyOf(item: Item) {
  const values = [...item.votes.keys()].filter(({ voided }) => !voided).map((person) => voteOf(item, person));
  const ups = item.baseline.ups + values.filter((value) => value === 1).length;
  const downs = item.baseline.downs + values.filter((value) => value === -1).length;
  return { ups, downs, net: ups - downs };
}
