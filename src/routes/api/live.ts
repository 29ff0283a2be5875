import { createRoute } from "@hono/zod-openapi";
import { Refusal } from "../../domain/errors.ts";
import { refOf } from "../../services/items/refs.ts";
import { followPost } from "../../services/items/threads.ts";
import { callerOf } from "../caller.ts";
import { ERRORS, router } from "../contract.ts";
import { IdParam } from "../inputs.ts";

const live = createRoute({
  method: "get",
  path: "/posts/{id}/live",
  summary: "Follow a thread over a WebSocket",
  description:
    "At most one JSON frame a second: `{scores, num_comments, post, comments, partial}`, holding what changed. " +
    "It takes no token. A post that has too many sockets answers 429: poll its comments instead.",
  tags: ["Comments"],
  request: { params: IdParam },
  responses: { 101: { description: "The socket is open" }, ...ERRORS },
});

export const liveRoutes = router().openapi(live, (c) => {
  const { post } = refOf(c.req.valid("param").id, "post");
  if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
    throw new Refusal("invalid", "this route is a WebSocket; connect with Upgrade: websocket");
  }
  return followPost(callerOf(c, null), post);
});
