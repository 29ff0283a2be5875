import { nameKey } from "../../domain/community.ts";
import { env } from "../../env.ts";
import { homeRegion } from "../../platform/settings.ts";
import { type Client, clientOf } from "../shared/call.ts";
import { maintenanceOf } from "../shared/maintenance.ts";
import type { RankingMaintenanceMethods, RankingMethods } from "./messages.ts";

/** How many rankings one request or alarm calls at a time. */
export const RANKINGS_AT_ONCE = 32;

const stubOf = (subreddit: string): DurableObjectStub =>
  env.RANKING.getByName(nameKey(subreddit), { locationHint: homeRegion() });

export const rankingObject = (subreddit: string): Client<RankingMethods> =>
  clientOf("the subreddit's ranking", () => stubOf(subreddit));

export const rankingMaintenance = (subreddit: string): Client<RankingMaintenanceMethods> =>
  maintenanceOf("the subreddit's ranking", () => stubOf(subreddit));
