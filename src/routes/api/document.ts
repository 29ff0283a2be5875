import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { z } from "zod";
import { ErrorBody } from "../errors.ts";
import type { Access, Route } from "../router.ts";

const INFO = {
  title: "Upwell",
  version: "1",
  description: "Communities, posts, votes, ranked feeds and comment trees.",
};

const SECURITY_SCHEMES = {
  account: { type: "http", scheme: "bearer", description: "The token from signing up or logging in" },
  operator: { type: "http", scheme: "bearer", description: "The site's ADMIN_TOKEN secret" },
} as const;

const SECURITY: Record<Access, RouteConfig["security"]> = {
  none: undefined,
  anyone: [{}, { account: [] }],
  account: [{ account: [] }],
  moderator: [{ account: [] }, { operator: [] }],
  operator: [{ operator: [] }],
};

const text = { type: "string" } as const;
const content = (schema: z.ZodType): { "application/json": { schema: z.ZodType } } => ({
  "application/json": { schema },
});

const ERROR = {
  content: content(z.object({ error: ErrorBody }).meta({ id: "Error" })),
  headers: {
    "X-Request-Id": { required: true, schema: text, description: "Names this request in the site's log" },
    "Retry-After": { schema: { type: "integer" as const }, description: "In seconds. Every 429 and 503 has it" },
    "WWW-Authenticate": { schema: text, description: "Every 401 has it" },
  },
};
const ERRORS = {
  "4XX": { ...ERROR, description: "Refused. The message names the cause, and `field` the input." },
  500: { ...ERROR, description: "A fault in the server, which its log describes." },
  503: { ...ERROR, description: "Part of the site is unavailable. Try again after Retry-After." },
};

const ETAG = { headers: { ETag: { schema: text, description: "Only when the request has no token" } } };
const NOT_MODIFIED = { 304: { ...ETAG, description: "It still has the ETag that If-None-Match names" } };
const Conditional = z.object({ "if-none-match": z.string().optional().describe("Ignored with a token") });

/** From the method and path, which do not change: `getPostsByIdComments`. A short route's ends in `Short`. */
function operationId({ method, path }: Route): string {
  const words = path.replace("/api/v1", "").replaceAll(":", "by/").split(/\W+/);
  const name = words.map((word) => word.replace(/^./, (first) => first.toUpperCase())).join("");
  return method.toLowerCase() + name + (path.startsWith("/api/v1/") ? "" : "Short");
}

function operationOf(route: Route): RouteConfig {
  const { method, path, summary, description, tag, access, query, headers, body, reply } = route;
  const params = Object.fromEntries([...path.matchAll(/:(\w+)/g)].map(([, name = ""]) => [name, z.string()]));
  const isCached = access === "anyone";
  const success = { description: reply.description, content: reply.schema && content(reply.schema) };
  return {
    method: method.toLowerCase() as RouteConfig["method"],
    path: path.replaceAll(/:(\w+)/g, "{$1}"),
    operationId: operationId(route),
    summary,
    description,
    tags: [access === "operator" ? "Operator" : tag],
    security: SECURITY[access],
    request: {
      params: z.object(params),
      query,
      headers: isCached ? Conditional.extend(headers?.shape ?? {}) : headers,
      body: body && { required: true, content: content(body) },
    },
    responses: { [reply.status]: { ...success, ...(isCached && ETAG) }, ...(isCached && NOT_MODIFIED), ...ERRORS },
  };
}

/** The generator leaves a regular expression's flags in its `pattern`, which JSON Schema reads as Unicode anyway. */
const withoutFlags = (key: string, value: unknown): unknown =>
  key === "pattern" && typeof value === "string" ? value.replace(/\/u$/, "") : value;

/** The OpenAPI document of these routes, as JSON. */
export function documentOf(routes: Route[]): string {
  const generator = new OpenAPIHono();
  for (const route of routes) generator.openAPIRegistry.registerPath(operationOf(route));
  const document = generator.getOpenAPI31Document({ openapi: "3.1.0", info: INFO });
  document.components = { ...document.components, securitySchemes: SECURITY_SCHEMES };
  return JSON.stringify(document, withoutFlags);
}
