import { unwrap, BAD_TOKEN, type Refused } from "../../domain/errors.ts";
import { accountOfToken, shardOf } from "../../domain/ids.ts";
import { env } from "../../env.ts";
import { withTimeout } from "../../platform/concurrency.ts";
import { homeRegion, REGIONS, SHARDS_PER_REGION } from "../../platform/settings.ts";
import { SharedCalls } from "../../platform/shared-calls.ts";
import { type Client, clientOf } from "../shared/call.ts";
import { maintenanceOf } from "../shared/maintenance.ts";
import type * as Shard from "./messages.ts";
import { SHARD_SCHEMA } from "./schema.ts";

/** How many shards one request or alarm calls at a time. */
export const SHARDS_AT_ONCE = 16;

/** A read goes on without its viewer rather than wait longer. */
const VIEWER_TIMEOUT_MS = 3000;

type ShardClient = Client<Shard.ShardMethods>;

const stubOf = (shard: number): unknown =>
  env.ACCOUNT_SHARD.getByName(`${shard}`, {
    locationHint: REGIONS[Math.floor(shard / SHARDS_PER_REGION)] ?? homeRegion(),
  });

export function shardObject(shard: number): ShardClient {
  return clientOf<Shard.ShardMethods>("the account store", () => stubOf(shard), ["submit", "createAccounts"]);
}

export const shardOfAccount = (id: number): ShardClient => shardObject(shardOf(id));

function shardNamedBy(token: string): number {
  const shard = shardOf(accountOfToken(token) ?? -1);
  return unwrap(shard >= 0 && shard < REGIONS.length * SHARDS_PER_REGION ? shard : BAD_TOKEN);
}

export const shardOfToken = (token: string): ShardClient => shardObject(shardNamedBy(token));

/** A call for one request, which concurrent requests to the same shard share. */
function shared<Request extends { token: string }, Reply>(
  kind: "read" | "write",
  send: (shard: ShardClient, requests: Request[]) => Promise<(Reply | Refused)[]>,
): (request: Request) => Promise<Reply | Refused> {
  const perShard: SharedCalls<Request, Reply | Refused>[] = [];
  return (request) => {
    const shard = shardNamedBy(request.token);
    return (perShard[shard] ??= new SharedCalls("the account store", kind === "write", (requests) =>
      send(shardObject(shard), requests),
    )).call(request);
  };
}

export const requestViewer = shared<Shard.ViewerRequest, Shard.Viewer>("read", (shard, requests) =>
  withTimeout(shard.getViewers(requests), "the account store", VIEWER_TIMEOUT_MS),
);
export const sendVote = shared<Shard.VoteRequest, Shard.VoteResult>("write", (shard, requests) => shard.cast(requests));

const submitter = (): ((submission: Shard.Submission) => Promise<Shard.Submitted | Refused>) =>
  shared<Shard.Submission, Shard.Submitted>("write", (shard, submissions) => shard.submit(submissions));
const [sendPlain, sendLinked] = [submitter(), submitter()];

/** Posts with links wait for D1, so they share no call with what does not. */
export const sendSubmission = (submission: Shard.Submission): Promise<Shard.Submitted | Refused> =>
  (submission.links.length > 0 ? sendLinked : sendPlain)(submission);

export const shardMaintenance = (shard: number): Client<Shard.ShardMaintenanceMethods> =>
  maintenanceOf("the account store", () => stubOf(shard));

export const SHARD_SCHEMA_VERSION = SHARD_SCHEMA.length;
