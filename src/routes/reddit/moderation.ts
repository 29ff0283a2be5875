import { type Context, Hono } from "hono";
import { z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import { moderateItem } from "../../services/items/change.ts";
import { listBans, setBanned } from "../../services/subreddits/moderators.ts";
import { readModerators } from "../../services/subreddits/read.ts";
import { Paging } from "./listings.ts";
import { action, form, FormError, send } from "./replies.ts";
import { blankable, fieldsOf, readerOf, targetOf, writerOf } from "./request.ts";
import { seconds } from "./things.ts";

/** On Reddit, approving undoes a removal. It must not lift the vote defence, or a bot that approves everything would. */
const ACTIONS = { remove: "remove", approve: "restore", lock: "lock", unlock: "unlock" } as const;

const Ban = z.object({
  name: z.string(),
  type: z.literal("banned", "must be banned: no other relationship is supported"),
  // Ignoring it would turn a week's ban into a permanent one.
  duration: blankable(z.never("is not supported: a ban lasts until it is lifted")),
});

async function ban(c: Context, banned: boolean): Promise<void> {
  const caller = writerOf(c);
  const { name } = await fieldsOf(c, Ban).catch((error: Refusal) => {
    throw new FormError("INVALID_OPTION", error.message, error.value.field ?? "name");
  });
  await setBanned(caller, c.req.param("name") ?? "", name, banned).catch((error: unknown) => {
    const isUnknown = error instanceof Refusal && error.value.refused === "not_found";
    throw isUnknown ? new FormError("USER_DOESNT_EXIST", error.message, "name") : error;
  });
}

/** A filter that was ignored would make every user look banned, or a moderator. */
function only<Entry extends { name: string }>(c: Context, entries: Entry[]): Entry[] {
  const user = c.req.query("user")?.toLowerCase();
  return user ? entries.filter(({ name }) => name.toLowerCase() === user) : entries;
}

export const moderationRoutes = new Hono()
  .post(
    "/r/:name/api/friend",
    form((c) => ban(c, true)),
  )
  .post(
    "/r/:name/api/unfriend",
    form((c) => ban(c, false)),
  )
  .get("/r/:name/about/banned", async (c) => {
    const { limit, after: cursor } = await fieldsOf(c, Paging);
    const username = c.req.query("user") || undefined;
    const { bans, next_cursor } = await listBans(writerOf(c), c.req.param("name"), { limit, cursor }, username);
    const children = bans.map((ban) => ({
      id: `t2_${ban.account_id}`,
      name: ban.username,
      date: seconds(ban.since),
      note: "",
      days_left: null,
    }));
    return send(c, { kind: "Listing", data: { children, after: next_cursor, before: null } });
  })
  .get("/r/:name/about/moderators", async (c) => {
    const moderators = await readModerators(readerOf(c), c.req.param("name"));
    const all = moderators.map(({ id, username }) => ({
      id: `t2_${id}`,
      name: username,
      date: null,
      mod_permissions: ["all"],
    }));
    return send(c, { kind: "UserList", data: { children: only(c, all) } });
  });

for (const [path, what] of Object.entries(ACTIONS)) {
  moderationRoutes.post(
    `/api/${path}`,
    action(async (c) => moderateItem(writerOf(c), await targetOf(c), what)),
  );
}
