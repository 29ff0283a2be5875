import type { Writing } from "./content.ts";
import type { Actor } from "./permissions.ts";

export const MODERATOR_ACTIONS = ["remove", "restore", "lock", "unlock"] as const;

export type ModeratorAction = (typeof MODERATOR_ACTIONS)[number];

export type Change = { by: Actor } & ({ action: "edit"; body: string } | { action: "delete" | ModeratorAction });

/** The fields that an authorized change sets on a post or a comment. Repeating a change is harmless. */
export function applyChange(writing: Writing, change: Change, now: number): Partial<Writing> {
  switch (change.action) {
    case "edit":
      return { body: change.body, editedAt: now };
    case "delete":
      return { state: "deleted", body: null, authorName: null };
    case "remove":
      return writing.state === "deleted" ? {} : { state: "removed" };
    case "restore":
      return { state: "live" };
    case "lock":
    case "unlock":
      return { locked: change.action === "lock" };
  }
}
