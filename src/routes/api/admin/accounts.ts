import { createRoute, z } from "@hono/zod-openapi";
import { MAX_SUBSCRIPTIONS } from "../../../domain/community.ts";
import { provision } from "../../../services/accounts/create.ts";
import { issueToken, revokeTokens } from "../../../services/accounts/sessions.ts";
import { setVoided } from "../../../services/accounts/void.ts";
import { ACCEPTED, DONE, ERRORS, json, jsonBody, OPERATOR, router } from "../../contract.ts";
import { NameParam, SubredditName, Username } from "../../inputs.ts";
import { NewAccount, Token } from "../../outputs.ts";
import { PastTime } from "./times.ts";

const Provisioned = z.object({
  username: Username,
  created_at: PastTime.nullish(),
  karma: z.int32().nullish(),
  verified: z.boolean().nullish(),
  subscriptions: z
    .array(z.object({ subreddit_id: SubredditName, since: PastTime.nullish() }))
    .max(MAX_SUBSCRIPTIONS)
    .nullish(),
});

/** Each is held in memory several times over on its way to the shard. */
const MAX_MEMBERSHIPS = 50_000;

const Accounts = z
  .array(Provisioned)
  .max(1000)
  .refine(
    (accounts) => accounts.reduce((sum, { subscriptions }) => sum + (subscriptions?.length ?? 0), 0) <= MAX_MEMBERSHIPS,
    `must hold at most ${MAX_MEMBERSHIPS} subscriptions in all`,
  );

const create = createRoute({
  method: "post",
  path: "/admin/accounts",
  summary: "Create accounts whose history you vouch for",
  description: "All are created, or none. They have no password, only the token in the reply.",
  ...OPERATOR,
  request: { body: jsonBody(z.object({ accounts: Accounts })) },
  responses: { 201: json(z.object({ accounts: z.array(NewAccount) }), "The accounts, in order"), ...ERRORS },
});

const onAccount = { ...OPERATOR, method: "post" as const, request: { params: NameParam } };
const tokens = { ...onAccount, path: "/admin/accounts/{name}/tokens" as const };

const issue = createRoute({
  ...tokens,
  summary: "Issue a token for an account",
  responses: { 201: json(Token, "The token"), ...ERRORS },
});
const revoke = createRoute({
  ...tokens,
  method: "delete",
  summary: "Revoke all of an account's tokens",
  responses: DONE,
});

const voidVotes = createRoute({
  ...onAccount,
  path: "/admin/accounts/{name}/void",
  summary: "Void an account's votes, past and future",
  responses: ACCEPTED,
});

const restoreVotes = createRoute({
  ...onAccount,
  path: "/admin/accounts/{name}/restore",
  summary: "Count an account's votes again",
  responses: ACCEPTED,
});

export const adminAccountRoutes = router()
  .openapi(create, async (c) => {
    const now = Date.now();
    const wanted = c.req.valid("json").accounts.map(({ username, created_at, karma, verified, subscriptions }) => ({
      username,
      createdAt: created_at ?? now,
      karma: karma ?? 0,
      verified: verified ?? false,
      subscriptions: (subscriptions ?? []).map(({ subreddit_id, since }) => ({
        subreddit: subreddit_id,
        since: since ?? now,
      })),
    }));
    return c.json({ accounts: await provision(wanted) }, 201);
  })
  .openapi(issue, async (c) => c.json({ token: await issueToken(c.req.valid("param").name) }, 201))
  .openapi(revoke, async (c) => {
    await revokeTokens(c.req.valid("param").name);
    return c.body(null, 204);
  })
  .openapi(voidVotes, async (c) => {
    await setVoided(c.req.valid("param").name, true);
    return c.json({}, 202);
  })
  .openapi(restoreVotes, async (c) => {
    await setVoided(c.req.valid("param").name, false);
    return c.json({}, 202);
  });
