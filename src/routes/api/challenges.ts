import { z } from "@hono/zod-openapi";
import { challengeSiteKey, passChallenge } from "../../services/integrity/challenges.ts";
import { answerOf } from "../caller.ts";
import { DONE, json, Router } from "../router.ts";

const SiteKey = z.object({ site_key: z.string().nullable() });
const Answer = z.object({ challenge: z.string().describe('From the widget, with the action "session"') });

export const challengeRoutes = new Router("Accounts", "account")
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
