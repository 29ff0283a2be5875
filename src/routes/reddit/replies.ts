import type { Context, Handler } from "hono";
import { ERROR_STATUS, type ErrorCode, Refusal, type Refused } from "../../domain/errors.ts";
import { errorReply, refusalOf } from "../errors.ts";
import { sendPrivate, sendRead } from "../replies.ts";

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Without `raw_json=1`, Reddit escapes these three in every string. JSON's own syntax has none of them. */
export function send(c: Context, body: unknown): Response {
  const raw = JSON.stringify(body);
  const json = c.req.query("raw_json") === "1" ? raw : raw.replace(/[&<>]/g, (mark) => ESCAPES[mark] ?? mark);
  return c.req.method === "POST" ? sendPrivate(json) : sendRead(c, json);
}

/** Exactly these two keys: PRAW fails on any other shape. The status and headers are the API's own. */
export function sendError(error: unknown, c: Context): Response {
  const refused = refusalOf(error, c);
  const { status, headers } = errorReply(refused);
  return Response.json({ message: refused.message, error: status }, { status, headers });
}

/** A refusal that Reddit has a code of its own for. */
export class FormError extends Refusal {
  readonly code: string;

  constructor(code: string, message: string, field: string) {
    super("invalid", message, { field });
    this.code = code;
  }
}

const CODES: Partial<Record<ErrorCode, string>> = {
  no_such_subreddit: "SUBREDDIT_NOEXIST",
  not_a_member: "SUBREDDIT_NOTALLOWED",
  taken: "SUBREDDIT_EXISTS",
  locked: "THREAD_LOCKED",
  too_deep: "TOO_DEEP",
  rate_limited: "RATELIMIT",
};

function invalidCode({ field, message }: Refused): string {
  if (field === "name") return "BAD_SR_NAME";
  if (message.includes("at most")) return "TOO_LONG";
  if (field === "url") return "BAD_URL";
  return field === "title" || field === "text" ? "NO_TEXT" : "INVALID_OPTION";
}

function formCode(refused: Refused): string | undefined {
  if (refused.refused === "item_gone") return refused.field === "comment" ? "DELETED_COMMENT" : "DELETED_LINK";
  if (refused.refused === "forbidden" && refused.field === "token") return "USER_REQUIRED";
  return CODES[refused.refused] ?? (ERROR_STATUS[refused.refused] === 400 ? invalidCode(refused) : undefined);
}

/** PRAW reads at most three digits of the wait. */
function messageOf({ message, retryAfter = 0 }: Refused): string {
  return retryAfter > 120 ? message.replace(`${retryAfter} seconds`, `${Math.ceil(retryAfter / 60)} minutes`) : message;
}

/** A route whose faults in the form come back as status 200 with a list of errors. */
export function form(work: (c: Context) => Promise<object | void>): Handler {
  return async (c) => {
    try {
      return send(c, { json: { errors: [], data: await work(c) } });
    } catch (error) {
      const code = error instanceof FormError ? error.code : error instanceof Refusal && formCode(error.value);
      if (!code) throw error;
      const { value } = error as Refusal;
      return send(c, { json: { errors: [[code, messageOf(value), value.field ?? null]] } });
    }
  };
}

/** A route that answers with an empty object. */
export function action(work: (c: Context) => Promise<unknown>): Handler {
  return async (c) => {
    await work(c);
    return send(c, {});
  };
}
