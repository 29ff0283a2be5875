import { env } from "../../env.ts";
import { homeRegion } from "../../platform/settings.ts";
import { callObject, type Client, clientOf } from "../shared/call.ts";
import { maintenanceOf } from "../shared/maintenance.ts";
import type { PostMaintenanceMethods, PostMethods } from "./messages.ts";
import { POST_SCHEMA } from "./schema.ts";

/** How many posts one request or alarm calls at a time. */
export const POSTS_AT_ONCE = 16;

const stubOf = (id: number): DurableObjectStub => env.POST.getByName(`${id}`, { locationHint: homeRegion() });

export const postObject = (id: number): Client<PostMethods> => clientOf("the post", () => stubOf(id));

export const postMaintenance = (id: number): Client<PostMaintenanceMethods> =>
  maintenanceOf("the post", () => stubOf(id));

export const POST_SCHEMA_VERSION = POST_SCHEMA.length;

export function openSocket(id: number, address: string | null): Promise<Response> {
  const url = `https://post/${address === null ? "" : `?address=${address}`}`;
  return callObject("the post", () => stubOf(id).fetch(url, { headers: { upgrade: "websocket" } }), true);
}
