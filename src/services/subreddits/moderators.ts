import type { OutboxRow } from "../../db/outbox.ts";
import { addModerator, isBeingDeleted, readBan, removeModerator } from "../../db/moderation.ts";
import { unwrap, Refusal } from "../../domain/errors.ts";
import { authorize, seniorityOf } from "../../domain/permissions.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { settingsScope } from "../../domain/scopes.ts";
import { type Moderating, requireModerator } from "../access.ts";
import { accountNamed, noSuchUser } from "../accounts/find.ts";
import type { Caller } from "../caller.ts";
import { runJobNow } from "../jobs.ts";

const ATTEMPTS = 3;

/**
 * Runs a moderator's change to D1. `attempt` applies the rules and then writes, on condition that they still hold. If
 * they do not, the write gives null, and the next attempt reads afresh to say which rule refuses.
 */
export async function moderateSubreddit(
  caller: Caller,
  name: string,
  attempt: (moderating: Moderating) => Promise<OutboxRow | "unchanged" | null>,
): Promise<void> {
  for (let left = ATTEMPTS; left > 0; left--) {
    const due = await attempt(await requireModerator(caller, name, [settingsScope(name)]));
    if (due) return due === "unchanged" ? undefined : runJobNow(due);
  }
  throw new Refusal("conflict", "other moderators are changing the same thing; try again");
}

export function appointModerator(caller: Caller, name: string, username: string): Promise<void> {
  return moderateSubreddit(caller, name, async ({ actor, settings }) => {
    const { id } = await accountNamed(username);
    const [profile, leaving, ban] = await Promise.all([
      shardOfAccount(id).profile(id),
      isBeingDeleted(id),
      readBan(name, id),
    ]);
    if (!profile || leaving) throw noSuchUser(username);
    if (seniorityOf(settings, id) >= 0) return "unchanged";
    unwrap(authorize(actor, "appoint", { community: settings, account: { id, username, banned: ban?.active } }));
    return addModerator(actor, name, id);
  });
}

export function dismissModerator(caller: Caller, name: string, username: string): Promise<void> {
  return moderateSubreddit(caller, name, async ({ actor, settings }) => {
    const account = await accountNamed(username);
    if (seniorityOf(settings, account.id) < 0) return "unchanged";
    unwrap(authorize(actor, "dismiss", { community: settings, account }));
    return removeModerator(actor, name, account.id);
  });
}
