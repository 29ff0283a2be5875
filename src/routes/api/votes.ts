import { z } from "zod";
import { ERROR_STATUS, isRefused } from "../../domain/errors.ts";
import { Direction } from "../../domain/views/fields.ts";
import { refOf } from "../../services/items/refs.ts";
import { castVote, castVotes } from "../../services/votes/cast.ts";
import { ErrorBody, errorBody } from "../errors.ts";
import { Id } from "../inputs.ts";
import { json, Router } from "../router.ts";

const Vote = z.object({ item_id: Id, item_type: z.enum(["post", "comment"]), value: Direction }).meta({ id: "Vote" });
const Cast = z.object({ item_id: z.string(), your_vote: Direction });

const Outcome = z.union([
  Cast.extend({ status: z.int() }),
  z.object({ item_id: z.string(), status: z.int(), error: ErrorBody, retry_after: z.int().optional() }),
]);

function outcomeOf({ item_id, value }: z.infer<typeof Vote>, outcome: unknown): z.infer<typeof Outcome> {
  if (!isRefused(outcome)) return { item_id, status: 202, your_vote: value };
  return { item_id, status: ERROR_STATUS[outcome.refused], error: errorBody(outcome), retry_after: outcome.retryAfter };
}

export const voteRoutes = new Router("Votes", "account")
  .on(
    "POST /vote",
    {
      summary: "Cast, change or remove a vote",
      body: Vote,
      reply: json(202, Cast, "The vote is stored. Others see it within five seconds."),
    },
    async ({ caller, body: { item_id, item_type, value } }) => {
      await castVote(caller, refOf(item_id, item_type), value);
      return { item_id, your_vote: value };
    },
  )
  .on(
    "POST /votes",
    {
      summary: "Cast up to 100 votes, in order",
      body: z.object({ votes: z.array(Vote).max(100) }),
      reply: json(
        202,
        z.object({ results: z.array(Outcome) }),
        "One outcome per vote, with the status it would have had alone",
      ),
    },
    async ({ caller, body: { votes } }) => {
      const outcomes = await castVotes(caller, votes);
      return { results: votes.map((vote, i) => outcomeOf(vote, outcomes[i])) };
    },
  );
