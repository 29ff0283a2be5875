import { createRoute, z } from "@hono/zod-openapi";
import type { Context, Env, TypedResponse } from "hono";
import type { ModeratorAction } from "../../domain/changes.ts";
import type { Caller } from "../../services/caller.ts";
import { setApproved } from "../../services/integrity/decide.ts";
import { moderateItem } from "../../services/items/change.ts";
import { refOf } from "../../services/items/refs.ts";
import { appointModerator, dismissModerator, listBans, setBanned } from "../../services/subreddits/moderators.ts";
import { callerOf } from "../caller.ts";
import { DONE, ERRORS, json, MODERATOR, router } from "../contract.ts";
import { IdParam, NameParam, PageQuery } from "../inputs.ts";
import { NextCursor } from "../outputs.ts";

// A bare `Context` would erase the route's path from the typed client.
type Done = <Path extends string>(c: Context<Env, Path>) => Promise<Response & TypedResponse<null, 204, "body">>;

const common = { tags: ["Moderation"], ...MODERATOR, responses: DONE };
const onUser = { ...common, request: { params: IdParam.extend(NameParam.shape) } };
const moderator = { ...onUser, path: "/subreddits/{id}/moderators/{name}" as const };
const ban = { ...onUser, path: "/subreddits/{id}/bans/{name}" as const };
const onItem = { ...common, method: "post" as const, request: { params: IdParam } };

const Ban = z.object({ account_id: z.string(), username: z.string(), since: z.iso.datetime() });

const bans = createRoute({
  ...common,
  method: "get",
  path: "/subreddits/{id}/bans",
  summary: "List bans",
  request: { params: IdParam, query: PageQuery },
  responses: { 200: json(z.object({ bans: z.array(Ban), next_cursor: NextCursor }), "A page of bans"), ...ERRORS },
});

function doing(work: (caller: Caller, id: string, name: string) => Promise<void>): Done {
  return async (c) => {
    await work(callerOf(c), c.req.param("id") ?? "", c.req.param("name") ?? "");
    return c.body(null, 204);
  };
}

const banning = (banned: boolean): Done => doing((caller, id, name) => setBanned(caller, id, name, banned));
const approving = (approved: boolean): Done => doing((caller, id) => setApproved(caller, refOf(id), approved));
const moderating = (action: ModeratorAction): Done => doing((caller, id) => moderateItem(caller, refOf(id), action));

export const moderationRoutes = router()
  .openapi(createRoute({ ...moderator, method: "put", summary: "Appoint a moderator" }), doing(appointModerator))
  .openapi(
    createRoute({ ...moderator, method: "delete", summary: "Remove yourself, or a newer moderator" }),
    doing(dismissModerator),
  )
  .openapi(
    createRoute({ ...ban, method: "put", summary: "Ban an account from posting, commenting, editing and voting" }),
    banning(true),
  )
  .openapi(createRoute({ ...ban, method: "delete", summary: "Lift a ban" }), banning(false))
  .openapi(bans, async (c) => c.json(await listBans(callerOf(c), c.req.valid("param").id, c.req.valid("query")), 200))
  .openapi(
    createRoute({ ...onItem, path: "/items/{id}/remove", summary: "Hide a post or a comment" }),
    moderating("remove"),
  )
  .openapi(createRoute({ ...onItem, path: "/items/{id}/restore", summary: "Undo a removal" }), moderating("restore"))
  .openapi(
    createRoute({ ...onItem, path: "/items/{id}/approve", summary: "Lift an item's caps and open cases" }),
    approving(true),
  )
  .openapi(createRoute({ ...onItem, path: "/items/{id}/unapprove", summary: "Undo an approval" }), approving(false))
  .openapi(
    createRoute({ ...onItem, path: "/items/{id}/lock", summary: "Stop replies, edits and votes" }),
    moderating("lock"),
  )
  .openapi(createRoute({ ...onItem, path: "/items/{id}/unlock", summary: "Undo a lock" }), moderating("unlock"));
