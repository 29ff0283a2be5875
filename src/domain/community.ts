import type { Usual } from "./integrity/climate.ts";

/** The site-wide ranking. No subreddit may take its name. */
export const ALL = "all";
export const MAX_SUBSCRIPTIONS = 500;

export interface Rule {
  title: string;
  text: string;
}

/** What D1 owns about a subreddit. Its ranking keeps a copy. */
export interface Charter {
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

export interface Community extends Charter {
  subscribers: number;
  regulars: number;
  usual: Usual;
  /** The latest `guard` of each post whose restrictions changed in the last two minutes. */
  guards: Record<number, number>;
  /** Changes up to this time may have been left out of `guards`, for want of room. */
  guardsSince: number;
}

/** Names are compared, and objects named, in this form. */
export const nameKey = (name: string): string => name.toLowerCase();
