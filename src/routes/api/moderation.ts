import { z } from "zod";
import type { ModeratorAction } from "../../domain/changes.ts";
import { Queue } from "../../domain/views/items.ts";
import { Bans } from "../../domain/views/subreddits.ts";
import { setApproved } from "../../services/integrity/decide.ts";
import { moderateItem } from "../../services/items/change.ts";
import { refOf } from "../../services/items/refs.ts";
import { appointModerator, dismissModerator, listBans, setBanned } from "../../services/subreddits/moderators.ts";
import { readQueue } from "../../services/subreddits/queue.ts";
import { PageQuery } from "../inputs.ts";
import { DONE, type Input, json, Router } from "../router.ts";

type OnItem = (input: Input<"/:id">) => Promise<void>;

const QueueQuery = PageQuery.extend({ show: z.enum(["held"]).optional() });

const done = (summary: string): { summary: string; reply: typeof DONE } => ({ summary, reply: DONE });
const approving =
  (approved: boolean): OnItem =>
  ({ caller, params }) =>
    setApproved(caller, refOf(params.id), approved);
const moderating =
  (action: ModeratorAction): OnItem =>
  ({ caller, params }) =>
    moderateItem(caller, refOf(params.id), action);

export const moderationRoutes = new Router("Moderation", "moderator")
  .on("PUT /subreddits/:id/moderators/:name", done("Appoint a moderator"), ({ caller, params }) =>
    appointModerator(caller, params.id, params.name),
  )
  .on("DELETE /subreddits/:id/moderators/:name", done("Remove yourself, or a newer moderator"), ({ caller, params }) =>
    dismissModerator(caller, params.id, params.name),
  )
  .on(
    "PUT /subreddits/:id/bans/:name",
    done("Ban an account from posting, commenting, editing and voting"),
    ({ caller, params }) => setBanned(caller, params.id, params.name, true),
  )
  .on("DELETE /subreddits/:id/bans/:name", done("Lift a ban"), ({ caller, params }) =>
    setBanned(caller, params.id, params.name, false),
  )
  .on(
    "GET /subreddits/:id/bans",
    { summary: "List bans", query: PageQuery, reply: json(200, Bans, "A page of bans") },
    ({ caller, params, query }) => listBans(caller, params.id, query),
  )
  .on(
    "GET /subreddits/:id/queue",
    {
      summary: "List the posts that wait for a moderator",
      query: QueueQuery,
      reply: json(200, Queue, "A page of the queue, newest first"),
    },
    ({ caller, params, query }) => readQueue(caller, params.id, query),
  )
  .on("POST /items/:id/remove", done("Hide a post or a comment"), moderating("remove"))
  .on("POST /items/:id/restore", done("Undo a removal, or release a held post"), moderating("restore"))
  .on("POST /items/:id/approve", done("Lift an item's caps and open cases"), approving(true))
  .on("POST /items/:id/unapprove", done("Undo an approval"), approving(false))
  .on("POST /items/:id/lock", done("Stop replies, edits and votes"), moderating("lock"))
  .on("POST /items/:id/unlock", done("Undo a lock"), moderating("unlock"));
