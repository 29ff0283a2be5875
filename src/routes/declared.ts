import { type Context, Hono, type Schema } from "hono";
import type { BlankEnv } from "hono/types";
import type { UnionToIntersection } from "hono/utils/types";
import { unwrap, BAD_TOKEN, Refusal } from "../domain/errors.ts";
import { accountOfToken } from "../domain/ids.ts";
import { type Caller, isOperator, requireOperator, tokenOf } from "../services/caller.ts";
import { SharedPage, type Viewed } from "../services/shared-page.ts";
import { admitBody } from "./body.ts";
import { callerOf } from "./caller.ts";
import { valid } from "./errors.ts";
import { sendEmpty, sendPage, sendPrivate, sendRead } from "./replies.ts";
import type { Access, Input, Route, Router } from "./router.ts";

/** Only the kind of token is checked here, before any input. The service verifies an account's. */
function admitCaller(c: Context, access: Access): Caller {
  if (access === "none") return callerOf(c, null);
  const caller = callerOf(c);
  if (access === "operator") requireOperator(caller);
  else if (access !== "anyone" && accountOfToken(tokenOf(caller)) === null && !isOperator(caller)) unwrap(BAD_TOKEN);
  return caller;
}

/** The content type is not consulted. That is safe because no declared route takes a cookie. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal("invalid", text === "" ? "the request needs a JSON body" : "the body is not valid JSON");
  }
}

const isViewed = (output: unknown): output is Viewed<unknown> => (output as Viewed<unknown>).page instanceof SharedPage;

function send(c: Context, { access, reply: { status, schema } }: Route, output: unknown): Response {
  if (access === "anyone") return isViewed(output) ? sendPage(c, output) : sendRead(c, JSON.stringify(output));
  if (schema) return sendPrivate(JSON.stringify(output ?? {}), status);
  return output instanceof Response ? output : sendEmpty(status);
}

/** Enforces a declaration around its handler. It is one step, since a middleware per input costs more than a cached read. */
function handlerOf(route: Route): (c: Context) => Promise<Response> {
  const { access, query, headers, body, handler } = route;
  const headerNames = Object.keys(headers?.shape ?? {});
  return async (c) => {
    const caller = admitCaller(c, access);
    const input = {
      c,
      caller,
      params: c.req.param(),
      query: query && valid(query, c.req.query()),
      headers: headers && valid(headers, Object.fromEntries(headerNames.map((name) => [name, c.req.header(name)]))),
      body: body && valid(body, parseJson(await (await admitBody(c, access === "none" ? null : caller)).text())),
    };
    return send(c, route, await handler(input as Input));
  };
}

/** Serves these routers' routes, and carries their types for the client. */
export function appOf<Routers extends Router>(
  routers: Routers[],
): Hono<BlankEnv, Extract<UnionToIntersection<Routers["types"]>, Schema>> {
  const app = new Hono();
  for (const route of routers.flatMap(({ routes }) => routes)) app.on(route.method, route.path, handlerOf(route));
  return app;
}
