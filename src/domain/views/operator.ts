import { z } from "zod";
import { NextCursor, Time } from "./fields.ts";

const DeadLetter = z.object({
  dead_letter_id: z.string(),
  died_at: Time,
  checks: z.array(z.object({ kind: z.enum(["burst", "lockstep", "packs", "networks"]), item_id: z.string() })),
});

export const DeadLetters = z.object({ dead_letters: z.array(DeadLetter), next_cursor: NextCursor });

export const ImportedThread = z.object({
  source_id: z.string(),
  post_id: z.string(),
  created: z.boolean(),
  new_comments: z.int(),
  comments: z.record(z.string(), z.string()),
});

export const FoundImport = z.object({ source_id: z.string(), post_id: z.string(), subreddit_id: z.string() });

export type DeadLetter = z.infer<typeof DeadLetter>;
export type DeadLetters = z.infer<typeof DeadLetters>;
export type ImportedThread = z.infer<typeof ImportedThread>;
export type FoundImport = z.infer<typeof FoundImport>;
