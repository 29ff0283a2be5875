import type { Child } from "hono/jsx";
import type { Page } from "../page.ts";
import { Banner, Tabs } from "../parts/basics.tsx";
import { moderationPath } from "../paths.ts";
import { capitalised } from "../words.ts";

const TABS = ["cases", "queue", "settings", "bans", "moderators"] as const;

/** What every moderator's page of one subreddit has around it. */
export function moderationPage(subreddit: string, tab: (typeof TABS)[number], content: Child): Page {
  const back = <a href={`/r/${subreddit}`}>Back to the community</a>;
  const hrefOf = (other: string): string => moderationPath(subreddit, other);
  return {
    title: `${capitalised(tab)} · r/${subreddit}`,
    subreddit,
    banner: <Banner title={`Moderate r/${subreddit}`} avatar={subreddit} lead={back} />,
    main: [<Tabs label="Moderation" values={TABS} current={tab} hrefOf={hrefOf} />, content],
  };
}
