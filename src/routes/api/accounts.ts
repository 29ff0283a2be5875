import { createRoute, z } from "@hono/zod-openapi";
import { signUp } from "../../services/accounts/create.ts";
import { deleteAccount, listSubscriptions, readMe } from "../../services/accounts/profiles.ts";
import { changePassword, logIn, logOut } from "../../services/accounts/sessions.ts";
import { answerOf, callerOf } from "../caller.ts";
import { DONE, ERRORS, json, jsonBody, router, SIGNED_IN } from "../contract.ts";
import { AnyPassword, NewPassword, PageQuery } from "../inputs.ts";
import { NewAccount, NextCursor, SubredditSummary, Token, User } from "../outputs.ts";
import { NewUsername } from "../sign-up.ts";

const tags = ["Accounts"];
const Challenge = z.string().nullish().describe('From Turnstile, with the action "signup", if the site asks for one');

const create = createRoute({
  method: "post",
  path: "/accounts",
  summary: "Sign up",
  tags,
  request: { body: jsonBody(z.object({ username: NewUsername, password: NewPassword, challenge: Challenge })) },
  responses: { 201: json(NewAccount, "The account, logged in"), ...ERRORS },
});

const startSession = createRoute({
  method: "post",
  path: "/sessions",
  summary: "Log in",
  tags,
  request: { body: jsonBody(z.object({ username: z.string().max(64), password: AnyPassword })) },
  responses: { 201: json(Token, "A bearer token"), ...ERRORS },
});

const endSession = createRoute({
  method: "delete",
  path: "/sessions/current",
  summary: "Log out",
  tags,
  ...SIGNED_IN,
  responses: DONE,
});

const me = createRoute({
  method: "get",
  path: "/me",
  summary: "Read your account",
  tags,
  ...SIGNED_IN,
  responses: { 200: json(User, "Your account"), ...ERRORS },
});

const setPassword = createRoute({
  method: "patch",
  path: "/me",
  summary: "Change your password",
  description: "Your other sessions end. A provisioned account that has no password yet leaves out `current_password`.",
  tags,
  ...SIGNED_IN,
  request: { body: jsonBody(z.object({ current_password: AnyPassword.nullish(), new_password: NewPassword })) },
  responses: me.responses,
});

const deleteMe = createRoute({
  method: "delete",
  path: "/me",
  summary: "Delete your account",
  description: "What you wrote loses its author, and your votes stand. The name is never given out again.",
  tags,
  ...SIGNED_IN,
  responses: DONE,
});

const Subscriptions = z.object({
  subscriptions: z.array(SubredditSummary.extend({ since: z.iso.datetime() })),
  next_cursor: NextCursor,
});

const subscriptions = createRoute({
  method: "get",
  path: "/me/subscriptions",
  summary: "List your subscriptions, by name",
  tags,
  ...SIGNED_IN,
  request: { query: PageQuery },
  responses: { 200: json(Subscriptions, "A page of subreddits"), ...ERRORS },
});

export const accountRoutes = router()
  .openapi(create, async (c) => {
    const { username, password, challenge } = c.req.valid("json");
    return c.json(await signUp(callerOf(c, null), username, password, answerOf(c, challenge)), 201);
  })
  .openapi(startSession, async (c) => {
    const { username, password } = c.req.valid("json");
    return c.json({ token: await logIn(callerOf(c, null), username, password) }, 201);
  })
  .openapi(endSession, async (c) => {
    await logOut(callerOf(c));
    return c.body(null, 204);
  })
  .openapi(me, async (c) => c.json(await readMe(callerOf(c)), 200))
  .openapi(setPassword, async (c) => {
    const { current_password, new_password } = c.req.valid("json");
    await changePassword(callerOf(c), current_password ?? undefined, new_password);
    return c.json(await readMe(callerOf(c)), 200);
  })
  .openapi(deleteMe, async (c) => {
    await deleteAccount(callerOf(c));
    return c.body(null, 204);
  })
  .openapi(subscriptions, async (c) => c.json(await listSubscriptions(callerOf(c), c.req.valid("query")), 200));
