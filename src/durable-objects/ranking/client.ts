import { nameKey } from "../../domain/community.ts";
import { env } from "../../env.ts";
import { type Client, clientOf } from "../shared/call.ts";
import { maintenanceOf } from "../shared/maintenance.ts";
import type { Ranking } from "./object.ts";
import type { RankingMaintenance } from "./maintenance.ts";

/** How many rankings one request or alarm calls at a time. */
export const RANKINGS_AT_ONCE = 32;

export function rankingObject(subreddit: string): Client<Ranking> {
  return clientOf<Ranking>("the subreddit's ranking", () => env.RANKING.getByName(nameKey(subreddit)));
}

export const rankingMaintenance = (subreddit: string): Client<RankingMaintenance> =>
  maintenanceOf("the subreddit's ranking", () => env.RANKING.getByName(nameKey(subreddit)));
