import { type Context, Hono } from "hono";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import { Refusal } from "../../domain/errors.ts";
import { HOUR, SECOND } from "../../domain/time.ts";
import { env } from "../../env.ts";
import { operatorLogInPage, statusPage } from "../../pages/status.tsx";
import { keyedHash } from "../../platform/hashes.ts";
import { isOperator } from "../../services/caller.ts";
import { readStatus } from "../../services/operations/status.ts";
import { BOTH, button, form } from "./handlers.ts";
import { cookiePrefix } from "./session.ts";

const COOKIE = "upwell-status";

/** The cookie holds a signed time, never the token. It opens this page alone, and dies when the token is changed. */
const signingKey = (): string => keyedHash("status page", env.ADMIN_TOKEN ?? "").toString("base64url");

const hasStatusCookie = async (c: Context): Promise<boolean> =>
  Number(await getSignedCookie(c, signingKey(), COOKIE, cookiePrefix(c))) > Date.now();

const status = form({
  open: true,
  show: async ({ c }, draft) =>
    (await hasStatusCookie(c)) ? statusPage(await readStatus()) : operatorLogInPage(draft),
  async submit({ c, caller }, { token = "" }) {
    if (!isOperator({ ...caller, token: token.trim() })) {
      const message = env.ADMIN_TOKEN ? "that is not this site's admin token" : "this site has no ADMIN_TOKEN set";
      throw new Refusal("forbidden", message, { field: "token" });
    }
    const options = { prefix: cookiePrefix(c), httpOnly: true, sameSite: "Strict", maxAge: HOUR / SECOND } as const;
    await setSignedCookie(c, COOKIE, `${Date.now() + HOUR}`, signingKey(), options);
    return "/app/operator";
  },
});

export const operatorRoutes = new Hono().on(BOTH, "/operator", status).post(
  "/operator/leave",
  button(async ({ c }) => void deleteCookie(c, COOKIE, { prefix: cookiePrefix(c) })),
);
