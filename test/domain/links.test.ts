import { expect, test } from "vitest";
import { linksOf } from "../../src/domain/links.ts";

const ofUrl = (url: string): string[] => linksOf({ url, body: null });
const ofBody = (body: string): string[] => linksOf({ url: null, body });

test.each([
  "http://shop.example/buy/now",
  "HTTPS://WWW.Shop.EXAMPLE/buy/now",
  "https://www7.shop.example./buy/now/",
  "https://m.shop.example:8443/buy/now#part-2",
  "https://someone:secret@shop.example/buy/now",
  "https://shop.example//buy/./x/../%6eow//",
  "https://shop.example\\buy\\now",
  "https://shop.example/buy%2Fnow/index.html",
  "https://ｓｈｏｐ。example/buy/now",
  "https://shop.example/buy/now?utm_source=a&utm_id=4&fbclid=b&ref=c",
  "https://shop.example/buy/now?zq81=4&99",
])("%s is a spelling of one link", (url) => {
  expect(ofUrl(url)).toEqual(["shop.example/buy/now"]);
});

test("a parameter that is added beside the one that chooses the page changes nothing", () => {
  const spellings = ["v=a", "t=30&v=a", "id=7&V=%61&list=b", "v=a&v=b"];
  const links = spellings.flatMap((query) => ofUrl(`https://videos.example/watch?${query}`));
  expect(links).toEqual(spellings.map(() => "videos.example/watch?v=a"));
});

test("different pages of one site are different links", () => {
  const queries = ["v", "id", "p", "q", "title", "abstract_id"].flatMap((name) => [`/?${name}=a`, `/?${name}=A`]);
  const urls = ["/", "/a", "/A", "/a/b", "/é", "/%ff", ...queries].map((rest) => `https://site.example${rest}`);
  urls.push("https://blog.site.example/", "https://m.example/", "https://www.example/");
  expect(new Set(urls.flatMap(ofUrl)).size).toBe(urls.length);
});

test.each([
  "See https://shop.example/buy.",
  "<https://shop.example/buy>",
  "[here](https&#58;&#47;&#47;shop.example&#47;buy)",
  "[here]\n\n[here]: https:\\/\\/shop.example\\/buy",
  "![picture](https://shop.example/buy)",
  "| a |\n|-|\n| **[here](https://shop.example/buy)** |",
  "> 1. https://shop.example/buy and http://www.shop.example/buy/",
])("the link in %j is found", (body) => {
  expect(ofBody(body)).toEqual(["shop.example/buy"]);
});

test("what leads to no other web page is not a link", () => {
  expect(ofBody("main.py, a@b.example, [rules](/r/a), [top](#top), `http://localhost/`, [bad](http://[)")).toEqual([]);
});
