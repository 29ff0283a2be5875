import { endFounding, usernamesOf } from "../../db/accounts.ts";
import { checkJobs, enqueueJobs, outboxRow } from "../../db/outbox.ts";
import { listPosts } from "../../db/posts.ts";
import { shardOf } from "../../domain/ids.ts";
import type { PostMessage } from "../../domain/messages.ts";
import { HOUR, MINUTE, SECOND } from "../../domain/time.ts";
import { rankingObject } from "../ranking/client.ts";
import { communityOf, rememberCommunity } from "../shared/communities.ts";
import { COPY_HANDLERS } from "../shared/copy-handlers.ts";
import type { Handler, Handlers } from "../shared/dispatch.ts";
import { withdraw } from "./accounts/create.ts";
import { creditKarma } from "./accounts/karma.ts";
import type { EventOf, ShardEvent } from "./events.ts";
import type { ShardStore } from "./store.ts";
import { postSender } from "./writes/deliver.ts";

const ITEMS_PER_STEP = 500;

async function sendMemberCount(store: ShardStore, subreddit: string): Promise<void> {
  const { subscribers, regulars, since, version } = store.memberships.count(subreddit);
  const [count, askedAt] = [{ subscribers, regulars, since, version }, Date.now()];
  if (version > 0) rememberCommunity(await rankingObject(subreddit).countMembers(store.number, count), askedAt);
}

/** A lockstep check can make hundreds of calls, so past a minute's worth they run one a second, within an hour. */
function checkSender(store: ShardStore): (events: EventOf<"check">[]) => Promise<void> {
  let busyUntil = 0;
  return (events) => {
    const now = Date.now();
    const rows = checkJobs(events.map(({ check }) => check)).map((job) => {
      if (job.checks[0]?.kind !== "lockstep") return outboxRow(job);
      busyUntil = Math.min(Math.max(busyUntil, now) + job.checks.length * SECOND, now + HOUR);
      return outboxRow(job, Math.max(0, busyUntil - MINUTE - now));
    });
    return enqueueJobs(rows, store.number);
  };
}

function erase(store: ShardStore, { account }: EventOf<"erase">): ShardEvent[] {
  const written = (["post", "comment"] as const).flatMap((kind) =>
    store.writings.before(account, kind, Number.MAX_SAFE_INTEGER, ITEMS_PER_STEP),
  );
  for (const ref of written) store.writings.remove(account, ref);
  const messages = written.map(({ post, item, subreddit }): PostMessage => ({ kind: "forget", post, item, subreddit }));
  return written.length === 0 ? [] : [...messages, { kind: "erase", account }];
}

function eraseNetworks(store: ShardStore, event: EventOf<"eraseNetworks">): ShardEvent[] {
  const { account, after } = event;
  const votes = store.votes.after(account, after, ITEMS_PER_STEP);
  const last = votes.at(-1);
  const messages = votes
    .filter(({ voter }) => voter.standing !== "regular")
    .map(({ post, item, subreddit }): PostMessage => ({ kind: "forgetNetwork", post, item, subreddit, account }));
  return last ? [...messages, { ...event, after: { post: last.post, item: last.item } }] : [];
}

function restate(store: ShardStore, { account, after }: EventOf<"restate">): ShardEvent[] {
  const owner = store.accounts.find(account);
  const votes = store.votes.after(account, after, ITEMS_PER_STEP);
  const last = votes.at(-1);
  if (!owner || !last) return [];
  const messages = votes.map((held) => store.votes.record(owner, held, Date.now(), held));
  return [...messages, { kind: "restate", account, after: { post: last.post, item: last.item } }];
}

export function shardHandlers(store: ShardStore): Handlers<ShardEvent> {
  /** Lets the store see a backlog before it is gone, since cached scores will lack its votes for a moment longer. */
  const ofScores = <Event>(handler: Handler<Event, ShardEvent>): Handler<Event, ShardEvent> => ({
    ...handler,
    send: (events) => handler.send(events).finally(() => store.unsettledSince(Date.now())),
  });
  const toPost = ofScores<PostMessage>({ to: ({ post }) => `post ${post}`, send: postSender(store) });
  const isHere = ({ account }: EventOf<"karma">): boolean => shardOf(account) === store.number;
  /** For work on one account that is too large for one transaction. A step commits with the events that follow it. */
  const inSteps = <Event extends EventOf<"erase" | "eraseNetworks" | "restate">>(
    step: (store: ShardStore, event: Event) => ShardEvent[],
  ): Handler<Event> => ({
    to: ({ kind, account }) => `${kind} of account ${account}`,
    send: async (events) => void store.write((next) => next.push(...events.flatMap((event) => step(store, event)))),
  });
  return {
    ...COPY_HANDLERS,
    snapshot: ofScores(COPY_HANDLERS.snapshot),
    siteSnapshot: ofScores(COPY_HANDLERS.siteSnapshot),
    karma: {
      ...COPY_HANDLERS.karma,
      to: (update) => (isHere(update) ? "karma on this shard" : COPY_HANDLERS.karma.to(update)),
      send: async (updates) => (isHere(updates[0]) ? creditKarma(store, updates) : COPY_HANDLERS.karma.send(updates)),
    },
    post: toPost,
    comment: toPost,
    vote: toPost,
    forget: toPost,
    forgetNetwork: toPost,
    refresh: toPost,
    list: {
      to: ({ subreddit }) => `new posts of r/${subreddit}`,
      async send(events) {
        const ids = events.map(({ post }) => post);
        await listPosts(await communityOf(events[0].subreddit), ids);
      },
    },
    members: {
      to: ({ subreddit }) => `members of r/${subreddit}`,
      key: ({ subreddit }) => subreddit,
      send: ([{ subreddit }]) => sendMemberCount(store, subreddit),
    },
    founded: { to: () => "the site's founders", send: () => endFounding(store.number) },
    check: { to: () => "checks", send: checkSender(store) },
    unclaimed: {
      to: () => "new accounts",
      async send(events) {
        const ids = events.flatMap(({ accounts }) => accounts);
        const named = await usernamesOf(ids);
        // One that has voted had a token, so it stays even if D1 has lost its name.
        const unclaimed = ids.filter((id) => !named.has(id) && store.accounts.find(id)?.votingDays === 0);
        withdraw(store, unclaimed);
      },
    },
    erase: inSteps(erase),
    eraseNetworks: inSteps(eraseNetworks),
    restate: inSteps(restate),
  };
}
