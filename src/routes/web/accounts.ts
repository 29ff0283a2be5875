import { Hono } from "hono";
import { z } from "zod";
import { nameKey } from "../../domain/community.ts";
import { unwrap, asRefused, noSuchItem, Refusal } from "../../domain/errors.ts";
import { challengePage, deleteAccountPage, logInPage, settingsPage, signUpPage } from "../../pages/forms/account.tsx";
import { signUp } from "../../services/accounts/create.ts";
import { deleteAccount, readMe } from "../../services/accounts/profiles.ts";
import { changePassword, logIn, logOut } from "../../services/accounts/sessions.ts";
import { challengeSiteKey, passChallenge } from "../../services/integrity/challenges.ts";
import { answerOf } from "../caller.ts";
import { AnyPassword, NewPassword, NewUsername } from "../inputs.ts";
import { BOTH, button, form, valid } from "./handlers.ts";
import { endSession, localPath, startSession } from "./session.ts";

/** The field that Turnstile's widget adds to a form. */
const ANSWER = "cf-turnstile-response";

// A phone's keyboard adds a space after a word that it completes.
const trimmed = z.string().trim();
const NewAccount = z.object({ username: trimmed.pipe(NewUsername), password: NewPassword });
const Credentials = z.object({ username: trimmed, password: AnyPassword });
const Passwords = z.object({ current_password: AnyPassword, new_password: NewPassword });

const signingUp = form({
  open: true,
  show: ({ c }, draft) => signUpPage(c.req.query("next"), challengeSiteKey(), draft),
  async submit({ c, caller }, fields) {
    const { username, password } = valid(NewAccount, fields);
    const answer = answerOf(c, fields[ANSWER]);
    startSession(c, (await signUp({ ...caller, token: null }, username, password, answer)).token);
    return localPath(c, c.req.query("next"));
  },
});

const loggingIn = form({
  open: true,
  show: ({ c }, draft) => logInPage(c.req.query("next"), draft),
  async submit({ c, caller }, fields) {
    const { username, password } = valid(Credentials, fields);
    startSession(c, await logIn({ ...caller, token: null }, username, password));
    return localPath(c, c.req.query("next"));
  },
});

const challenge = form({
  show: ({ c }, draft) => challengePage(c.req.query("next"), unwrap(challengeSiteKey() ?? noSuchItem("page")), draft),
  async submit({ c, caller }, fields) {
    await passChallenge(caller, answerOf(c, fields[ANSWER]));
    return localPath(c, c.req.query("next"));
  },
});

/** The cookie goes even if the shard is down: the next person at this browser must not find it logged in. */
const loggingOut = button(async ({ c, caller }) => {
  endSession(c);
  await logOut(caller).catch(asRefused);
  return { to: "/" };
});

const settings = form({
  show: ({ c }, draft) => settingsPage(c.req.query("saved") !== undefined, draft),
  async submit({ caller }, fields) {
    const { current_password, new_password } = valid(Passwords, fields);
    await changePassword(caller, current_password, new_password);
    return "/app/settings?saved";
  },
});

const leaving = form({
  show: ({ member }, draft) => deleteAccountPage(member, draft),
  async submit({ c, caller }, { username = "" }) {
    if (nameKey(username.trim()) !== nameKey((await readMe(caller)).username)) {
      throw new Refusal("invalid", "that is not your username", { field: "username" });
    }
    await deleteAccount(caller);
    endSession(c);
    return "/";
  },
});

export const accountRoutes = new Hono()
  .on(BOTH, "/signup", signingUp)
  .on(BOTH, "/login", loggingIn)
  .on(BOTH, "/challenge", challenge)
  .post("/logout", loggingOut)
  .on(BOTH, "/settings", settings)
  .on(BOTH, "/settings/delete", leaving);
