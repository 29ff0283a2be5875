import { nameKey } from "../../domain/community.ts";
import { env } from "../../env.ts";
import { type Client, clientOf } from "../shared/call.ts";
import { maintenanceOf } from "../shared/maintenance.ts";
import type { RankingMaintenanceMethods, RankingMethods } from "./messages.ts";

/** How many rankings one request or alarm calls at a time. */
export const RANKINGS_AT_ONCE = 32;

export const rankingObject = (subreddit: string): Client<RankingMethods> =>
  clientOf("the subreddit's ranking", () => env.RANKING.getByName(nameKey(subreddit)));

export const rankingMaintenance = (subreddit: string): Client<RankingMaintenanceMethods> =>
  maintenanceOf("the subreddit's ranking", () => env.RANKING.getByName(nameKey(subreddit)));
