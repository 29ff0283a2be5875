import { z } from "zod";
import { Time } from "./fields.ts";

export const UserView = z
  .object({
    id: z.string(),
    name: z.string(),
    username: z.string(),
    karma: z.int(),
    post_karma: z.int(),
    comment_karma: z.int(),
    created_at: Time,
  })
  .meta({ id: "User" });

export const NewAccount = z
  .object({ account_id: z.string(), username: z.string(), token: z.string() })
  .meta({ id: "NewAccount" });

export const Token = z.object({ token: z.string() });

export type UserView = z.infer<typeof UserView>;
export type NewAccount = z.infer<typeof NewAccount>;
