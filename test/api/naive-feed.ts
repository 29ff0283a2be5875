import { DAY, HOUR } from "../../src/domain/time.ts";
import { ago } from "../support/api.ts";
import { site } from "../support/site.ts";

// What the feeds should say, worked out by sorting everything, with its own copy of the formulas.

const SPANS = { hour: HOUR, day: DAY, week: 7 * DAY, month: 30 * DAY, year: 365 * DAY, all: Infinity };

const KEYS = {
  hot: ({ ups, downs, at }) =>
    Number(
      (
        Math.sign(ups - downs) * Math.log10(Math.max(Math.abs(ups - downs), 1)) +
        (at / 1000 - 1134028003) / 45000
      ).toFixed(7),
    ),
  new: ({ at }) => at,
  top: ({ ups, downs }) => ups - downs,
  controversial: ({ ups, downs }) => (ups && downs ? (ups + downs) ** (ups > downs ? downs / ups : ups / downs) : 0),
};

/** Every ordering that a subreddit has. */
export const ORDERINGS = [
  ["hot", "all"],
  ["new", "all"],
  ...["top", "controversial"].flatMap((sort) => Object.keys(SPANS).map((window) => [sort, window])),
];

const sorted = (posts, sort) => posts.toSorted((a, b) => KEYS[sort](b) - KEYS[sort](a) || b.id - a.id);

function balanced(posts) {
  const hottest = sorted(posts, "hot");
  const candidates = new Set(
    [...Map.groupBy(hottest, ({ name }) => name).values()].flatMap((own) => own.slice(0, 100)),
  );
  const isRecent = (post) => Date.now() - post.at <= SPANS.week && candidates.has(post);
  const taken = {};
  const rounds = hottest
    .filter(isRecent)
    .map((post) => ({ ...post, round: (taken[post.name] = (taken[post.name] ?? 0) + 1) }));
  return [...rounds.toSorted((a, b) => a.round - b.round), ...hottest.filter((post) => !isRecent(post))];
}

export function naiveFeed(posts, sort, window = "all") {
  const inWindow = posts.filter(({ at }) => Date.now() - at < SPANS[window]);
  return (sort === "balanced" ? balanced(posts) : sorted(inWindow, sort)).map(({ id }) => id);
}

/** The same by the site-wide score, as deep as r/all is read. */
export function naiveSiteFeed(posts, sort, window = "all") {
  const outside = posts.map((post) => ({ ...post, ups: post.ups * (post.siteShare ?? 1) }));
  return naiveFeed(outside, sort, window).slice(0, 1000);
}

/** A post of any age, with few enough scores and times that there are ties. */
export function randomPost(random, name) {
  const span = [HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY, 2000 * DAY][random(6)];
  return {
    name,
    age: ((random(12) + 0.5) * span) / 12,
    ups: [0, 1, 3, 40, 900][random(5)],
    downs: [0, 0, 3, 50][random(4)],
  };
}

/** Imports posts given as `{ name, age, ups, downs }`, and returns them with their ids and times. */
export async function plant(posts) {
  const planted = [];
  for (let from = 0; from < posts.length; from += 1000) {
    const part = posts.slice(from, from + 1000).map((post) => ({ age: 0, ups: 1, downs: 0, ...post }));
    const threads = part.map(({ name, age, ups, downs }) => ({ subreddit_id: name, created_at: ago(age), ups, downs }));
    const imported = await site.importThreads(null, threads);
    planted.push(...part.map((post, i) => ({ ...post, id: imported[i].post_id, at: Date.now() - post.age })));
  }
  return planted;
}
