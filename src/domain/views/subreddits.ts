import { z } from "zod";
import { NextCursor, Time } from "./fields.ts";

export const SubredditSummary = z
  .object({
    subreddit_id: z.string(),
    name: z.string(),
    description: z.string(),
    subscribers: z.int(),
    created_at: Time,
  })
  .meta({ id: "SubredditSummary" });

export const Posting = z.enum(["members", "anyone"]).describe("Who may post. Anyone may comment and vote");

export const Packs = z
  .enum(["report", "enforce"])
  .describe("Whether a pack's votes count as one, or are only reported");

export const SubredditView = SubredditSummary.extend({
  rules: z.array(z.object({ title: z.string(), text: z.string() })),
  posting: Posting,
  packs: Packs,
  moderators: z.array(z.string()).describe("Usernames, longest-serving first"),
  subscribed: z.boolean(),
}).meta({ id: "Subreddit" });

export const Directory = z.object({ subreddits: z.array(SubredditSummary), next_cursor: NextCursor });

export const Subscriptions = z.object({
  subscriptions: z.array(SubredditSummary.extend({ since: Time })),
  next_cursor: NextCursor,
});

const Ban = z.object({ account_id: z.string(), username: z.string(), since: Time });

export const Bans = z.object({ bans: z.array(Ban), next_cursor: NextCursor });

export type SubredditSummary = z.infer<typeof SubredditSummary>;
export type SubredditView = z.infer<typeof SubredditView>;
export type Directory = z.infer<typeof Directory>;
export type Subscriptions = z.infer<typeof Subscriptions>;
export type Bans = z.infer<typeof Bans>;
