import type { Hono } from "hono";
import { hc } from "hono/client";
import type { BlankEnv, ExtractSchema } from "hono/types";
import type { v1 } from "./routes/api/app.ts";

type Routes = ExtractSchema<typeof v1>;

/** A field that may be undefined may be left out, and so may a query or a set of headers that requires nothing. */
type Loose<T> = T extends object
  ? Partial<T> & { [Key in keyof T as undefined extends T[Key] ? never : Key]: T[Key] }
  : T;
type Part<Name, T> = T | (Name extends "json" ? never : object extends T ? undefined : never);
type Input<Parts> = Loose<{ [Name in keyof Parts]: Part<Name, Loose<Parts[Name]>> }>;

type Endpoint<E> = { [Key in keyof E]: Key extends "input" ? Input<E[Key]> : E[Key] };
type Api = Hono<
  BlankEnv,
  { [Path in keyof Routes]: { [Method in keyof Routes[Path]]: Endpoint<Routes[Path][Method]> } }
>;

export type Client = ReturnType<typeof hc<Api>>;

export interface ClientOptions {
  /** An account's token, or the site's ADMIN_TOKEN for the operator routes. Public reads need none. */
  token?: string;
  /** Replaces the global `fetch`, for a service binding or a test. */
  fetch?: typeof fetch;
}

/**
 * A client for a site's /api/v1, typed from the same declarations that validate its requests.
 *
 *     const site = createClient("https://forum.example");
 *     const response = await site.r[":name"].$get({ param: { name: "all" }, query: { sort: "top" } });
 *     if (response.status === 200) console.log((await response.json()).posts);
 */
export function createClient(siteUrl: string | URL, { token, fetch }: ClientOptions = {}): Client {
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
  return withEscapedParams(hc<Api>(new URL("/api/v1", siteUrl).href, { headers, fetch }));
}

/** Hono pastes path parameters in as they are, so a name such as "../x" would send the token to another route. */
function withEscapedParams<Node extends object>(node: Node): Node {
  return new Proxy(node, {
    get(target, key) {
      const child = Reflect.get(target, key);
      return typeof child === "function" ? withEscapedParams(child) : child;
    },
    apply(target, self, [input, ...rest]: [{ param?: Record<string, string> } | undefined]) {
      const entries = Object.entries(input?.param ?? {}).map(([name, value]) => [name, pathSegment(name, value)]);
      const escaped = input?.param ? { ...input, param: Object.fromEntries(entries) } : input;
      return Reflect.apply(target as () => unknown, self, [escaped, ...rest]);
    },
  });
}

function pathSegment(name: string, value: string): string {
  // No escaping keeps these three from changing the path.
  if (["", ".", ".."].includes(value)) throw new TypeError(`The path parameter ${name} cannot be "${value}"`);
  return encodeURIComponent(value);
}
