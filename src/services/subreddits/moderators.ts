import { accountNamed, findAccount, noSuchUser } from "../../db/accounts.ts";
import type { OutboxRow } from "../../db/outbox.ts";
import { activeBans, addModerator, isBeingDeleted, readBan, removeModerator, setBan } from "../../db/moderation.ts";
import { nameKey } from "../../domain/community.ts";
import { isoTime } from "../../domain/content.ts";
import { Refusal, unwrap } from "../../domain/errors.ts";
import { authorize, seniorityOf } from "../../domain/permissions.ts";
import type { Bans } from "../../domain/views/subreddits.ts";
import { shardOfAccount } from "../../durable-objects/account-shard/client.ts";
import { settingsScope } from "../../domain/scopes.ts";
import { cursorFormat } from "../../platform/cursors.ts";
import { type Moderating, requireModerator } from "../access.ts";
import type { Caller } from "../caller.ts";
import { runJobNow } from "../jobs.ts";
import { pageOf, type PageRequest } from "../paging.ts";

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

export function setBanned(caller: Caller, name: string, username: string, banned: boolean): Promise<void> {
  return moderateSubreddit(caller, name, async ({ actor, settings }) => {
    const account = await accountNamed(username);
    if (banned) unwrap(authorize(actor, "ban", { community: settings, account }));
    return setBan(actor, name, account.id, banned);
  });
}

const format = cursorFormat("id");

async function banOf(name: string, username: string): ReturnType<typeof activeBans> {
  const account = await findAccount(username);
  return account ? (await activeBans(name, account.id - 1, 1)).filter(({ id }) => id === account.id) : [];
}

/** With a username, that account's ban alone. */
export async function listBans(
  caller: Caller,
  name: string,
  { limit, cursor }: PageRequest,
  username?: string,
): Promise<Bans> {
  await requireModerator(caller, name);
  const scope = `bans:${nameKey(name)}`;
  const after = cursor === undefined ? 0 : format.open(scope, cursor).id;
  const rows = await (username === undefined ? activeBans(name, after, limit + 1) : banOf(name, username));
  const [page, next_cursor] = pageOf(rows, limit, (last) => format.seal(scope, last));
  return {
    bans: page.map(({ id, username, since }) => ({ account_id: `${id}`, username, since: isoTime(since) })),
    next_cursor,
  };
}
