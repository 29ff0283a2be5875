import { findAccount } from "../../db/accounts.ts";
import { activeBans, setBan } from "../../db/moderation.ts";
import { nameKey } from "../../domain/community.ts";
import { isoTime } from "../../domain/content.ts";
import { unwrap } from "../../domain/errors.ts";
import { authorize } from "../../domain/permissions.ts";
import { cursorFormat } from "../../platform/cursors.ts";
import { requireModerator } from "../access.ts";
import { accountNamed } from "../accounts/find.ts";
import type { Caller } from "../caller.ts";
import { pageOf, type PageRequest } from "../paging.ts";
import { moderateSubreddit } from "./moderators.ts";

export interface Bans {
  bans: { account_id: string; username: string; since: string }[];
  next_cursor: string | null;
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
