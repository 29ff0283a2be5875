import { expect, test } from "vitest";
import { usage } from "../../src/platform/usage.ts";
import { crowdsOf } from "../support/crowds.ts";
import { env } from "../support/runtime.ts";
import { rowsIn, site, stopClock } from "../support/site.ts";

stopClock();
const { town } = crowdsOf(site);
const STANDINGS = ["regular", "visitor", "newcomer"];

/** A post that takes a shard's messages directly, each vote from a new account, network and device. */
async function busyPost() {
  const { name, post } = await town();
  const stub = env.POST.getByName(post);
  let account = 0;
  function message() {
    const at = Date.now() - 3_600_000 + 10 * ++account;
    const voter = {
      standing: STANDINGS[account % 3],
      at,
      week: account % 500,
      network: `n${account}`,
      device: `d${account}`,
    };
    const vote = { account, seq: 1, value: account % 7 === 0 ? -1 : 1, at, voided: false, voter };
    return { kind: "vote", post: Number(post), subreddit: name, item: 0, vote };
  }
  async function take(count) {
    const before = { ...usage };
    const { checks } = await stub.receive(Array.from({ length: count }, message), null);
    return { read: usage.rowsRead - before.rowsRead, written: usage.rowsWritten - before.rowsWritten, checks };
  }
  const bytes = async () => (await rowsIn(stub, "SELECT sum(length(value)) AS bytes FROM facts"))[0].bytes;
  return { post, take, bytes };
}

test("a vote on a post with 100,000 votes costs no more than on one with 100", async () => {
  const { post, take, bytes } = await busyPost();
  await take(100);
  const atHundred = await take(100);
  for (let votes = 200; votes < 100_000; votes += 4990) await take(4990);
  const atHundredThousand = await take(100);

  expect(atHundred.written).toBe(101);
  expect(atHundredThousand.written).toBe(atHundred.written);
  expect(atHundredThousand.read).toBeLessThanOrEqual(atHundred.read);
  expect(await bytes()).toBeLessThan(6000);

  const tally = await site.tally(post);
  expect(tally.ups + tally.downs).toBe(100_101);
  expect(await site.ok("POST", `/admin/items/${post}/recount`, site.admin)).toEqual(tally);
});
