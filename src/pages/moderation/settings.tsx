import type { JSX } from "hono/jsx/jsx-runtime";
import type { SubredditSettings } from "../../domain/community.ts";
import { Choice, Field, Form, Saved, startingFrom } from "../forms/fields.tsx";
import type { Draft, Page } from "../page.ts";
import { moderationPath } from "../paths.ts";
import { moderationPage } from "./frame.tsx";

export const RULE_SLOTS = Array.from({ length: 15 }, (_, index) => `rules.${index}`);

function RuleFields({ slot, draft }: { slot: string; draft: Draft }): JSX.Element {
  const number = RULE_SLOTS.indexOf(slot) + 1;
  return (
    <div class="rule">
      <Field name={`${slot}.title`} label={`Rule ${number}`} draft={draft} autocomplete="off" />
      <Field
        name={`${slot}.text`}
        label={`Details of rule ${number}`}
        placeholder="Details"
        draft={draft}
        rows={1}
        bare
      />
    </div>
  );
}

/** `seen` holds hidden fields, by which a save tells what this form changed. */
export function communitySettingsPage(
  settings: SubredditSettings,
  seen: Draft["fields"],
  saved: boolean,
  typed: Draft,
): Page {
  const { name, description, posting, packs, rules } = settings;
  const stored = rules.flatMap(({ title, text }, index) => [
    [`${RULE_SLOTS[index]}.title`, title],
    [`${RULE_SLOTS[index]}.text`, text],
  ]);
  const draft = startingFrom(typed, { description, posting, packs, ...Object.fromEntries(stored) });
  const shown = RULE_SLOTS.findLastIndex((slot) => draft.fields[`${slot}.title`] || draft.fields[`${slot}.text`]) + 2;
  const fieldsOf = (slots: string[]): JSX.Element[] => slots.map((slot) => <RuleFields slot={slot} draft={draft} />);
  return moderationPage(
    name,
    "settings",
    <div class="card sheet">
      {saved && <Saved>The settings are saved.</Saved>}
      <Form action={moderationPath(name, "settings")} draft={draft} submit="Save">
        {Object.entries(seen).map(([field, value]) => (
          <input type="hidden" name={field} value={value} />
        ))}
        <Field name="description" label="Description" draft={draft} rows={3} />
        <Choice
          name="posting"
          label="Who can post"
          draft={draft}
          options={{
            members: ["Members", "Anyone can still comment and vote."],
            anyone: ["Anyone", "There is no need to join first."],
          }}
        />
        <Choice
          name="packs"
          label="Accounts that keep voting together"
          draft={draft}
          options={{
            report: ["Report them", "A case opens, and their votes still count. Friends can look like this."],
            enforce: ["Count them as one", "Until you dismiss the case."],
          }}
        />
        <h2>Rules</h2>
        <p class="lead">They show beside every post. Empty a rule to remove it.</p>
        {fieldsOf(RULE_SLOTS.slice(0, shown))}
        {shown < RULE_SLOTS.length && (
          <details>
            <summary>More rules</summary>
            {fieldsOf(RULE_SLOTS.slice(shown))}
          </details>
        )}
      </Form>
    </div>,
  );
}
