import { Hono } from "hono";
import { z } from "zod";
import { MODERATOR_ACTIONS } from "../../domain/changes.ts";
import { kindOf } from "../../domain/ids.ts";
import { seniorityOf } from "../../domain/permissions.ts";
import { Packs, Posting } from "../../domain/views/subreddits.ts";
import { bansPage, moderatorsPage } from "../../pages/moderation/people.tsx";
import { queuePage } from "../../pages/moderation/queue.tsx";
import { communitySettingsPage, RULE_SLOTS } from "../../pages/moderation/settings.tsx";
import { moderationPath } from "../../pages/paths.ts";
import { type Moderating, requireModerator } from "../../services/access.ts";
import { moderateItem } from "../../services/items/change.ts";
import { refOf } from "../../services/items/refs.ts";
import { appointModerator, dismissModerator, listBans, setBanned } from "../../services/subreddits/moderators.ts";
import { listHeldPosts } from "../../services/subreddits/queue.ts";
import { fingerprintOf, SETTINGS, updateSubreddit } from "../../services/subreddits/settings.ts";
import { Description, PageQuery, Rules } from "../inputs.ts";
import { BOTH, button, form, page, valid, type Visit } from "./handlers.ts";
import { permalinkOf } from "./reading.ts";

const Settings = z.object({ description: Description, posting: Posting, packs: Packs, rules: Rules });
const ItemAction = z.object({ id: z.string(), action: z.enum(MODERATOR_ACTIONS) });

const nameIn = ({ c }: Visit): string => c.req.param("name") ?? "";
const userIn = ({ c }: Visit): string => c.req.param("user") ?? "";
const bareUser = (typed = ""): string => typed.trim().replace(/^\/?u\//i, "");

const moderating = (visit: Visit): Promise<Moderating> => requireModerator(visit.caller, nameIn(visit));

const settingsForm = form({
  async show(visit, draft) {
    const { settings } = await moderating(visit);
    // A form that comes back keeps what it first saw, but for a conflict that its moderator has now been told of.
    const told = draft.refused?.refused === "conflict" && draft.refused.field;
    const seen = SETTINGS.map((key) => [
      `seen.${key}`,
      (key !== told && draft.fields[`seen.${key}`]) || fingerprintOf(settings[key]),
    ]);
    return communitySettingsPage(
      settings,
      Object.fromEntries(seen),
      visit.c.req.query("saved") !== undefined && !draft.refused,
      draft,
    );
  },
  async submit(visit, fields) {
    const typed = RULE_SLOTS.map((slot) => ({
      title: fields[`${slot}.title`]?.trim() ?? "",
      text: fields[`${slot}.text`]?.trim() ?? "",
    }));
    const isUsed = ({ title, text }: (typeof typed)[number]): boolean => title !== "" || text !== "";
    // Empty slots keep their places while the rest are checked, so that a fault is named by its number on the form.
    const rules = typed.map((rule) => (isUsed(rule) ? rule : { title: "unused" }));
    const changes = valid(Settings, { ...fields, description: fields.description?.trim(), rules });
    const wanted = { ...changes, rules: typed.filter(isUsed) };
    const seen = Object.fromEntries(SETTINGS.map((key) => [key, fields[`seen.${key}`]]));
    const { name } = await updateSubreddit(visit.caller, nameIn(visit), wanted, seen);
    return `${moderationPath(name, "settings")}?saved`;
  },
});

const bans = form({
  async show(visit, draft) {
    const request = valid(PageQuery, visit.c.req.query());
    const [{ settings }, list] = await Promise.all([moderating(visit), listBans(visit.caller, nameIn(visit), request)]);
    return bansPage(settings.name, list, draft);
  },
  async submit(visit, { username }) {
    await setBanned(visit.caller, nameIn(visit), bareUser(username), true);
    return moderationPath(nameIn(visit), "bans");
  },
});

const moderators = form({
  async show(visit, draft) {
    const { actor, settings } = await moderating(visit);
    return moderatorsPage(settings, seniorityOf(settings, actor.id), draft);
  },
  async submit(visit, { username }) {
    await appointModerator(visit.caller, nameIn(visit), bareUser(username));
    return moderationPath(nameIn(visit), "moderators");
  },
});

const queue = page(async (visit) =>
  queuePage(await listHeldPosts(visit.caller, nameIn(visit), valid(PageQuery, visit.c.req.query()))),
);

const liftBan = button((visit) => setBanned(visit.caller, nameIn(visit), userIn(visit), false));

const dismiss = button(async (visit) => {
  const { actor, settings } = await moderating(visit);
  await dismissModerator(visit.caller, nameIn(visit), userIn(visit));
  return settings.moderators[seniorityOf(settings, actor.id)]?.username === userIn(visit)
    ? { to: `/r/${settings.name}` }
    : {};
});

const onItem = button(async ({ c, caller }) => {
  const { id, action } = valid(ItemAction, c.req.param());
  const ref = refOf(id);
  await moderateItem(caller, ref, action);
  // A removed comment without replies leaves its thread. Its own page still shows it, with the way to restore it.
  return action === "remove" && kindOf(ref) === "comment" ? { to: await permalinkOf(caller, ref) } : {};
});

export const moderationRoutes = new Hono()
  .get("/r/:name/queue", queue)
  .on(BOTH, "/r/:name/settings", settingsForm)
  .on(BOTH, "/r/:name/bans", bans)
  .post("/r/:name/bans/:user/remove", liftBan)
  .on(BOTH, "/r/:name/moderators", moderators)
  .post("/r/:name/moderators/:user/remove", dismiss)
  .post("/items/:id/:action", onItem);
