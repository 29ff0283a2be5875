import type { OpenAPIHono } from "@hono/zod-openapi";

type Document = ReturnType<OpenAPIHono["getOpenAPI31Document"]>;
type Operation = NonNullable<NonNullable<Document["paths"]>[string]["get"]>;

const INFO = {
  title: "Upwell",
  version: "1",
  description: "Communities, posts, votes, ranked feeds and comment trees.",
};

const SECURITY_SCHEMES = {
  account: { type: "http", scheme: "bearer", description: "The token from signing up or logging in" },
  operator: { type: "http", scheme: "bearer", description: "The site's ADMIN_TOKEN secret" },
} as const;

const text = { type: "string" } as const;

const ERROR_HEADERS = {
  "X-Request-Id": { required: true, schema: text, description: "Names this request in the site's log" },
  "Retry-After": { schema: { type: "integer" }, description: "In seconds. Every 429 and 503 has it" },
  "WWW-Authenticate": { schema: text, description: "Every 401 has it" },
};
const ETAG = { ETag: { schema: text, description: "Only when the request has no token" } };
const IF_NONE_MATCH = {
  name: "if-none-match",
  in: "header",
  schema: text,
  description: "Ignored with a token",
} as const;

/** From the method and path, which do not change: `getPostsByIdComments`. A short route's ends in `Short`. */
function operationId(method: string, path: string): string {
  const words =
    path
      .replace("/api/v1", "")
      .replaceAll("{", "by/")
      .match(/[a-z\d]+/gi) ?? [];
  const name = words.map((word) => word.replace(/^./, (first) => first.toUpperCase())).join("");
  return method + name + (path.startsWith("/api/v1/") ? "" : "Short");
}

/** Adds what holds for every route of a kind, so that no declaration repeats it. */
function complete(operation: Operation, method: string, path: string): void {
  const { responses = {}, security = [], parameters = [] } = operation;
  operation.operationId = operationId(method, path);
  for (const [status, response] of Object.entries(responses)) {
    if (status >= "4") responses[status] = { ...response, headers: ERROR_HEADERS };
  }
  if (method === "get" && security.some((option) => Object.keys(option).length === 0)) {
    operation.parameters = [...parameters, IF_NONE_MATCH];
    responses[200] = { ...responses[200], headers: ETAG };
    responses[304] = { description: "It still has the ETag that If-None-Match names", headers: ETAG };
  }
}

/** The generator leaves a regular expression's flags in its `pattern`, which JSON Schema reads as Unicode anyway. */
const withoutFlags = (key: string, value: unknown): unknown =>
  key === "pattern" && typeof value === "string" ? value.replace(/\/u$/, "") : value;

/** The OpenAPI document of these routes, as JSON. */
export function documentOf(routes: Pick<OpenAPIHono, "getOpenAPI31Document">): string {
  const document = routes.getOpenAPI31Document({ openapi: "3.1.0", info: INFO });
  for (const [path, methods] of Object.entries(document.paths ?? {})) {
    for (const [method, operation] of Object.entries(methods)) complete(operation as Operation, method, path);
  }
  document.components = { ...document.components, securitySchemes: SECURITY_SCHEMES };
  return JSON.stringify(document, withoutFlags);
}
