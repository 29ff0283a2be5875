import { z } from "zod";
import { MAX_SUBSCRIPTIONS } from "../../../domain/community.ts";
import { NewAccount, Token } from "../../../domain/views/accounts.ts";
import { provision } from "../../../services/accounts/create.ts";
import { issueToken, revokeTokens } from "../../../services/accounts/sessions.ts";
import { setVoided } from "../../../services/integrity/decide.ts";
import { PastTime, SubredditName, Username } from "../../inputs.ts";
import { ACCEPTED, DONE, json, Router } from "../../router.ts";

const Provisioned = z.object({
  username: Username,
  created_at: PastTime.nullish(),
  karma: z
    .int()
    .min(-(2 ** 31))
    .max(2 ** 31 - 1)
    .nullish(),
  verified: z.boolean().nullish().describe("Spares a new account the challenge for fast voting"),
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

export const adminAccountRoutes = new Router("Operator", "operator")
  .on(
    "POST /admin/accounts",
    {
      summary: "Create accounts whose history you vouch for",
      description:
        "All are created, or none. They have no password, only the token in the reply. An account with subscriptions is trusted, and a regular in each.",
      body: z.object({ accounts: Accounts }),
      reply: json(201, z.object({ accounts: z.array(NewAccount) }), "The accounts, in order"),
    },
    async ({ body }) => {
      const now = Date.now();
      const wanted = body.accounts.map(({ username, created_at, karma, verified, subscriptions }) => ({
        username,
        createdAt: created_at ?? now,
        karma: karma ?? 0,
        verified: verified ?? false,
        subscriptions: (subscriptions ?? []).map(({ subreddit_id, since }) => ({
          subreddit: subreddit_id,
          since: since ?? now,
        })),
      }));
      return { accounts: await provision(wanted) };
    },
  )
  .on(
    "POST /admin/accounts/:name/tokens",
    { summary: "Issue a token for an account", reply: json(201, Token, "The token") },
    async ({ params }) => ({ token: await issueToken(params.name) }),
  )
  .on(
    "DELETE /admin/accounts/:name/tokens",
    { summary: "Revoke all of an account's tokens", reply: DONE },
    ({ params }) => revokeTokens(params.name),
  )
  .on(
    "POST /admin/accounts/:name/void",
    { summary: "Void an account's votes, past and future", reply: ACCEPTED },
    ({ params }) => setVoided(params.name, true),
  )
  .on(
    "POST /admin/accounts/:name/restore",
    { summary: "Count an account's votes again", reply: ACCEPTED },
    ({ params }) => setVoided(params.name, false),
  );
