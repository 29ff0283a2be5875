import { HELD, type PostContent, type Writing } from "./content.ts";
import type { LinkVerdict } from "./links.ts";
import { type Actor, isTrusted } from "./permissions.ts";

export const MODERATOR_ACTIONS = ["remove", "restore", "lock", "unlock"] as const;

export type ModeratorAction = (typeof MODERATOR_ACTIONS)[number];

/** An edit of a post names the links in its new body. */
export type Change = { by: Actor } & (
  | { action: "edit"; body: string; links: string[] }
  | { action: "delete" | ModeratorAction }
);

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

/** What an authorized change does to a post's hold. */
export function applyHold({ hold }: PostContent, { action, by }: Change, links: LinkVerdict): Partial<PostContent> {
  if (action === "edit") return links === "repeated" && !isTrusted(by) ? HELD : {};
  if (action === "remove") return { hold: hold && "upheld" };
  return action === "restore" || action === "delete" ? { hold: undefined } : {};
}
