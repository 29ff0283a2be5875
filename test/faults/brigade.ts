import { expect } from "vitest";
import { pick } from "../../bench/random.ts";
import { MINUTE } from "../../src/domain/time.ts";
import { insist, outcomeOf, type Scene, valueAfter, vote } from "./actions.ts";
import { castVote, draft } from "./community.ts";
import { type Item, type Person, tallyOf } from "./model.ts";
import { disturb, expectEveryCopy, openScene, recover } from "./schedule.ts";

const THROWAWAYS = 24;
const STATES = { confirm: "confirmed", dismiss: "dismissed", reopen: "open" };

export async function burstsOn(site, { id }: Item) {
  const { cases } = await site.ok("GET", `/admin/cases?item_id=${id}`, site.admin);
  return cases.filter(({ kind }) => kind === "burst");
}

export async function retryDeadLetters({ rig, site }): Promise<void> {
  for (const { dead_letter_id } of (await site.ok("GET", "/admin/dead-letters", site.admin)).dead_letters) {
    await site.ok("POST", `/admin/dead-letters/${dead_letter_id}/retry`, site.admin);
  }
  await rig.advance(MINUTE);
}

/** Returns the case's state afterwards. */
async function judge(scene: Scene, item: Item, id: string, state: string, verdict: string): Promise<string> {
  const reply = await scene.site.call("POST", `/api/v1/cases/${id}/${verdict}`, scene.founder);
  const ask = async () => (await burstsOn(scene.site, item))[0].state;
  return valueAfter(scene, outcomeOf(reply), state, STATES[verdict], ask);
}

/** One seeded run in which a brigade's case must open through the faults, and every copy must follow its verdicts. */
export async function runBrigade({ rig, site }, seed: number): Promise<void> {
  const scene = await openScene({ rig, site }, seed);
  const { model, random, calmly } = scene;
  const [post] = model.posts;
  if (random() < 0.5) await calmly(draft(site, model, model.people[1], post.subreddit, post));
  const item = model.items.at(-1);

  const throwaways: Person[] = await calmly(() => site.accounts(THROWAWAYS));
  for (const throwaway of throwaways) {
    throwaway.untrusted = true;
    await insist(scene, () => castVote(site, throwaway, item, 1));
    await disturb(rig, random);
  }
  await rig.advance(MINUTE);
  const { case_id: id } = await calmly(async () => {
    await recover(rig);
    await retryDeadLetters({ rig, site });
    const cases = await burstsOn(site, item);
    expect(cases).toMatchObject([{ state: "open", votes: THROWAWAYS }]);
    expect(await site.tally(item.id)).toMatchObject({ ...tallyOf(item), effective: 2 });
    return cases[0];
  });

  // An open case's score carries noise, so the run ends on a verdict.
  let state = "open";
  for (let step = 0; step < 12 || state === "open"; step++) {
    if (random() < 0.5) state = await judge(scene, item, id, state, pick(random, Object.keys(STATES)));
    else await vote(scene);
    await disturb(rig, random);
  }
  await recover(rig);
  for (const throwaway of throwaways) throwaway.voided = state === "confirmed";
  await expectEveryCopy({ rig, site }, model);
  const indexed = await rig.sql("D1", "SELECT state FROM cases WHERE post = ? AND kind = 'burst'", Number(post.id));
  expect(indexed, "D1's index of cases").toEqual([{ state }]);
}
