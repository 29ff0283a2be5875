import type { RouteConfig } from "@hono/zod-openapi";
import type { Context, Handler } from "hono";
import type { z } from "zod";
import { unwrap, BAD_TOKEN, Refusal } from "../domain/errors.ts";
import { accountOfToken } from "../domain/ids.ts";
import { type Caller, isOperator, requireOperator, tokenOf } from "../services/caller.ts";
import { bodyOf } from "./body.ts";
import { callerOf } from "./caller.ts";
import { invalidInput } from "./errors.ts";

function requireToken(caller: Caller): void {
  if (accountOfToken(tokenOf(caller)) === null && !isOperator(caller)) unwrap(BAD_TOKEN);
}

/** Only the kind of token is checked here, before any input. The service verifies an account's. */
function guardOf({ security = [] }: RouteConfig): ((caller: Caller) => void) | null {
  const schemes = security.map((option) => Object.keys(option)[0]);
  if (schemes.length === 0 || schemes.includes(undefined)) return null;
  return schemes.includes("account") ? requireToken : requireOperator;
}

function validate(c: Context, target: "param" | "query" | "header" | "json", schema: unknown, value: unknown): void {
  const result = (schema as z.ZodType<object>).safeParse(value);
  if (!result.success) throw invalidInput(result.error);
  c.req.addValidatedData(target, result.data);
}

/** The content type is not consulted. That is safe because no declared route takes a cookie. */
function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal("invalid", text === "" ? "the request needs a JSON body" : "the body is not valid JSON");
  }
}

/**
 * Enforces a route's declared access and inputs, then calls its handler. It is one synchronous step where the library
 * would chain a middleware per input, and that chain cost more than the rest of a cached read.
 */
export function enforcing(route: RouteConfig, handler: Handler): Handler {
  const { params, query, headers, body } = route.request ?? {};
  const bodySchema = (body?.content["application/json"] as { schema: unknown } | undefined)?.schema;
  const headerNames = Object.keys((headers as z.ZodObject | undefined)?.shape ?? {});
  const guard = guardOf(route);
  return (c, next): unknown => {
    const caller = guard && callerOf(c);
    if (caller) guard(caller);
    if (params) validate(c, "param", params, c.req.param());
    if (query) validate(c, "query", query, c.req.query());
    if (headers)
      validate(c, "header", headers, Object.fromEntries(headerNames.map((name) => [name, c.req.header(name)])));
    if (!bodySchema) return handler(c, next);
    return bodyOf(c, caller).then(async (sent): Promise<unknown> => {
      validate(c, "json", bodySchema, parseBody(await sent.text()));
      return handler(c, next);
    });
  };
}
