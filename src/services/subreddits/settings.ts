import { saveSettings } from "../../db/moderation.ts";
import type { SettingsChanges } from "../../db/subreddits.ts";
import { Refusal } from "../../domain/errors.ts";
import type { SubredditView } from "../../domain/views/subreddits.ts";
import { digest } from "../../platform/hashes.ts";
import type { Caller } from "../caller.ts";
import { moderateSubreddit } from "./moderators.ts";
import { readSubreddit } from "./read.ts";

const LABELS = {
  description: "the description",
  rules: "the rules",
  posting: "who can post",
  packs: "how accounts that vote together count",
} satisfies Record<keyof SettingsChanges, string>;

type Setting = keyof typeof LABELS;

export const SETTINGS = Object.keys(LABELS) as Setting[];

/** A form trims text and changes its line breaks, which is no change to the setting. */
export const fingerprintOf = (value: SettingsChanges[Setting]): string =>
  digest(JSON.stringify(value, (_, part) => (typeof part === "string" ? part.replace(/\r\n?/g, "\n").trim() : part)));

/**
 * `seen` holds the fingerprints of the settings as a form showed them. One that comes back the same is not written, and
 * one that both this moderator and another have changed is a conflict.
 */
export async function updateSubreddit(
  caller: Caller,
  name: string,
  wanted: SettingsChanges,
  seen: Partial<Record<Setting, string>> = {},
): Promise<SubredditView> {
  const changed = SETTINGS.filter((key) => wanted[key] !== undefined && fingerprintOf(wanted[key]) !== seen[key]);
  const watched = changed.filter((key) => seen[key] !== undefined);
  const pick = (from: SettingsChanges, keys: Setting[]): SettingsChanges =>
    Object.fromEntries(keys.map((key) => [key, from[key]]));
  await moderateSubreddit(caller, name, ({ actor, settings }) => {
    const field = watched.find(
      (key) => ![seen[key], fingerprintOf(wanted[key])].includes(fingerprintOf(settings[key])),
    );
    if (!field) return saveSettings(actor, name, pick(wanted, changed), pick(settings, watched));
    const advice = "nothing was saved. Save again to replace their change, or open the settings again to see it";
    throw new Refusal("conflict", `another moderator has just changed ${LABELS[field]}, so ${advice}`, { field });
  });
  return readSubreddit(caller, name);
}
