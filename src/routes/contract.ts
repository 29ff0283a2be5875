import { OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import type { Handler } from "hono";
import { ERROR_STATUS, type ErrorCode } from "../domain/errors.ts";
import { enforcing } from "./declared.ts";

// The pieces that route declarations are made of.

/** A route's declaration gives its types and its entry in the OpenAPI document, and is enforced as written. */
export function router(): OpenAPIHono {
  const app = new OpenAPIHono();
  const declare = (route: RouteConfig, handler: Handler): OpenAPIHono => {
    app.openAPIRegistry.registerPath(route);
    app.on(route.method, route.path.replaceAll(/\{(\w+)\}/g, ":$1"), enforcing(route, handler));
    return app;
  };
  return Object.assign(app, { openapi: declare });
}

export const ErrorDetail = z
  .object({ code: z.enum(Object.keys(ERROR_STATUS) as [ErrorCode]), message: z.string(), field: z.string().optional() })
  .openapi("ErrorDetail");

interface Content<Schema> {
  content: { "application/json": { schema: Schema } };
}

export function json<Schema extends z.ZodType>(
  schema: Schema,
  description: string,
): Content<Schema> & { description: string } {
  return { description, content: { "application/json": { schema } } };
}

export function jsonBody<Schema extends z.ZodType>(schema: Schema): Content<Schema> & { required: true } {
  return { required: true, content: { "application/json": { schema } } };
}

const ErrorReply = z.object({ error: ErrorDetail }).openapi("Error");

export const ERRORS = {
  "4XX": json(ErrorReply, "Refused. The message names the cause, and `field` the input."),
  500: json(ErrorReply, "A fault in the server, which its log describes."),
  503: json(ErrorReply, "Part of the site is unavailable. Try again after Retry-After."),
};

export const DONE = { 204: { description: "Done" }, ...ERRORS };
export const ACCEPTED = { 202: json(z.object({}), "Stored. Its effects follow within seconds."), ...ERRORS };

interface Access {
  security: Record<string, string[]>[];
}

export const ANYONE: Access = { security: [{}, { account: [] }] };
export const SIGNED_IN: Access = { security: [{ account: [] }] };
export const MODERATOR: Access = { security: [{ account: [] }, { operator: [] }] };
export const OPERATOR: Access & { tags: string[] } = { security: [{ operator: [] }], tags: ["Operator"] };
