import type { JSX } from "hono/jsx/jsx-runtime";
import type { PartState } from "../domain/verdict.ts";
import type { SiteStatus } from "../domain/views/status.ts";
import { Form, Password, shortFormPage } from "./forms/fields.tsx";
import type { Draft, Page } from "./page.ts";
import { Action, Banner, Figures } from "./parts/basics.tsx";
import { counted, figure, megabytes } from "./words.ts";

const seconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(1)} s`;

const BADGES: Record<PartState, { label: string; style: string }> = {
  ok: { label: "Working", style: "badge" },
  behind: { label: "Behind", style: "badge warning" },
  full: { label: "Nearly full", style: "badge warning" },
  unknown: { label: "Unknown", style: "badge warning" },
  down: { label: "Down", style: "badge danger" },
};

function PartRow({ name, state, pending, lag_ms, storage_bytes }: SiteStatus["parts"][number]): JSX.Element {
  // A part that answers leaves out the figures that it does not keep.
  const missing = state === "down" || state === "unknown" ? "Unknown" : "";
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        <span class={BADGES[state].style}>{BADGES[state].label}</span>
      </td>
      <td>{pending === null ? missing : figure(pending)}</td>
      <td>{lag_ms === null ? missing : seconds(lag_ms)}</td>
      <td>{storage_bytes === null ? missing : megabytes(storage_bytes)}</td>
    </tr>
  );
}

export function operatorLogInPage(draft: Draft): Page {
  const hint = "The site's ADMIN_TOKEN secret.";
  return shortFormPage(
    "Site status",
    "This page is for whoever runs the site.",
    <Form action="/app/operator" draft={draft} submit="Show the status">
      <Password name="token" label="Admin token" draft={draft} hint={hint} autocomplete="off" required />
    </Form>,
  );
}

export function statusPage({ verdict, parts, usage }: SiteStatus): Page {
  const banner = (
    <Banner title="Site status" lead={verdict.summary}>
      <a class="button" href="/app/operator">
        Refresh
      </a>
      <Action class="button quiet" path="/app/operator/leave">
        Close
      </Action>
    </Banner>
  );
  const main = (
    <div class="card panel">
      {verdict.problems.length > 0 && (
        <section>
          <h2>What to do</h2>
          {verdict.problems.map(({ effect, action, parts: names }) => (
            <p class="problem">
              <strong>{effect}</strong> {`${action} (${names.join(", ")})`}
            </p>
          ))}
        </section>
      )}
      <section>
        <h2>Backlog and state of each part</h2>
        <table class="data">
          <tr>
            {["Part", "State", "Waiting", "Longest wait", "Storage"].map((heading) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
          {parts.map((part) => (
            <PartRow {...part} />
          ))}
        </table>
        {parts.flatMap(({ name, failing }) =>
          failing.map(({ subject, tasks }) => (
            <p class="notice">{`${name} keeps retrying ${counted(tasks, "change")} for ${subject}.`}</p>
          )),
        )}
      </section>
      <section>
        <h2>Used by this isolate since it started</h2>
        <Figures
          figures={{
            "Rows written": figure(usage.rowsWritten),
            "Rows read": figure(usage.rowsRead),
            "Database queries": figure(usage.databaseQueries),
            "Object calls": figure(usage.objectCalls),
            Alarms: figure(usage.alarms),
            "Queue messages": figure(usage.queueMessages),
          }}
        />
      </section>
    </div>
  );
  return { title: "Site status", banner, main };
}
