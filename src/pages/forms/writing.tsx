import type { JSX } from "hono/jsx/jsx-runtime";
import type { CommentView, PostView } from "../../domain/views/items.ts";
import type { SubredditView } from "../../domain/views/subreddits.ts";
import type { Draft, Page } from "../page.ts";
import { Author, Prose } from "../parts/basics.tsx";
import { About } from "../parts/community.tsx";
import { Dates } from "../parts/controls.tsx";
import { Choice, Field, Form, formPage, IdempotencyKey, shortFormPage, startingFrom } from "./fields.tsx";

const MARKDOWN = "Markdown works: **bold**, *italic*, `code`";

/** An item, and where its page is. */
export interface Subject {
  id: string;
  kind: "post" | "comment";
  item: PostView | CommentView;
  path: string;
}

interface ReplyProps {
  id: string;
  draft: Draft;
  label: string;
  button: string;
  cancel?: string;
}

export function ReplyForm({ id, draft, label, button, cancel }: ReplyProps): JSX.Element {
  return (
    <Form action={`/app/reply/${id}`} draft={draft} class="reply" submit={button} cancel={cancel} note={MARKDOWN}>
      <IdempotencyKey draft={draft} />
      <Field name="body" label={label} placeholder={label} draft={draft} rows={3} bare required />
    </Form>
  );
}

function Quoted({ item }: Pick<Subject, "item">): JSX.Element {
  return (
    <div class="quoted">
      <p class="byline">
        <Author author={item.author} />
        <Dates item={item} />
      </p>
      {"title" in item ? <b dir="auto">{item.title}</b> : <Prose text={item.body ?? ""} />}
    </div>
  );
}

export function replyPage({ id, item, path }: Subject, draft: Draft): Page {
  return formPage("Reply", null, [
    <Quoted item={item} />,
    <ReplyForm id={id} draft={draft} label="Your reply" button="Reply" cancel={path} />,
  ]);
}

export function editPage({ id, kind, item, path }: Subject, draft: Draft): Page {
  const filled = startingFrom(draft, { body: item.body ?? "" });
  return formPage(
    `Edit your ${kind}`,
    null,
    <Form action={`/app/edit/${id}`} draft={draft} class="edit" submit="Save" cancel={path} note={MARKDOWN}>
      <Field name="body" label="Text" draft={filled} rows={6} bare required={kind === "comment"} />
    </Form>,
  );
}

export function deletePage({ id, kind, item, path }: Subject, draft: Draft): Page {
  return formPage(`Delete your ${kind}`, null, [
    <Quoted item={item} />,
    <Form action={`/app/delete/${id}`} draft={draft} class="delete" submit="Delete" cancel={path} danger>
      <p>Delete this {kind} for good? Its replies stay.</p>
    </Form>,
  ]);
}

/** `suggestions` are names for the community field. */
export function submitPage(community: SubredditView | null, suggestions: string[], typed: Draft): Page {
  const draft = startingFrom(typed, { community: community?.name ?? "", kind: "text" });
  const mustJoin = community?.posting === "members" && !community.subscribed;
  const page = formPage(
    "New post",
    null,
    <Form
      action="/app/submit"
      draft={draft}
      class="submit"
      submit="Post"
      cancel={community ? `/r/${community.name}` : "/"}
    >
      <IdempotencyKey draft={draft} />
      <Field name="community" label="Community" draft={draft} list="names" autocomplete="off" required />
      <datalist id="names">
        {suggestions.map((name) => (
          <option value={name} />
        ))}
      </datalist>
      <Choice name="kind" label="Kind" draft={draft} options={{ text: ["Text"], link: ["Link"] }} />
      <Field name="title" label="Title" draft={draft} autocomplete="off" autofocus={community !== null} required />
      <div class="for-text">
        <Field name="body" label="Text" draft={draft} rows={8} hint={`Optional. ${MARKDOWN}`} />
      </div>
      <div class="for-link">
        <Field name="url" label="Address" draft={draft} placeholder="https://" autocomplete="off" />
      </div>
      {mustJoin && (
        <label class="check">
          <input type="checkbox" name="join" value={community.name} checked />
          Join r/{community.name}, where only members can post
        </label>
      )}
    </Form>,
  );
  return community ? { ...page, aside: <About community={community} />, subreddit: community.name } : page;
}

export function newCommunityPage(draft: Draft): Page {
  return shortFormPage(
    "Create a community",
    "You will be its first member and its moderator.",
    <Form action="/app/communities/new" draft={draft} submit="Create" cancel="/app/communities">
      <Field
        name="name"
        label="Name"
        draft={draft}
        hint="2 to 21 letters, digits or underscores. It cannot be changed."
        autocomplete="off"
        autofocus
        required
      />
      <Field name="description" label="Description" draft={draft} rows={4} hint="What belongs here?" />
    </Form>,
  );
}
