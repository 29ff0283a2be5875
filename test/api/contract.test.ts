import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DAY } from "../../src/domain/time.ts";
import { outcome, seeded } from "../support/api.ts";
import { document, newWorld, operations, pathIn, request, site, valueOf } from "../support/openapi.ts";
import { env } from "../support/runtime.ts";
import { pass, stopClock } from "../support/site.ts";

// Walks the OpenAPI document, so a new route is covered as soon as it is declared. This `site` also holds
// every reply to the document.

stopClock();

const named = (list) => list.map((operation) => [operation.name, operation]);

/** Whose an item is cannot be asked when there is no such item. */
const namesNothing = (world, operation) =>
  /\/1(\/|$)/.test(pathIn(world, operation)) && operation.schemes.includes("account");

test("the document describes every operation, and all its references resolve", () => {
  expect(document.openapi).toMatch(/^3\.1/);
  expect(operations.length).toBeGreaterThan(50);
  expect(operations.filter(({ summary, tags }) => !summary || !tags).map(({ name }) => name)).toEqual([]);
  const references = [...JSON.stringify(document).matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(([, name]) => name);
  expect(references.filter((name) => !document.components.schemas[name])).toEqual([]);
});

test("only signing up and logging in change anything without a token, and only the operator reaches /admin", () => {
  const open = operations.filter(({ method, schemes }) => method !== "GET" && schemes.includes("anyone"));
  expect(open.map(({ name }) => name)).toEqual(["POST /api/v1/accounts", "POST /api/v1/sessions"]);
  const admin = operations.filter(({ path }) => path.includes("/admin/"));
  expect(new Set(admin.flatMap(({ schemes }) => schemes))).toEqual(new Set(["operator"]));
});

describe("access", () => {
  let world, forged;
  beforeAll(async () => {
    world = await newWorld();
    forged = { token: `${world.founder.account_id}_${"A".repeat(32)}` };
  });

  test.each(named(operations.filter(({ schemes }) => !schemes.includes("anyone"))))(
    "%s refuses a caller with no token or a false one",
    async (_, operation) => {
      for (const who of [null, { token: "nonsense" }])
        expect(outcome(await request(world, operation, who))).toBe("401 unauthenticated");
      const refusals = operation.schemes.includes("account") ? ["401 unauthenticated"] : ["403 forbidden"];
      if (namesNothing(world, operation)) refusals.push("404 not_found");
      expect(refusals).toContain(outcome(await request(world, operation, forged)));
    },
  );

  const reads = operations.filter(({ schemes }) => schemes.includes("anyone") && schemes.includes("account"));
  test.each(named(reads))("%s serves anyone, but not a false token", async (_, operation) => {
    expect(outcome(await request(world, operation, null))).toBe("200");
    expect(outcome(await request(world, operation, forged))).toBe("401 unauthenticated");
  });

  const isAuthors = ({ method, path }) => method !== "GET" && /\/(posts|comments)\/\{id\}$/.test(path);
  const owned = operations.filter((operation) => operation.schemes.includes("operator") || isAuthors(operation));
  test.each(named(owned))("%s refuses the wrong account", async (_, operation) => {
    expect(outcome(await request(world, operation, world.rival))).toBe(
      namesNothing(world, operation) ? "404 not_found" : "403 forbidden",
    );
  });

  test("the operator's routes are closed when there is no ADMIN_TOKEN", async () => {
    onTestFinished(() => void (env.ADMIN_TOKEN = site.admin.token));
    env.ADMIN_TOKEN = "";
    for (const operation of operations.filter(({ schemes }) => schemes.includes("operator"))) {
      for (const who of [site.admin, { token: "undefined" }])
        expect((await request(world, operation, who)).status, operation.name).toBe(401);
    }
  });
});

const ODD_TEXT = [
  "",
  " ",
  "-1",
  "0",
  "1e400",
  "null",
  "undefined",
  "__proto__",
  "constructor",
  "all",
  "a\u0000b",
  "😀",
  "' OR 1=1 --",
  "%",
  "a/b",
  "9".repeat(16),
  "9".repeat(32),
  "3000000000000000",
  "x".repeat(3000),
  "0001-01-01T00:00:00Z",
];
const ODD_VALUES = [
  ...ODD_TEXT,
  "\ud800",
  undefined,
  null,
  true,
  -1,
  0.5,
  2 ** 53,
  1e308,
  [],
  [null],
  [[]],
  {},
  { length: 1 },
  JSON.parse('{"__proto__":{"a":1}}'),
];
const ODD_BODIES = ["", "{", "null", "[]", '"text"', "\ufeff{}", `${"[".repeat(5000)}${"]".repeat(5000)}`];

test.each(named(operations))("%s answers malformed input with a proper error, never a 500", async (name, operation) => {
  await pass(DAY);
  const world = await newWorld();
  const random = seeded(name.length);
  const pick = (values) => values[random(values.length)];
  const who = operation.schemes.includes("account") ? world.founder : site.admin;
  const inQuery = (operation.parameters ?? []).filter((parameter) => parameter.in === "query");
  const spoilText = (value) =>
    random(3) ? value : pick(["%", "%ff", "%ed%a0%80", ...ODD_TEXT.slice(1).map(encodeURIComponent)]);
  const spoil = (value) => (random(5) ? value : pick(ODD_VALUES));
  const rounds = 1 + (operation.parameters?.length ? 8 : 0) + (operation.body ? 16 : 0);

  const replies = [];
  for (let round = 0; round < rounds; round++) {
    const query = inQuery.filter(() => random(2)).map(({ name }) => `${name}=${encodeURIComponent(pick(ODD_TEXT))}`);
    const path = `${pathIn(world, operation, spoilText)}?${query.join("&")}`;
    const body = operation.body && JSON.stringify(valueOf(world, operation.body, "", spoil));
    replies.push({ sent: `${path} ${body}`, ...(await site.call(operation.method, path, who, body)) });
  }
  for (const [body, type] of operation.body
    ? [...ODD_BODIES.map((body) => [body, "application/json"]), ["a=1", "text/plain"]]
    : []) {
    replies.push({
      sent: body,
      ...(await site.call(operation.method, pathIn(world, operation), who, body, { "content-type": type })),
    });
  }
  const isProper = ({ status, json }) => status < 400 || (status < 500 && json?.error?.code && json.error.message);
  expect(
    replies.filter((reply) => !isProper(reply)).map(({ sent, status }) => `${status} ${sent.slice(0, 300)}`),
  ).toEqual([]);
});
