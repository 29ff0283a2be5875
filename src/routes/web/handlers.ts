import type { Context } from "hono";
import type { z } from "zod";
import { unwrap, ERROR_STATUS, Refusal, refuse, type Refused, unavailable } from "../../domain/errors.ts";
import { BLANK, type Draft, type Member, type Page } from "../../pages/page.ts";
import { logInPath, withQuery } from "../../pages/paths.ts";
import { problemPage } from "../../pages/problem.tsx";
import { sentence } from "../../pages/words.ts";
import { type Caller, viewerOf } from "../../services/caller.ts";
import { readForm } from "../body.ts";
import { refusalOf } from "../errors.ts";
import { PRIVATE, seeOther, sendAgain, sendHtml } from "./replies.ts";
import { cameFrom, endSession, visitorOf } from "./session.ts";

// The three kinds of handler that the web client is made of: a page, a form and a button.

type Handler = (c: Context) => Promise<Response>;

export interface Visit {
  c: Context;
  caller: Caller;
}

/** The methods of a form. */
export const BOTH = ["GET", "POST"];

const LOG_IN_FIRST = refuse("unauthenticated", "you are not logged in");

/** Some of the API's messages speak of bearer tokens and JSON fields. */
function refusalFor(error: unknown, c: Context): Refused {
  const refused = refusalOf(error, c);
  if (refused.refused === "unauthenticated") return LOG_IN_FIRST;
  return { ...refused, message: refused.message.replace(/^current_password/, "the current password") };
}

/** The form's name for a field, where the code's would not be understood. */
const FIELD_NAMES: Record<string, string> = { body: "text", url: "address", t: "period" };

/** Checks a query or a form against the same schemas that the API uses. */
export function valid<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path = [], message = "" } = result.error.issues[0] ?? {};
  const words = path.map((part) => (typeof part === "number" ? part + 1 : String(part))).join(" ");
  const name = FIELD_NAMES[words] ?? words.replace("_", " ").replace(/^rules (\d+) (\w+)/, "$2 of rule $1");
  const fault = message.startsWith("must") ? message : "is not one that this site knows";
  throw new Refusal("invalid", `the ${name} ${fault}`, { field: path.join(".") });
}

const memberOf = (caller: Caller): Promise<Member | null> => viewerOf(caller).catch(() => null);

/** The error handler of every page. Whoever must log in first is brought back afterwards. */
export async function sendProblem(error: unknown, c: Context, unsent?: string): Promise<Response> {
  const refused = refusalFor(error, c);
  if (refused === LOG_IN_FIRST && !unsent) {
    const { pathname, search } = new URL(c.req.url);
    return seeOther(c, logInPath(c.req.method === "POST" ? cameFrom(c) : pathname + search));
  }
  return sendHtml(c, problemPage(refused, unsent), await memberOf(visitorOf(c)), refused);
}

/** A page anyone may ask for. It names its `member` if a service already found out, which saves a call. */
export function page(show: (visit: Visit) => Promise<(Page & { member?: Member | null }) | Response>): Handler {
  const send = async (c: Context, caller: Caller): Promise<Response> => {
    const shown = await show({ c, caller });
    if (shown instanceof Response) return shown;
    return sendHtml(c, shown, shown.member === undefined ? await viewerOf(caller) : shown.member);
  };
  return async (c) => {
    const caller = visitorOf(c);
    try {
      return sendAgain(c) ?? (await send(c, caller));
    } catch (error) {
      if (caller.token === null || !(error instanceof Refusal) || error.value.refused !== "unauthenticated")
        throw error;
      // The session was ended elsewhere.
      endSession(c);
      return send(c, { ...caller, token: null });
    }
  };
}

/** Browsers send each line break as CRLF. */
async function fieldsOf(c: Context, caller: Caller | null): Promise<Draft["fields"]> {
  const form = unwrap((await readForm(c, caller)) ?? refuse("invalid", "the request does not hold a form"));
  return Object.fromEntries(Object.entries(form).map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]));
}

interface FormSpec {
  /** It can be seen without logging in. */
  open?: boolean;
  show: (visit: Visit & { member: Member | null }, draft: Draft) => Page | Promise<Page>;
  /** Returns where to go next. */
  submit: (visit: Visit, fields: Draft["fields"]) => Promise<string>;
}

/** GET shows the form and POST submits it. A refused form comes back with what was typed. */
export function form({ open, show, submit }: FormSpec): Handler {
  const blank = page(async ({ c, caller }) => {
    const member = await viewerOf(caller);
    if (!member && !open) throw caller.token ? unavailable("your account") : new Refusal("unauthenticated", "");
    return { ...(await show({ c, caller, member }, BLANK)), member };
  });
  return async (c) => {
    if (c.req.method !== "POST") return blank(c);
    const caller = visitorOf(c);
    // A small form is read even when the session has ended, so that its text can be given back.
    const fields = await fieldsOf(c, open ? null : caller);
    try {
      return seeOther(c, await submit({ c, caller }, fields));
    } catch (error) {
      const [refused, member] = [refusalFor(error, c), await memberOf(caller)];
      const visit = { c, caller: member ? caller : { ...caller, token: null }, member };
      try {
        return sendHtml(c, await show(visit, { fields, refused }), member, refused);
      } catch {
        const unsent = Object.entries(fields).filter(([name]) => /^(title|body|url|description|rules\..*)$/.test(name));
        return sendProblem(error, c, unsent.flatMap(([, text]) => text || []).join("\n\n"));
      }
    }
  };
}

/** One click. It answers the script in JSON, and sends a browser without script back to where it was. */
export function button(act: (visit: Visit, fields: Draft["fields"]) => Promise<Outcome | void>): Handler {
  return async (c) => {
    const toScript = c.req.header("accept") === "application/json";
    try {
      const { to = cameFrom(c), ...answer } = (await act({ c, caller: visitorOf(c) }, await fieldsOf(c, null))) ?? {};
      return toScript ? c.json(answer, 200, PRIVATE) : seeOther(c, to);
    } catch (error) {
      const refused = refusalFor(error, c);
      const to = detourFor(refused, cameFrom(c));
      if (toScript) return c.json({ message: sentence(refused.message), to }, ERROR_STATUS[refused.refused], PRIVATE);
      return to ? seeOther(c, to) : sendProblem(error, c);
    }
  };
}

interface Outcome {
  to?: string;
  score?: number;
}

/** The page that can lift a refusal, if there is one. */
function detourFor({ refused }: Refused, next: string): string | undefined {
  if (refused === "unauthenticated") return logInPath(next);
  return refused === "challenge_required" ? withQuery("/app/challenge", { next }) : undefined;
}
