import type { Context } from "hono";
import { z } from "zod";
import { unwrap, noSuchItem, Refusal, refuse } from "../../domain/errors.ts";
import { type ItemRef, kindOf, parseRef, THE_POST } from "../../domain/ids.ts";
import { type Caller, tokenOf } from "../../services/caller.ts";
import { resolvePosts } from "../../services/import/resolve.ts";
import type { PageSizes } from "../../services/paging.ts";
import { readForm } from "../body.ts";
import { callerOf } from "../caller.ts";
import { valid } from "../errors.ts";

/** What a client with no account is given. It is no secret: it grants only what anyone may read. */
export const READ_ONLY_TOKEN = "read-only";

export function readerOf(c: Context): Caller {
  const caller = callerOf(c);
  return caller.token === READ_ONLY_TOKEN ? { ...caller, token: null } : caller;
}

/** A read-only client gets no 401, which would only make it fetch the same token again. */
export function writerOf(c: Context): Caller {
  const caller = callerOf(c);
  if (tokenOf(caller) !== READ_ONLY_TOKEN) return caller;
  throw new Refusal("forbidden", "this client is read-only: give it a username and a password", { field: "token" });
}

/** Every other POST is a write, whose body is not read without a token. */
const OPEN_POSTS = ["/api/v1/access_token", "/api/morechildren"];
const forms = new WeakMap<Context, Promise<object>>();

async function formOf(c: Context): Promise<object> {
  const caller = OPEN_POSTS.includes(c.req.path) ? null : writerOf(c);
  if (!c.req.header("content-type")?.toLowerCase().includes("form")) return {};
  return unwrap((await readForm(c, caller)) ?? refuse("invalid", "the body must be form-encoded"));
}

/** The query and the form together, as clients use either. Unknown fields are ignored. */
export async function fieldsOf<Output>(c: Context, schema: z.ZodType<Output>): Promise<Output> {
  if (c.req.method === "POST" && !forms.has(c)) forms.set(c, formOf(c));
  return valid(schema, { ...c.req.query(), ...(await forms.get(c)) });
}

/** Never refused: clients send 1024, or the largest integer that they have. */
export function anyLimit({ usual, most }: PageSizes): z.ZodType<number> {
  return z
    .unknown()
    .optional()
    .transform((text) => (Number(text) >= 1 ? Math.min(Math.floor(Number(text)), most) : usual));
}

/** A field that clients leave out or send empty. */
export function blankable<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.infer<Schema> | undefined> {
  return z.preprocess((text) => text || undefined, schema.optional());
}

export const CommaList = z.string().transform((text) => text.split(",").flatMap((entry) => entry.trim() || []));

const FULLNAME = /^t([13])_([a-z\d]{1,32})$/;

export const isFullname = (text: string): boolean => FULLNAME.test(text);

/** The items that these fullnames could name. A post may go by the id that it had on Reddit. */
export async function refsNamed(c: Context, fullnames: string[]): Promise<(ItemRef | null)[]> {
  const parts = fullnames.map((fullname) => FULLNAME.exec(fullname) ?? []);
  const posts = await resolvePosts(
    readerOf(c),
    parts.flatMap(([, kind, id = ""]) => (kind === "3" ? id : [])),
  );
  return parts.map(([, kind, id = ""]) => {
    const post = kind === "3" && posts.shift();
    const ref = parseRef(id);
    return post ? { post, item: THE_POST } : kind === "1" && ref && kindOf(ref) === "comment" ? ref : null;
  });
}

export async function refNamed(c: Context, fullname: string): Promise<ItemRef> {
  return unwrap((await refsNamed(c, [fullname]))[0] ?? noSuchItem("post or comment"));
}

/** The item that the form's `id` names. */
export const targetOf = async (c: Context): Promise<ItemRef> =>
  refNamed(c, (await fieldsOf(c, z.object({ id: z.string() }))).id);

export const siteOf = (c: Context): string => new URL(c.req.url).origin;
