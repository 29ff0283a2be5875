import { z } from "zod";
import { NewAccount, Token, UserView } from "../../domain/views/accounts.ts";
import { Subscriptions } from "../../domain/views/subreddits.ts";
import { signUp } from "../../services/accounts/create.ts";
import { deleteAccount, listSubscriptions, readMe } from "../../services/accounts/profiles.ts";
import { changePassword, logIn, logOut } from "../../services/accounts/sessions.ts";
import { challengeSiteKey, passChallenge } from "../../services/integrity/challenges.ts";
import { answerOf } from "../caller.ts";
import { AnyPassword, NewPassword, NewUsername, PageQuery } from "../inputs.ts";
import { DONE, json, Router } from "../router.ts";

const Challenge = z.string().nullish().describe('From Turnstile, with the action "signup", if the site asks for one');

const Credentials = z.object({ username: z.string().max(64), password: AnyPassword });
const ME = json(200, UserView, "Your account");

const SiteKey = z.object({ site_key: z.string().nullable() });
const Answer = z.object({ challenge: z.string().describe('From the widget, with the action "session"') });

export const accountRoutes = new Router("Accounts", "account")
  .on(
    "POST /accounts",
    {
      summary: "Sign up",
      access: "none",
      body: z.object({ username: NewUsername, password: NewPassword, challenge: Challenge }),
      reply: json(201, NewAccount, "The account, logged in"),
    },
    ({ c, caller, body }) => signUp(caller, body.username, body.password, answerOf(c, body.challenge)),
  )
  .on(
    "POST /sessions",
    { summary: "Log in", access: "none", body: Credentials, reply: json(201, Token, "A bearer token") },
    async ({ caller, body }) => ({ token: await logIn(caller, body.username, body.password) }),
  )
  .on("DELETE /sessions/current", { summary: "Log out", reply: DONE }, ({ caller }) => logOut(caller))
  .on("GET /me", { summary: "Read your account", reply: ME }, ({ caller }) => readMe(caller))
  .on(
    "PATCH /me",
    {
      summary: "Change your password",
      description:
        "Your other sessions end. A provisioned account that has no password yet leaves out `current_password`.",
      body: z.object({ current_password: AnyPassword.nullish(), new_password: NewPassword }),
      reply: ME,
    },
    async ({ caller, body }) => {
      await changePassword(caller, body.current_password ?? undefined, body.new_password);
      return readMe(caller);
    },
  )
  .on(
    "DELETE /me",
    {
      summary: "Delete your account",
      description: "What you wrote loses its author, and your votes stand. The name is never given out again.",
      reply: DONE,
    },
    ({ caller }) => deleteAccount(caller),
  )
  .on(
    "GET /me/subscriptions",
    {
      summary: "List your subscriptions, by name",
      query: PageQuery,
      reply: json(200, Subscriptions, "A page of subreddits"),
    },
    ({ caller, query }) => listSubscriptions(caller, query),
  )
  .on(
    "GET /challenge",
    {
      summary: "Read the key for Turnstile's widget",
      access: "none",
      reply: json(200, SiteKey, "Null when challenges are off"),
    },
    () => ({ site_key: challengeSiteKey() }),
  )
  .on(
    "POST /challenge",
    { summary: "Answer a challenge, after a vote was refused with challenge_required", body: Answer, reply: DONE },
    ({ c, caller, body }) => passChallenge(caller, answerOf(c, body.challenge)),
  );
