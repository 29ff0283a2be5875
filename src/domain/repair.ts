import { z } from "zod";
import type { Rulings } from "./integrity/cases.ts";
import type { PostSnapshot, KarmaUpdate } from "./messages.ts";
import type { Vote } from "./vote.ts";

/** Each kind of finding, with its heading in a report. */
export const FINDING_KINDS = {
  tally: "Tallies that differ from their logs",
  thread: "Comment and reply counts",
  card: "Cards in a subreddit's ranking",
  site_card: "Cards in the site-wide ranking",
  post_row: "Posts' rows in D1",
  charter: "Settings copied to a ranking",
  members: "Member counts",
  shard_vote: "Logged votes that a shard lacks",
  logged_vote: "A shard's votes that a log lacks",
  writing: "Accounts' histories",
  karma: "Karma",
  account: "Accounts that their shard lacks",
  ban: "Bans copied to a shard",
  case: "The index of cases in D1",
  hold: "The index of held posts in D1",
  unreachable: "Posts that do not answer",
};

const Kind = z.enum(Object.keys(FINDING_KINDS) as (keyof typeof FINDING_KINDS)[]);
/** A copy that differs from its owner. A write in flight looks the same, so it is a fault only if `held` stays as it is. */
const Finding = z.object({ kind: Kind, subject: z.string(), held: z.string(), expected: z.string() });
/** A page of the site, which one bounded step checks: the name of a walk, and where in it to start. */
export const Part = z.object({ of: z.string().max(30) }).catchall(z.union([z.string().max(30), z.int()]));

export const StepResult = z.object({
  findings: z.array(Finding),
  next: z.array(Part),
  same: Part.describe("The part to ask for in order to see the same rows again"),
  counts: z.partialRecord(z.enum(["subreddits", "posts", "votes", "accounts"]), z.int()),
  woken: z.int().describe("How many posts or rankings the step woke, for the caller to pace itself by"),
});

export type Finding = z.infer<typeof Finding>;
export type Part = z.infer<typeof Part>;
export type StepResult = z.infer<typeof StepResult>;

/** Compares the fields that `expected` has. Null on either side means that there is no row. */
export function diff(
  kind: Finding["kind"],
  subject: string,
  held: object | null | undefined,
  expected: object | null,
): Finding[] {
  const describe = (row: typeof held, names: string[]): string =>
    names.map((name) => `${name} ${JSON.stringify((row as Record<string, unknown>)[name] ?? null)}`).join(", ");
  if (!held) return expected ? [{ kind, subject, held: "nothing", expected: "a copy" }] : [];
  if (!expected) return [{ kind, subject, held: "a copy", expected: "nothing" }];
  const names = Object.keys(expected).filter((name) => describe(held, [name]) !== describe(expected, [name]));
  return names.length > 0 ? [{ kind, subject, held: describe(held, names), expected: describe(expected, names) }] : [];
}

export const firstFailure = (...checks: Finding[][]): Finding[] => checks.find((findings) => findings.length > 0) ?? [];

export interface VerifyOptions {
  repair: boolean;
  /** A second check of a page reads twice as far, so that rows added since cannot push a finding off it. */
  again: boolean;
}

export const pageSize = (size: number, { again }: VerifyOptions): number => (again ? 2 * size : size);

/** How many posts, and how many comments, a ranking's stream holds. */
export const STREAM_LENGTH = 1000;

export type VoteKey = Record<"account" | "post" | "item", number>;
export type LoggedVote = VoteKey & Omit<Vote, "voided" | "voter"> & { subreddit: string; voter: string };
export type Authorship = KarmaUpdate & { subreddit: string };

/** A shard's votes continue after (`post`, `item`, `account`), among the accounts above `above` and up to `upTo`. */
export type VotesCursor = VoteKey & Record<"above" | "upTo", number>;
export const FIRST_VOTES: VotesCursor = { above: 0, upTo: 0, post: 0, item: 0, account: 0 };

/** A post's items continue after `item`, and its votes after (`voteItem`, `voter`). */
export type AuditCursor = Record<"item" | "voteItem" | "voter", number>;
export const FIRST_AUDIT: AuditCursor = { item: -1, voteItem: 0, voter: 0 };

/** One page of a post: what is wrong inside it, and what its copies elsewhere should hold. */
export interface Audit extends Pick<PostSnapshot, "subreddit" | "version"> {
  post: number;
  isFirst: boolean;
  /** The post waits for a moderator. */
  held: boolean;
  findings: Finding[];
  votes: LoggedVote[];
  /** Their karma is not rounded. */
  writings: Authorship[];
  /** The items that have rulings. Only the first page lists them. */
  ruled: { item: number; rulings: Rulings }[];
  next: AuditCursor | null;
}

/** `deleted` says for each voter and author whether the account is deleted. It lacks those that their shards have lost. */
export type Threads = { audits: Audit[]; deleted: Map<number, boolean> };

export interface RebuildProgress extends Record<"posts" | "mended" | "unreachable" | "failures", number> {
  startedAt: number;
  finishedAt: number | null;
  /** Posts from this id up are done. */
  before: number;
}
