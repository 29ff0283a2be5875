import { unwrap, noSuchItem, Refusal } from "../../domain/errors.ts";
import { openSocket } from "../../durable-objects/post/client.ts";
import { addressOf, type Caller } from "../caller.ts";

/** The reply that completes a WebSocket handshake. It needs no account, since frames hold only what is public. */
export async function followPost(caller: Caller, post: number): Promise<Response> {
  const reply = await openSocket(post, addressOf(caller));
  if (reply.status === 429) {
    const message = "this post has all the live readers it can take, in all or from your address; poll instead";
    throw new Refusal("rate_limited", message, { retryAfter: 30 });
  }
  return unwrap(reply.status === 101 ? reply : noSuchItem("post"));
}
