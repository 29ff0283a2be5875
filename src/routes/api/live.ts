import { Refusal } from "../../domain/errors.ts";
import { followPost } from "../../services/items/threads.ts";
import { refOf } from "../../services/items/refs.ts";
import { Router } from "../router.ts";

export const liveRoutes = new Router("Comments", "none").on(
  "GET /posts/:id/live",
  {
    summary: "Follow a thread over a WebSocket",
    description:
      "At most one JSON frame a second: `{scores, num_comments, post, comments, partial}`, holding what changed. " +
      "It takes no token. A post that has too many sockets answers 429: poll its comments instead.",
    reply: { status: 101, description: "The socket is open" } as const,
  },
  ({ c, caller, params }) => {
    const { post } = refOf(params.id, "post");
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      throw new Refusal("invalid", "this route is a WebSocket; connect with Upgrade: websocket");
    }
    return followPost(caller, post);
  },
);
