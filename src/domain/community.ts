import type { TrafficBaseline } from "./integrity/traffic-baseline.ts";

/** The site-wide ranking. No subreddit may take its name. */
export const ALL = "all";
export const MAX_SUBSCRIPTIONS = 500;

export interface Rule {
  title: string;
  text: string;
}

/** What D1 owns about a subreddit. Its ranking keeps a copy. */
export interface SubredditSettings {
  name: string;
  description: string;
  rules: Rule[];
  posting: "members" | "anyone";
  packs: "report" | "enforce";
  /** Longest-serving first. */
  moderators: { id: number; username: string }[];
  /** Which D1 database holds its posts' rows. */
  database: number;
  createdAt: number;
  version: number;
}

export interface Community extends SubredditSettings {
  subscribers: number;
  regulars: number;
  /** It has not had regulars for long, so everyone's votes count. */
  isYoung: boolean;
  usual: TrafficBaseline;
  /** The latest moderation version of each post whose restrictions changed in the last two minutes. */
  moderationVersions: Record<number, number>;
  /** Changes up to this time may have been left out of `moderationVersions`, for want of room. */
  moderatedSince: number;
}

/** Names are compared, and objects named, in this form. */
export const nameKey = (name: string): string => name.toLowerCase();
