import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { SubredditSettings } from "../../domain/community.ts";
import type { Bans } from "../../domain/views/subreddits.ts";
import { Field, Form } from "../forms/fields.tsx";
import type { Draft, Page } from "../page.ts";
import { Action, Ago, Avatar, Empty, More, UserLink } from "../parts/basics.tsx";
import { moderationPath, withQuery } from "../paths.ts";
import { moderationPage } from "./frame.tsx";

function AddPerson(props: { path: string; draft: Draft; verb: string; lead: string }): JSX.Element {
  return (
    <div class="card sheet">
      <p class="lead">{props.lead}</p>
      <Form action={props.path} draft={props.draft} class="one-line" submit={props.verb}>
        <Field name="username" label="Username" draft={props.draft} autocomplete="off" required />
      </Form>
    </div>
  );
}

function Person(props: { name: string; path: string; verb: string | null; children?: Child }): JSX.Element {
  const { name, path, verb } = props;
  return (
    <div class="row">
      <Avatar name={name} />
      <p class="byline">
        <UserLink name={name} />
        {props.children}
      </p>
      {verb && (
        <Action class="button" path={`${path}/${name}/remove`} label={`${verb}: ${name}`}>
          {verb}
        </Action>
      )}
    </div>
  );
}

export function bansPage(name: string, { bans, next_cursor: cursor }: Bans, draft: Draft): Page {
  const path = moderationPath(name, "bans");
  return moderationPage(name, "bans", [
    <AddPerson
      path={path}
      draft={draft}
      verb="Ban"
      lead="A banned account can read, but not post, comment, edit or vote here."
    />,
    <div class="card" data-list>
      {bans.map(({ username, since }) => (
        <Person name={username} path={path} verb="Lift the ban">
          <Ago time={since} />
        </Person>
      ))}
      {cursor && <More href={withQuery(path, { cursor })} />}
      {bans.length === 0 && <Empty title="Nobody is banned" />}
    </div>,
  ]);
}

/** `seniority` is the viewer's own position in the list. */
export function moderatorsPage({ name, moderators }: SubredditSettings, seniority: number, draft: Draft): Page {
  const path = moderationPath(name, "moderators");
  // The last moderator would leave a community that only the operator could rescue.
  const own = moderators.length > 1 ? "Step down" : null;
  return moderationPage(name, "moderators", [
    <AddPerson
      path={path}
      draft={draft}
      verb="Appoint"
      lead="A moderator can remove those who were appointed later."
    />,
    <div class="card">
      {moderators.map(({ username }, place) => (
        <Person name={username} path={path} verb={place === seniority ? own : place > seniority ? "Remove" : null} />
      ))}
    </div>,
  ]);
}
