// The OpenAPI document's operations, requests that fit them, and a client that holds every reply to the document.
import { Validator } from "@cfworker/json-schema";
import { DAY } from "../../src/domain/time.ts";
import { ago, connect, unique } from "./api.ts";
import { env } from "./runtime.ts";
import { send } from "./site.ts";

export const document = await (await send("/api/v1/openapi.json")).json();
export const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => {
    const schemes = (operation.security ?? [{}]).map((way) => Object.keys(way)[0] ?? "anyone");
    const body = operation.requestBody?.content["application/json"]?.schema;
    return { ...operation, method: method.toUpperCase(), path, schemes, body, name: `${method.toUpperCase()} ${path}` };
  }),
);

/** The schema, refusing any field that it does not name. A part of an `allOf` or a component is closed where it is used. */
function closed(schema, isWhole = true) {
  const { properties, items, allOf, oneOf, anyOf, $ref } = schema;
  return {
    ...schema,
    ...(properties && { properties: mapValues(properties, (part) => closed(part)) }),
    ...(items && { items: closed(items) }),
    ...(allOf && { allOf: allOf.map((part) => closed(part, false)) }),
    ...(oneOf && { oneOf: oneOf.map((part) => closed(part)) }),
    ...(anyOf && { anyOf: anyOf.map((part) => closed(part)) }),
    ...(isWhole && (properties || allOf || $ref) && { unevaluatedProperties: false }),
  };
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const components = { schemas: mapValues(document.components.schemas, (schema) => closed(schema, false)) };
const validators = new Map();

function faultsOf(schema, value, isClosed = true) {
  if (!validators.has(schema)) {
    const whole = isClosed ? { ...closed(schema), components } : { ...schema, components: document.components };
    validators.set(schema, new Validator(structuredClone(whole), "2020-12"));
  }
  return validators
    .get(schema)
    .validate(value)
    .errors.map(({ instanceLocation, error }) => `${instanceLocation} ${error}`);
}

/** Headers that belong to HTTP or to browsers, and not to an operation. */
const GENERAL_HEADERS = /^(content-|cache-control|vary|access-control-)/;

/** Every reply but an open socket says who may keep it and who may read it. */
const POLICY_HEADERS = ["cache-control", "access-control-allow-origin"];

/** How a reply, and the request if it was accepted, differ from the document. */
async function differences(operation, sent, reply) {
  const { status } = reply;
  const described = operation.responses[status] ?? operation.responses[`${Math.floor(status / 100)}XX`];
  if (!described) return ["the status is not documented"];
  const headers = new Map(
    Object.entries(described.headers ?? {}).map(([name, header]) => [name.toLowerCase(), header]),
  );
  const promised = { 401: ["www-authenticate"], 429: ["retry-after"], 503: ["retry-after"] }[status] ?? [];
  const required = [...headers.keys()].filter((name) => headers.get(name).required || promised.includes(name));
  const [schema, text] = [
    described.content?.[reply.headers.get("content-type")]?.schema,
    status === 101 ? "" : await reply.clone().text(),
  ];
  return [
    ...[...required, ...(status === 101 ? [] : POLICY_HEADERS)]
      .filter((name) => !reply.headers.has(name))
      .map((name) => `${name} is missing`),
    ...[...reply.headers.keys()]
      .filter((name) => !headers.has(name) && !GENERAL_HEADERS.test(name))
      .map((name) => `${name} is not documented`),
    ...(schema
      ? faultsOf(schema, JSON.parse(text))
      : text || described.content
        ? ["the body is not as documented"]
        : []),
    ...(status < 300 && operation.body ? faultsOf(operation.body, sent, false) : []),
  ];
}

const patterns = operations.map((operation) => [
  new RegExp(`^${operation.name.replace(/\{\w+\}/g, "[^/?]+")}(\\?|$)`),
  operation,
]);

/** Each operation's name, with every status that it has given. */
export const exercised = new Map(operations.map(({ name }) => [name, new Set()]));

/** The Worker under test. A call throws if its reply is not what the document says. */
export const site = connect(async (path, init) => {
  const reply = await send(path, init);
  const operation = patterns.find(([pattern]) => pattern.test(`${init.method} ${path}`))?.[1];
  if (!operation) return reply;
  exercised.get(operation.name).add(reply.status);
  const sent = reply.status < 300 && operation.body && (await new Response(init.body).json());
  const faults = await differences(operation, sent, reply);
  if (faults.length > 0) throw new Error(`${reply.status} from ${operation.name}:\n${faults.join("\n")}`);
  return reply;
}, env.ADMIN_TOKEN);

/** A founder's subreddit, post and comment, and a rival who moderates somewhere else. */
export async function newWorld() {
  const [{ name, founder }, { founder: rival }] = [await site.subreddit(), await site.subreddit()];
  const { post_id } = await site.post(founder, name);
  return { name, founder, rival, post_id, comment_id: (await site.comment(founder, post_id)).comment_id };
}

/** What a path parameter stands for, by the segment before it. One that is not known names nothing. */
export function pathIn(world, { path }, choose = (value) => value) {
  const { name, post_id, comment_id, rival } = world;
  const people = Object.fromEntries(["users", "accounts", "moderators", "bans"].map((kind) => [kind, rival.username]));
  const values = {
    r: name,
    subreddits: name,
    posts: post_id,
    items: post_id,
    comments: comment_id,
    ...people,
    ...world.ids,
  };
  return path.replace(/([\w-]+)\/\{\w+\}/g, (_, kind) => `${kind}/${choose(values[kind] ?? "1")}`);
}

/** A value that fits the schema. `spoil` may swap any part of it for something else. */
export function valueOf(world, schema, field = "", spoil = (value) => value) {
  const inner = schema.$ref
    ? document.components.schemas[schema.$ref.split("/").at(-1)]
    : (schema.oneOf ?? schema.anyOf ?? schema.allOf)?.[0];
  if (inner) return valueOf(world, inner, field, spoil);
  const known = {
    subreddit_id: world.name,
    post_id: world.post_id,
    item_id: world.post_id,
    parent_id: world.comment_id,
    parent_comment_id: null,
    parent_source_id: null,
  };
  const makers = {
    object: () =>
      Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([key, part]) => [key, valueOf(world, part, key, spoil)]),
      ),
    array: () => [valueOf(world, schema.items ?? {}, field, spoil)],
    string: () =>
      schema.format === "date-time" ? ago(DAY) : field === "url" ? "https://example.com/" : unique("example_"),
    boolean: () => false,
  };
  if (field in known) return spoil(known[field]);
  return spoil(schema.const ?? schema.enum?.[0] ?? makers[[schema.type].flat()[0]]?.() ?? 1);
}

export function request(world, operation, who) {
  const body = operation.body && valueOf(world, operation.body);
  return site.call(operation.method, pathIn(world, operation), who, body);
}
