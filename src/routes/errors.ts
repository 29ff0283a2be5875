import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { ERROR_STATUS, type ErrorCode, Refusal, refuse, type Refused } from "../domain/errors.ts";
import { causeOf, log } from "../platform/log.ts";
import { PRIVATE_JSON } from "./replies.ts";
import { requestIdOf } from "./request-log.ts";

export const ErrorBody = z
  .object({ code: z.enum(Object.keys(ERROR_STATUS) as [ErrorCode]), message: z.string(), field: z.string().optional() })
  .meta({ id: "ErrorDetail" });
export type ErrorBody = z.infer<typeof ErrorBody>;

/** The parsed value, or a refusal that names the first field that is wrong. */
export function valid<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path = [], message = "the input is not valid" } = result.error.issues[0] ?? {};
  const field = path.join(".");
  throw new Refusal("invalid", `${field || "the body"}: ${message}`, field ? { field } : {});
}

/** Turns anything thrown while serving a request into a refusal. Each family of routes then gives it a shape. */
export function refusalOf(error: unknown, c: Context): Refused {
  if (error instanceof Refusal) return error.value;
  if (error instanceof HTTPException && error.status < 500) return refuse("invalid", error.message);
  const frames = error instanceof Error ? error.stack?.match(/^ +at .*/gm)?.slice(0, 5) : undefined;
  const stack = frames?.map((frame) => frame.trim()).join("\n") ?? "";
  log("error", "exception", { request_id: requestIdOf(c.req.raw), message: causeOf(error), stack });
  return refuse("internal", "something went wrong on the server");
}

export function errorBody({ refused: code, message, field }: Refused): ErrorBody {
  return { code, message, ...(field !== undefined && { field }) };
}

export function errorReply(refused: Refused): Response {
  const status = ERROR_STATUS[refused.refused];
  const headers = new Headers({ ...PRIVATE_JSON, "access-control-expose-headers": "*" });
  if (refused.retryAfter !== undefined) headers.set("retry-after", `${refused.retryAfter}`);
  if (status === 401) headers.set("www-authenticate", 'Bearer realm="upwell", error="invalid_token"');
  return Response.json({ error: errorBody(refused) }, { status, headers });
}
