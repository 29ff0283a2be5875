import { z } from "zod";
import { CASE_STATES } from "../domain/integrity/cases.ts";
import { plainText } from "../domain/markdown.ts";
import { FEED_SORTS, WINDOWS } from "../domain/ranking.ts";
import { fitsIn, isVisible, isWebUrl, SUBREDDIT_NAME, TEXT_LIMITS, USERNAME } from "../domain/text.ts";
import { MINUTE } from "../domain/time.ts";
import { FRONT_SORTS } from "../services/feeds/pages.ts";
import type { Idempotency } from "../services/items/create.ts";
import { LIST_SIZES, type PageSizes } from "../services/paging.ts";

// What users may send, for every family of routes.

/** Up to `limit` code points. */
export function bounded(limit: number): z.ZodString {
  return z
    .string()
    .refine((text) => fitsIn(text, limit), { error: `must be at most ${limit} characters`, abort: true })
    .meta({ maxLength: limit });
}

function storable(limit: number): z.ZodString {
  return bounded(limit).refine((text) => text.isWellFormed(), "must not hold half of a surrogate pair");
}

const NOTHING_VISIBLE = "must have something visible in it";

/** A letter or digit with nothing before it that could hide it: an entity, a link, a fence, a table or deep nesting. */
const PLAIN_START = /^[^&[`~|\p{L}\p{N}]{0,20}([\p{L}\p{N}])/u;

/** Nearly all text is settled by its start, without being parsed. */
const rendersVisibly = (markdown: string): boolean =>
  isVisible(PLAIN_START.exec(markdown)?.[1] ?? "") || isVisible(plainText(markdown));

/** A title is not Markdown, but Reddit's clients decode its entities. */
const titleText = (limit: number): z.ZodString =>
  storable(limit).refine((text) => isVisible(text.replace(/&#?\w+;/g, (entity) => plainText(entity))), NOTHING_VISIBLE);
const optionalText = (limit: number): z.ZodString =>
  storable(limit).refine((text) => text === "" || rendersVisibly(text), NOTHING_VISIBLE);
export const webUrl = (limit: number): z.ZodString => storable(limit).refine(isWebUrl, "must be an http or https URL");

export const Title = titleText(TEXT_LIMITS.title);
export const PostBody = optionalText(TEXT_LIMITS.body);
export const CommentBody = storable(TEXT_LIMITS.comment).refine(rendersVisibly, NOTHING_VISIBLE);
export const Link = webUrl(TEXT_LIMITS.url);
export const Description = optionalText(2000);
const RuleText = optionalText(500)
  .nullish()
  .transform((text) => text ?? "");
export const Rules = z.array(z.object({ title: titleText(100), text: RuleText })).max(15);
export const Username = z.string().regex(USERNAME, "must be 3 to 20 letters, digits, underscores or hyphens");
export const SubredditName = z.string().regex(SUBREDDIT_NAME, "must be 2 to 21 letters, digits or underscores");
export const AnyPassword = bounded(256);
export const NewPassword = AnyPassword.min(8, "must be at least 8 characters");
export const Id = z.string().max(64);

/** An empty cursor is no cursor. */
export const Cursor = z
  .string()
  .max(1200)
  .optional()
  .transform((cursor) => cursor || undefined);

export function limitOf({ usual, most }: PageSizes): z.ZodType<number, string | undefined> {
  return z
    .string()
    .regex(/^-?\d+$/, "must be a whole number")
    .optional()
    .transform((text) => (text === undefined ? usual : Math.min(Math.max(Number(text), 1), most)))
    .meta({ type: "integer", default: usual, description: `Clamped to between 1 and ${most}` });
}

export const PageQuery = z.object({ limit: limitOf(LIST_SIZES), cursor: Cursor });

export const FeedQuery = PageQuery.extend({
  sort: z.enum(FEED_SORTS).optional().describe("hot by default"),
  t: z.enum(WINDOWS).optional().describe("The window of top and controversial; day by default"),
});

export const FrontQuery = FeedQuery.extend({ sort: z.enum(FRONT_SORTS).optional().describe("hot by default") });
export const CaseQuery = PageQuery.extend({ state: z.enum(CASE_STATES).optional() });

export const IdempotencyHeader = z.object({
  "idempotency-key": z.string().min(1).max(255).optional().describe("A repeat within a day returns the first result"),
});

export function idempotencyOf({ "idempotency-key": key }: z.infer<typeof IdempotencyHeader>): Idempotency | null {
  return key === undefined ? null : { key };
}

/** Names that could pass for the site's staff, or for its own labels. */
const RESERVED =
  /^((admin|administrator|mod|moderator|operator)s?|automoderator|anonymous|deleted|removed|official|root|staff|support|system|upwell)$/i;

/** Only sign-up refuses them: an account that has one keeps it, and the operator can still provision one. */
export const NewUsername = Username.refine(
  (name) => !RESERVED.test(name.replace(/[-_]/g, "")),
  "must not be a name that is reserved for the site",
);

/** Allows for a client whose clock is a little ahead. */
const SKEW = 5 * MINUTE;

/** An ISO 8601 time with any offset, as Unix milliseconds. */
export const PastTime = z.iso
  .datetime({ offset: true, error: "must be an ISO 8601 time with an offset, such as 2020-01-31T12:00:00Z" })
  .transform((text) => Date.parse(text))
  .refine((time) => time >= Date.UTC(1990, 0), "must not be before 1990")
  .refine((time) => time <= Date.now() + SKEW, "must not be in the future");
