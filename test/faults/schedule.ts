import { expect } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { ACTIONS, type Scene } from "./actions.ts";
import { draft, foundCommunity } from "./community.ts";
import { expectDatabase, expectLogs, expectServed } from "./copies.ts";
import type { Model } from "./model.ts";
import { pick, seeded } from "../../bench/random.ts";
import type { Rule } from "./rig/network.ts";
import type { Rig } from "./rig/start.ts";

const STEPS = 40;

/** Every hop can fail, lose its reply or kill its caller. A client's own request is never replayed behind its back. */
export function faultsAt(chance: number): Rule[] {
  const inBackground = "^(AccountShard|Post|Ranking|consumer|cron)";
  return [
    { hop: "> Disk", faults: ["fail"], chance: chance / 12 },
    { hop: "^Queue", faults: ["fail", "repeat", "crash-before"], chance: 2 * chance },
    // A paused read would hold up the requests that share it.
    {
      hop: " alarm > (?!Disk|Ranking:\\w+\\.(site|community)|D1.select)",
      faults: ["pause-before", "pause-after"],
      chance: chance / 2,
    },
    { hop: `${inBackground}.* > (?!Disk)|^worker > Ranking`, faults: ["delay", "repeat"], chance },
    {
      hop: "> (?!Disk)",
      faults: ["fail", "fail", "lose-reply", "lose-reply", "overload", "crash-before", "crash-after"],
      chance,
    },
  ];
}

/** Ends the faults, and lets the site catch up with no further traffic. */
export async function recover(rig: Rig): Promise<void> {
  await rig.inject([]);
  await rig.release();
  // Long enough for cron to take a queue message as lost.
  await rig.advance(4 * MINUTE);
  await rig.cron();
  await rig.advance(90 * SECOND);
}

export async function expectEveryCopy({ rig, site }, model: Model): Promise<void> {
  await expectServed(site, model);
  // D1's totals are written hourly.
  await rig.advance(HOUR + MINUTE);
  await expectDatabase((query, ...bindings) => rig.sql("D1", query, ...bindings), model);
  await expectLogs(rig, model);
}

/** Time passing, calls arriving late, and evictions. */
export async function disturb(rig: Rig, random: () => number): Promise<void> {
  const roll = random();
  if (roll < 0.3) await rig.advance(pick(random, [300, 300, 1000, 6000]));
  else if (roll < 0.38) await rig.release();
  else if (roll < 0.43) await rig.crash(0.4);
  else if (roll < 0.44) await rig.cron();
}

/** A new community with one post, and then the faults begin. */
export async function openScene({ rig, site }, seed: number): Promise<Scene> {
  const random = seeded(seed);
  await rig.inject([]);
  await rig.retire();
  await rig.seed(seed);
  const startedAt = await rig.advance(SECOND);
  const { model, founder, members } = await foundCommunity(site, startedAt);
  const guest = await site.account();
  await draft(site, model, members[0], model.subreddits[0].name)();
  // Until the members have been counted and the caches have expired, the subreddits pass for young.
  await rig.advance(10 * SECOND);

  const faults = faultsAt(pick(random, [0.03, 0.1, 0.25]));
  const calmly = async (read) => {
    await rig.inject([]);
    return read().finally(() => rig.inject(faults));
  };
  await rig.inject(faults);
  return { site, model, random, startedAt, founder, guest, calmly, unanswered: [] };
}

/** One seeded run of people's actions under faults, after which every copy must equal the model. */
export async function runSchedule({ rig, site }, seed: number): Promise<void> {
  const scene = await openScene({ rig, site }, seed);
  const { model, random, guest } = scene;
  for (let step = 0; step < STEPS; step++) {
    await pick(random, ACTIONS)(scene);
    await disturb(rig, random);
  }

  await recover(rig);
  if (scene.unanswered.length > 0) {
    for (const send of scene.unanswered) expect([201, 404]).toContain((await send()).status);
    await recover(rig);
  }
  await expectEveryCopy({ rig, site }, model);
  const { name, banned } = model.subreddits[0];
  if (!model.subreddits[0].members.has(guest) || banned.has(guest)) {
    const refusal = await draft(site, model, guest, name)();
    expect(refusal.json.error.code).toBe(banned.has(guest) ? "banned" : "not_a_member");
  }
}
