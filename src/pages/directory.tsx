import { nameKey } from "../domain/community.ts";
import { previewOf } from "../domain/content.ts";
import type { SubredditSummary } from "../domain/views/subreddits.ts";
import type { Page } from "./page.ts";
import { Avatar, Banner, Empty, More, Tabs } from "./parts/basics.tsx";
import { JoinButton } from "./parts/community.tsx";
import { previewText } from "./parts/posts.tsx";
import { withQuery } from "./paths.ts";
import { counted } from "./words.ts";

const PATH = "/app/communities";

interface Directory {
  communities: SubredditSummary[];
  cursor: string | null;
  /** The viewer's subscriptions, or null for a visitor. */
  joined: string[] | null;
  show: "joined" | undefined;
}

export function directoryPage({ communities, cursor, joined, show }: Directory): Page {
  const hrefOf = (tab: string): string => (tab === "joined" ? `${PATH}?show=joined` : PATH);
  return {
    title: "Communities",
    preview: { path: PATH, description: "Every community on this site." },
    banner: (
      <Banner title="Communities" lead="Join one, and its posts come to your home page.">
        <a class="button" href={`${PATH}/new`}>
          Create a community
        </a>
      </Banner>
    ),
    main: (
      <>
        {joined && <Tabs label="Show" values={["largest", "joined"]} current={show ?? "largest"} hrefOf={hrefOf} />}
        <div class="card" data-list>
          {communities.map(({ name, description, subscribers }) => (
            <article class="row" id={`r-${name}`}>
              <Avatar name={name} />
              <div>
                <h2>
                  <a href={`/r/${name}`}>r/{name}</a> <small>{counted(subscribers, "member")}</small>
                </h2>
                {description && (
                  <p class="preview" dir="auto">
                    {previewText(previewOf({ body: description }))}
                  </p>
                )}
              </div>
              <JoinButton name={name} joined={joined?.includes(nameKey(name)) ?? false} />
            </article>
          ))}
          {cursor && <More href={withQuery(PATH, { show, cursor })} />}
          {communities.length === 0 && <Empty title={show ? "You have not joined any yet" : "No communities yet"} />}
        </div>
      </>
    ),
  };
}
