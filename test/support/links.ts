import { unique } from "./api.ts";

export const newLink = (): string => `https://${unique("shop")}.example/buy`;

export const linkTo = (url: string): object => ({ kind: "link", url, body: null });

/** The `n`th way to post one link, as a spammer would vary it. */
export function disguised(link: string, n: number): object {
  const spellings = [
    link.replace("https://", "http://www."),
    link.replace("example", "EXAMPLE"),
    `${link}/#${n}`,
    `${link}?utm_campaign=${n}`,
    `${link}?x${n}=${n}`,
  ];
  const url = spellings[Math.floor(n / 5) % spellings.length];
  return n % 3 === 0 ? { kind: "text", body: `A [bargain](${url})` } : linkTo(url);
}

/** Twenty accounts found five subreddits and all join them. Gives a hundred posts of one link for them to send. */
export async function planFlood(api, spammers, link: string) {
  const names = Array.from({ length: 5 }, () => unique("deals"));
  for (const [i, name] of names.entries()) {
    await api.ok("POST", "/subreddits", spammers[i], { name, description: "" });
    for (const spammer of spammers) await api.ok("POST", `/subreddits/${name}/subscribe`, spammer);
  }
  const posts = Array.from({ length: 100 }, (_, n) => ({
    author: spammers[Math.floor(n / 5)],
    body: { subreddit_id: names[n % 5], title: `Offer ${n}`, ...disguised(link, n) },
  }));
  return { names, posts };
}
