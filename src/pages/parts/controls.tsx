import type { JSX } from "hono/jsx/jsx-runtime";
import type { PostView } from "../../domain/views/items.ts";
import type { VoteValue } from "../../domain/vote.ts";
import { Action, Ago } from "./basics.tsx";

type Item = Pick<PostView, "state" | "held" | "locked" | "edited_at" | "created_at">;

/** Each button carries the vote that pressing it would leave. */
export function Votes(props: { id: string; score: number; vote: VoteValue; closed: boolean }): JSX.Element {
  const { id, score, vote, closed } = props;
  const button = (value: 1 | -1, name: string, label: string): JSX.Element => (
    <button
      class={name}
      form="act"
      name={id}
      value={vote === value ? 0 : value}
      aria-label={label}
      aria-pressed={`${vote === value}`}
      disabled={closed}
    />
  );
  return (
    <div class="votes" data-id={id}>
      {button(1, "up", "Upvote")}
      <span class="score">{score}</span>
      {button(-1, "down", "Downvote")}
    </div>
  );
}

/** Empty for most items. The live script compares it with what it hears, to tell whether the item has changed. */
export const revisionOf = ({ state, locked, edited_at }: Item): string | undefined =>
  state === "live" && !locked && !edited_at ? undefined : `${state} ${locked} ${edited_at}`;

export function Dates({ item }: { item: Item }): JSX.Element {
  return (
    <>
      <Ago time={item.created_at} />
      {item.edited_at && item.state === "live" && <span>edited</span>}
      {item.state === "removed" && !item.held && <span class="badge danger">Removed</span>}
      {item.held && <span class="badge warning">Held</span>}
      {item.locked && <span class="badge warning">Locked</span>}
    </>
  );
}

/** With script, the form on each of these pages opens in place. */
export function FormLink({ verb, id, label }: { verb: string; id: string; label: string }): JSX.Element {
  return (
    <a href={`/app/${verb}/${id}`} rel="nofollow" data-form={verb}>
      {label}
    </a>
  );
}

export function AuthorTools({ id, item, editable }: { id: string; item: Item; editable: boolean }): JSX.Element {
  return (
    <>
      {editable && item.state === "live" && <FormLink verb="edit" id={id} label="Edit" />}
      {item.state !== "deleted" && <FormLink verb="delete" id={id} label="Delete" />}
    </>
  );
}

export function ModeratorTools({ id, item: { state, held, locked } }: { id: string; item: Item }): JSX.Element {
  const tool = (action: string, label: string): JSX.Element => (
    <Action class="moderate" path={`/app/items/${id}/${action}`}>
      {label}
    </Action>
  );
  return (
    <>
      {state === "removed" && tool("restore", held ? "Release" : "Restore")}
      {(state === "live" || held) && tool("remove", "Remove")}
      {state !== "deleted" && (locked ? tool("unlock", "Unlock") : tool("lock", "Lock"))}
    </>
  );
}
