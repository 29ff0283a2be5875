import { z } from "zod";
import type { Context, ToSchema, TypedResponse } from "hono";
import type { ParamKeys } from "hono/types";
import type { ClientErrorStatusCode } from "hono/utils/http-status";
import type { Caller } from "../services/caller.ts";
import type { Viewed } from "../services/shared-page.ts";
import type { ErrorBody } from "./errors.ts";

// A route is declared once. The declaration is enforced (declared.ts), documented (api/document.ts), and types both
// its handler and the client.

/** Whose token a route takes. `none` reads no token. `anyone` is a read that may be cached when it has none. */
export type Access = "none" | "anyone" | "account" | "moderator" | "operator";

interface Reply {
  status: 101 | 200 | 201 | 202 | 204;
  description: string;
  schema?: z.ZodType;
}

interface Declaration {
  summary: string;
  description?: string;
  /** The router's, unless given. */
  access?: Access;
  query?: z.ZodObject;
  headers?: z.ZodObject;
  body?: z.ZodType;
  reply: Reply;
}

export function json<Status extends Reply["status"], Schema extends z.ZodType>(
  status: Status,
  schema: Schema,
  description: string,
): { status: Status; schema: Schema; description: string } {
  return { status, schema, description };
}

export const DONE = { status: 204, description: "Done" } as const;
export const ACCEPTED = json(202, z.object({}), "Stored. Its effects follow within seconds.");

/** What a handler is given, once it has been validated. */
export interface Input<Path extends string = string, Declared extends Declaration = Declaration> {
  c: Context;
  caller: Caller;
  params: Record<ParamKeys<Path>, string>;
  query: z.output<Declared["query"]>;
  headers: z.output<Declared["headers"]>;
  body: z.output<Declared["body"]>;
}

/** A handler returns the reply's body, or a page that already holds it encoded. An empty body may be left out. */
type Output<Body> = Body extends Record<string, never> ? void : Body | Viewed<Body>;
type Handler<Path extends string, Declared extends Declaration> = (
  input: Input<Path, Declared>,
) => Awaitable<Declared["reply"] extends { schema: infer Schema } ? Output<z.output<Schema>> : unknown>;
type Awaitable<Value> = Value | Promise<Value>;

type Sent<Target extends string, Schema> = Schema extends z.ZodType ? Record<Target, z.input<Schema>> : unknown;
type Received<Declared extends Reply> =
  | TypedResponse<{ error: ErrorBody }, ClientErrorStatusCode | 500 | 503, "json">
  | (Declared extends { schema: infer Schema }
      ? TypedResponse<z.output<Schema>, Declared["status"], "json">
      : TypedResponse<{}, Declared["status"], string>);

/** The route as Hono's client sees it. */
type ClientTypes<M extends Method, Path extends string, Declared extends Declaration> = ToSchema<
  M,
  Path,
  { in: Sent<"query", Declared["query"]> & Sent<"header", Declared["headers"]> & Sent<"json", Declared["body"]> & {} },
  Received<Declared["reply"]>
>;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export interface Route extends Declaration {
  method: Method;
  path: string;
  tag: string;
  access: Access;
  handler: (input: Input) => unknown;
}

export class Router<Types = {}> {
  /** For the client's types. It has no value. */
  declare readonly types: Types;
  readonly routes: Route[] = [];
  readonly #defaults: Pick<Route, "tag" | "access">;

  constructor(tag: string, access: Access) {
    this.#defaults = { tag, access };
  }

  on<M extends Method, Path extends string, Declared extends Declaration>(
    name: `${M} ${Path}`,
    declaration: Declared,
    handler: NoInfer<Handler<Path, Declared>>,
  ): Router<Types & ClientTypes<M, Path, Declared>> {
    const [method, path] = name.split(" ") as [Method, string];
    this.routes.push({ ...this.#defaults, ...declaration, method, path, handler: handler as Route["handler"] });
    return this as Router<Types & ClientTypes<M, Path, Declared>>;
  }
}
