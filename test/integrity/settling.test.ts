import { expect, test } from "vitest";
import { crowdsOf } from "../support/crowds.ts";
import { env, evictAllDurableObjects, runInDurableObject } from "../support/runtime.ts";
import { pass, runAlarms, site, stopClock } from "../support/site.ts";
import { holdQueue } from "./queue.ts";

stopClock();
const { visitors, voteAll, town } = crowdsOf(site);
const { sent, deliver, relay } = holdQueue();
const alarmOf = (post) => runInDurableObject(env.POST.getByName(post), (_, { storage }) => storage.getAlarm());

test.each(["post", "comment"])(
  "a rush of strangers on a %s waits a minute, with no queue and across a restart",
  async (kind) => {
    const { name, founder, members, post } = await town();
    const item = kind === "post" ? post : (await site.comment(founder, post)).comment_id;
    await voteAll([...members.slice(0, 20), ...(await visitors(18))], item);
    await relay();
    const karma = async () => (await site.ok("GET", "/me", founder)).karma;
    expect([await site.tally(item), await karma()]).toMatchObject([{ net: 39, effective: 31 }, 30]);

    await evictAllDurableObjects();
    await pass(60_000);
    await runAlarms(env.POST);
    await pass(2000);
    const [listed] =
      kind === "post"
        ? (await site.ok("GET", `/r/${name}`)).posts
        : (await site.ok("GET", `/posts/${post}/comments`)).comments;
    expect([listed.score, await alarmOf(post)]).toEqual([39, null]);
    await deliver(sent.filter(({ body }) => body.kind === "karma"));
    expect(await karma()).toBe(38);
  },
);

test("ordinary traffic sets no alarm and asks for no burst check", async () => {
  const { members, post } = await town();
  await voteAll([...members, ...(await visitors(10))], post);
  await relay();
  expect(await site.tally(post)).toMatchObject({ net: 35, effective: 35 });
  expect(await alarmOf(post)).toBeNull();
  expect(sent.flatMap(({ body }) => body.checks).map(({ kind }) => kind)).toEqual(["lockstep"]);
});
