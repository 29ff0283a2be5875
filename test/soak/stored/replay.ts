// What the recorder and the tests both do to a stored site, so that their replies can be compared.
import { MINUTE, SECOND } from "../../../src/domain/time.ts";
import { outcome } from "../../support/api.ts";

/** An address may sign up once a day, so a stored throttle still holds when it is asked about. */
export const VARS = { ACCOUNT_SHARDS: "2", LIMIT_ADDRESS_SIGNUPS: "1, 1/day" };

export interface Probe {
  method: string;
  path: string;
  token?: string;
  ip?: string;
  body?: object;
  headers?: Record<string, string>;
  /** Keys of the reply, at any depth, to leave out or to keep alone. */
  omit?: string[];
  only?: string[];
  /** A backup holds no ranking. */
  notInBackup?: boolean;
}

/** Lets the site do all that it had left to do. Returns the dead letters, which it has then tried again. */
export async function finishWork({ rig, site }) {
  // Long enough for cron to take a queue message as lost.
  await rig.advance(4 * MINUTE);
  await rig.cron();
  await rig.advance(MINUTE);
  const { dead_letters } = await site.ok("GET", "/admin/dead-letters", site.admin);
  for (const { dead_letter_id } of dead_letters)
    await site.ok("POST", `/admin/dead-letters/${dead_letter_id}/retry`, site.admin);
  await rig.advance(MINUTE);
  return dead_letters
    .map(({ died_at, checks }) => ({ died_at, checks }))
    .toSorted((a, b) => a.died_at.localeCompare(b.died_at));
}

const isShown = ({ state, replies }) => state === "live" || !replies || replies.some(isShown);

/** A reply without what is free to change: cursors, when a rebuild ends, and dead comments that have no live reply. */
function lasting(json, { omit = [], only }: Probe) {
  return JSON.parse(JSON.stringify(json ?? {}), function (key, value) {
    if (key === "" || Array.isArray(this)) return value;
    if (omit.includes(key) || (only && !only.includes(key))) return undefined;
    if (["next_cursor", "more_replies_token", "finished_at"].includes(key)) return value && "something";
    return key === "comments" || key === "replies" ? value.filter(isShown) : value;
  });
}

export async function send({ rig, site }, probe: Probe) {
  const reply = await site.call(probe.method, probe.path, probe, probe.body, probe.headers);
  if (probe.method !== "GET") await rig.advance(10 * SECOND);
  return { outcome: outcome(reply), json: reply.status < 400 ? lasting(reply.json, probe) : {} };
}
