import type { Dice } from "./dice.ts";
import type { Person } from "./people.ts";
import type { PostPlan, Tap } from "./site.ts";

export const TOWN = "town";

/**
 * Fitted to the densest real log that was measured: see docs/integrity-results.md. The spreads
 * are log-normal ones, and `votes` is the median member's.
 */
export const TOWN_SHAPE = { members: 200, posts: 50, votes: 22, voterSpread: 0.45, postSpread: 1, ups: 0.58 };

/** A member agrees with a post of their own camp this much more often than the mean, and with others that much less. */
const LOYALTY = 0.25;

/** A small community in two camps, whose keenest members write the most, and where everyone votes on about half of it. */
export function townVotes(dice: Dice, members: Person[], from: number, until: number, span: number): Tap[] {
  const people = members.map((who) => ({
    who,
    camp: dice.chance(0.5),
    votes: TOWN_SHAPE.votes * dice.skewed(TOWN_SHAPE.voterSpread),
  }));
  const writers = dice.draw(people, TOWN_SHAPE.posts / 5, ({ votes }) => votes);
  const posts = Array.from({ length: TOWN_SHAPE.posts }, (_, i) => {
    const { who: author, camp } = dice.draw(writers, 1, (writer) => 1 / (1 + writers.indexOf(writer)))[0]!;
    const post: PostPlan = { id: `${TOWN}${i}`, subreddit: TOWN, at: dice.between(from, until - span), author };
    return { post, camp, appeal: dice.skewed(TOWN_SHAPE.postSpread) };
  });
  const votes = people.flatMap((voter) =>
    dice
      .draw(posts, Math.round(voter.votes), ({ appeal }) => appeal)
      .filter(({ post }) => post.author !== voter.who)
      .map(({ post, camp }): Tap => {
        const agrees = dice.chance(TOWN_SHAPE.ups + (camp === voter.camp ? LOYALTY : -LOYALTY));
        return { at: dice.between(post.at + 1, post.at + span), who: voter.who, post, value: agrees ? 1 : -1 };
      }),
  );
  return [...posts.map(({ post }): Tap => ({ at: post.at, who: post.author, post, value: 1 })), ...votes];
}
