import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Draft, Page } from "../page.ts";
import { sentence } from "../words.ts";

/** Why the form came back. The link opens beside it, so that what was typed stays. */
function Problem({ draft: { refused } }: { draft: Draft }): JSX.Element | null {
  if (!refused) return null;
  return (
    <p id="problem" class="problem" role="alert" data-problem>
      {sentence(refused.message)}{" "}
      {refused.refused === "unauthenticated" && (
        <a href="/app/login" target="_blank">
          Log in
        </a>
      )}
    </p>
  );
}

interface FormProps {
  action: string;
  draft: Draft;
  class?: string;
  /** The button's label. */
  submit: string;
  danger?: boolean;
  /** Where the link that cancels it leads. */
  cancel?: string;
  note?: string;
  children: Child;
}

/** Multipart, because URL-encoding triples non-Latin text and a full post would pass the limit on request size. */
export function Form(props: FormProps): JSX.Element {
  return (
    <form class={`form ${props.class ?? ""}`} method="post" action={props.action} enctype="multipart/form-data">
      <Problem draft={props.draft} />
      {props.children}
      <div class="buttons">
        <button class={props.danger ? "button danger" : "button primary"}>{props.submit}</button>
        {props.cancel && (
          <a class="button quiet" href={props.cancel} data-cancel>
            Cancel
          </a>
        )}
        {props.note && <small>{props.note}</small>}
      </div>
    </form>
  );
}

/** Makes sending the same form twice harmless. */
export function IdempotencyKey({ draft }: { draft: Draft }): JSX.Element {
  return <input type="hidden" name="once" value={draft.fields.once ?? crypto.randomUUID()} />;
}

interface FieldProps {
  name: string;
  label: string;
  draft: Draft;
  hint?: string;
  /** Makes it a text area. */
  rows?: number;
  /** Hides the label from sight. */
  bare?: boolean;
  type?: "text" | "password" | "url";
  required?: boolean;
  autofocus?: boolean;
  autocomplete?: "username" | "current-password" | "new-password" | "off";
  placeholder?: string;
  list?: string;
}

/** It sets no `maxlength`, which would cut pasted text without a word. The server names the limit instead. */
export function Field({ label, draft, hint, rows, bare, type = "text", ...attributes }: FieldProps): JSX.Element {
  const value = type === "password" ? "" : (draft.fields[attributes.name] ?? "");
  const invalid = draft.refused?.field === attributes.name && { "aria-invalid": "true", "aria-describedby": "problem" };
  return (
    <label class="field">
      <span class={bare ? "unseen" : undefined}>{label}</span>
      {rows ? (
        // The parser drops a text area's first line break.
        <textarea {...attributes} {...invalid} rows={rows} dir="auto">{`\n${value}`}</textarea>
      ) : (
        <input {...attributes} {...invalid} type={type} value={value} />
      )}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export const Password = (props: FieldProps): JSX.Element => <Field {...props} type="password" />;

interface ChoiceProps {
  name: string;
  label: string;
  draft: Draft;
  options: Record<string, [label: string, hint?: string]>;
}

export function Choice({ name, label, draft, options }: ChoiceProps): JSX.Element {
  return (
    <fieldset class="choice">
      <legend>{label}</legend>
      {Object.entries(options).map(([value, [title, hint]]) => (
        <label>
          <input type="radio" name={name} value={value} checked={draft.fields[name] === value} />
          <span>
            {title}
            {hint && <small>{hint}</small>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}

/** What was typed wins over what is stored. */
export const startingFrom = (draft: Draft, stored: Draft["fields"]): Draft => ({
  ...draft,
  fields: { ...stored, ...draft.fields },
});

/** A page that holds one form. */
export function formPage(title: string, lead: Child, content: Child): Page {
  const main = (
    <div class="card sheet">
      <h1>{title}</h1>
      {lead && <p class="lead">{lead}</p>}
      {content}
    </div>
  );
  return { title, main };
}

export const shortFormPage: typeof formPage = (...parts) => ({ ...formPage(...parts), narrow: true });

export function Saved({ children }: { children: Child }): JSX.Element {
  return (
    <p class="notice success" role="status">
      {children}
    </p>
  );
}
