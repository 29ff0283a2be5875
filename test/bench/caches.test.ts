import { expect, onTestFinished, test, vi } from "vitest";
import { DataCentreCaches } from "../../bench/edge/runtime/caches.ts";

test("a cached page stays in its data centre, and expires by the site's clock", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const [here, there, url] = [new DataCentreCaches(), new DataCentreCaches(), "https://site.invalid/page"];
  const read = async (caches) => (await (await caches.open("pages")).match(url))?.text();
  await (await here.open("pages")).put(url, new Response("page", { headers: { "cache-control": "max-age=2" } }));
  expect([await read(here), await read(here), await read(there)]).toEqual(["page", "page", undefined]);
  vi.setSystemTime(Date.now() + 2000);
  expect(await read(here)).toBeUndefined();
});
