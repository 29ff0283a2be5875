import type { JSX } from "hono/jsx/jsx-runtime";
import type { SubredditSummary, SubredditView } from "../../domain/views/subreddits.ts";
import type { Member } from "../page.ts";
import { moderationPath } from "../paths.ts";
import { counted } from "../words.ts";
import { Action, Ago, Banner, CommunityLink, Prose, UserLink } from "./basics.tsx";

/** Decides only which buttons show. The services check again on every action. */
export const moderates = (community: SubredditView, member: Member | null): boolean =>
  member !== null && community.moderators.includes(member.username);

export function JoinButton({ name, joined }: { name: string; joined: boolean }): JSX.Element {
  const [verb, path] = joined ? ["Leave", "leave"] : ["Join", "join"];
  return (
    <Action class={joined ? "button" : "button primary"} path={`/app/r/${name}/${path}`} label={`${verb} r/${name}`}>
      {verb}
    </Action>
  );
}

export function CommunityBanner(props: { community: SubredditView; member: Member | null }): JSX.Element {
  const { name, subscribers, subscribed } = props.community;
  return (
    <Banner title={`r/${name}`} avatar={name} lead={counted(subscribers, "member")}>
      {moderates(props.community, props.member) && (
        <a class="button" href={moderationPath(name, "cases")}>
          Moderate
        </a>
      )}
      <JoinButton name={name} joined={subscribed} />
    </Banner>
  );
}

export function About({ community }: { community: SubredditView }): JSX.Element {
  const { name, description, rules, moderators } = community;
  return (
    <div class="card panel">
      <section>
        <h2>About r/{name}</h2>
        {description && <Prose text={description} />}
        <p class="byline">
          <span>
            Created <Ago time={community.created_at} />
          </span>
          <a href={`/r/${name}/feed.xml`}>Atom feed</a>
        </p>
      </section>
      {rules.length > 0 && (
        <section>
          <h2>Rules</h2>
          <ol class="rules">
            {rules.map(({ title, text }) => (
              <li dir="auto">
                <b>{title}</b>
                {text && <Prose text={text} />}
              </li>
            ))}
          </ol>
        </section>
      )}
      {moderators.length > 0 && (
        <section>
          <h2>Moderators</h2>
          <p class="names">
            {moderators.map((username) => (
              <UserLink name={username} />
            ))}
          </p>
        </section>
      )}
    </div>
  );
}

export function Popular({ communities }: { communities: SubredditSummary[] }): JSX.Element {
  return (
    <div class="card panel">
      {communities.length > 0 && (
        <section>
          <h2>Popular communities</h2>
          <ul class="popular">
            {communities.map(({ name, subscribers }) => (
              <li>
                <CommunityLink name={name} />
                <span>{counted(subscribers, "member")}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
      <section>
        <h2>Start your own</h2>
        <p>Pick a topic and set the rules. Your regulars decide what rises.</p>
        <a class="button" href="/app/communities/new">
          Create a community
        </a>
      </section>
    </div>
  );
}
