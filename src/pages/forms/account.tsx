import type { JSX } from "hono/jsx/jsx-runtime";
import type { ChallengeAction } from "../../services/integrity/challenges.ts";
import type { Draft, Member, Page } from "../page.ts";
import { withQuery } from "../paths.ts";
import { Field, Form, Password, Saved, shortFormPage } from "./fields.tsx";

function Credentials({ draft, isNew }: { draft: Draft; isNew: boolean }): JSX.Element {
  return (
    <>
      <Field
        name="username"
        label="Username"
        draft={draft}
        hint={isNew ? "3 to 20 letters, digits, underscores or hyphens. Everyone will see it." : undefined}
        autocomplete="username"
        autofocus
        required
      />
      <Password
        name="password"
        label="Password"
        draft={draft}
        hint={isNew ? "At least 8 characters. There is no reset by email, so keep it safe." : undefined}
        autocomplete={isNew ? "new-password" : "current-password"}
        required
      />
    </>
  );
}

/** Turnstile's script adds its answer to the form. It is the only thing that a page ever loads from another site. */
function Widget({ siteKey, action }: { siteKey: string; action: ChallengeAction }): JSX.Element {
  return (
    <div class="cf-turnstile" data-sitekey={siteKey} data-action={action} data-size="flexible">
      <script defer src="https://challenges.cloudflare.com/turnstile/v0/api.js" />
      <noscript class="notice">The check for robots needs JavaScript.</noscript>
    </div>
  );
}

export function logInPage(next: string | undefined, draft: Draft): Page {
  return shortFormPage(
    "Log in",
    ["New here? ", <a href={withQuery("/app/signup", { next })}>Create an account</a>, "."],
    <Form action={withQuery("/app/login", { next })} draft={draft} submit="Log in">
      <Credentials draft={draft} isNew={false} />
    </Form>,
  );
}

export function signUpPage(next: string | undefined, siteKey: string | null, draft: Draft): Page {
  const page = shortFormPage(
    "Sign up",
    ["Already a member? ", <a href={withQuery("/app/login", { next })}>Log in instead</a>, "."],
    <Form action={withQuery("/app/signup", { next })} draft={draft} submit="Sign up">
      <Credentials draft={draft} isNew />
      {siteKey && <Widget siteKey={siteKey} action="signup" />}
    </Form>,
  );
  return { ...page, challenges: siteKey !== null };
}

export function challengePage(next: string | undefined, siteKey: string, draft: Draft): Page {
  const page = shortFormPage(
    "A quick check",
    "Your account is new and has been voting very fast. Pass this check to go on.",
    <Form action={withQuery("/app/challenge", { next })} draft={draft} submit="Continue">
      <Widget siteKey={siteKey} action="session" />
    </Form>,
  );
  return { ...page, challenges: true };
}

export function settingsPage(saved: boolean, draft: Draft): Page {
  return shortFormPage("Settings", null, [
    saved && <Saved>Your password is changed, and your other sessions have ended.</Saved>,
    <h2>Change your password</h2>,
    <Form action="/app/settings" draft={draft} submit="Change password">
      <Password name="current_password" label="Current password" draft={draft} autocomplete="current-password" />
      <Password name="new_password" label="New password" draft={draft} autocomplete="new-password" required />
    </Form>,
    <h2>Leave this site</h2>,
    <p>
      You can <a href="/app/settings/delete">delete your account</a>.
    </p>,
  ]);
}

export function deleteAccountPage(member: Member | null, draft: Draft): Page {
  return shortFormPage(
    "Delete your account",
    "What you wrote stays, without your name, and your votes stand. Nobody can take the name again. This cannot be undone.",
    <Form action="/app/settings/delete" draft={draft} submit="Delete my account" cancel="/app/settings" danger>
      <Field
        name="username"
        label="Type your username to confirm"
        placeholder={member?.username}
        draft={draft}
        autocomplete="off"
        required
      />
    </Form>,
  );
}
