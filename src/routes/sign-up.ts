import { Username } from "./inputs.ts";

/** Names that could pass for the site's staff, or for its own labels. */
const RESERVED =
  /^((admin|administrator|mod|moderator|operator)s?|automoderator|anonymous|deleted|removed|official|root|staff|support|system|upwell)$/i;

/** Only sign-up refuses them: an account that has one keeps it, and the operator can still provision one. */
export const NewUsername = Username.refine(
  (name) => !RESERVED.test(name.replace(/[-_]/g, "")),
  "must not be a name that is reserved for the site",
);
