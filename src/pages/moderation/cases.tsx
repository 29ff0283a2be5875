import type { JSX } from "hono/jsx/jsx-runtime";
import { previewOf } from "../../domain/content.ts";
import type { CaseState } from "../../domain/integrity/cases.ts";
import type { CaseDetail, CasePage, CaseView } from "../../domain/views/cases.ts";
import type { Item } from "../../services/items/read-many.ts";
import type { Page } from "../page.ts";
import { Action, Ago, Empty, Figures, More, Tabs } from "../parts/basics.tsx";
import { previewText, titleOf } from "../parts/posts.tsx";
import { commentPath, moderationPath, withQuery } from "../paths.ts";
import { capitalised, counted, figure } from "../words.ts";
import { moderationPage } from "./frame.tsx";

export const CASE_STATES = ["open", "confirmed", "dismissed"] as const satisfies CaseState[];

const EVERY_CASE = "every case";
const KINDS = { burst: "A rush of strangers", lockstep: "Accounts that vote together" };
const BADGES = { open: "badge warning", confirmed: "badge danger", dismissed: "badge" };
const DECISIONS: Record<string, string> = {
  confirm: "confirmed a case",
  dismiss: "dismissed a case",
  reopen: "undid a verdict",
  approve: "approved the item",
  unapprove: "withdrew the approval",
};

const CHART_ASSETS = (
  <>
    <link rel="stylesheet" href="/vendor/uPlot.min.css" />
    <link rel="stylesheet" href="/assets/cases.css" />
    <script defer src="/vendor/uPlot.iife.min.js" />
    <script type="module" src="/assets/chart.js" />
  </>
);

function subjectOf({ post, comment }: Item): string {
  return comment ? `“${previewText(previewOf(comment)) || `[${comment.state}]`}”` : titleOf(post);
}

function Summary({ found }: { found: CaseView }): JSX.Element {
  return (
    <p class="byline">
      <span class={BADGES[found.state]}>{capitalised(found.state)}</span>
      <span>{`${KINDS[found.kind]}, on a ${found.item_type}`}</span>
      <Ago time={found.opened_at} />
    </p>
  );
}

/** `items` holds what each case is about, by its id. */
export function casesPage(name: string, state: CaseState | undefined, list: CasePage, items: Map<string, Item>): Page {
  const path = moderationPath(name, "cases");
  const { cases, next_cursor: cursor } = list;
  const hrefOf = (tab: string): string => withQuery(path, { state: tab === EVERY_CASE ? null : tab });
  const row = (found: CaseView, item: Item | undefined): JSX.Element => (
    <article class="row" id={`case-${found.case_id}`}>
      <div>
        <Summary found={found} />
        <h2 dir="auto">
          <a href={`/app/cases/${found.case_id}`}>{item ? subjectOf(item) : "[missing]"}</a>
        </h2>
        <p class="preview">{found.reasons.join(" ")}</p>
      </div>
      <span class="score">{counted(found.votes, "vote")}</span>
    </article>
  );
  return moderationPage(name, "cases", [
    <Tabs label="State" values={[EVERY_CASE, ...CASE_STATES]} current={state ?? EVERY_CASE} hrefOf={hrefOf} minor />,
    <div class="card" data-list>
      {cases.map((found) => row(found, items.get(found.item_id)))}
      {cursor && <More href={withQuery(path, { state, cursor })} />}
      {cases.length === 0 && (
        <Empty title={state ? `No ${state} cases` : "No cases"}>
          <p>When a crowd of voters looks manufactured, it shows here with the reasons, for you to judge.</p>
        </Empty>
      )}
    </div>,
  ]);
}

function effectOf({ state, discounts, approved, votes }: CaseView): string {
  const these = `These ${figure(votes)} votes`;
  if (state === "confirmed") return `${these} are void. They stay on record, and count for nothing.`;
  if (state === "dismissed") return `${these} count in full.`;
  if (approved) return `${these} count in full, because the item is approved.`;
  return discounts ? `${these} count as one until you decide.` : `${these} still count. This case only reports them.`;
}

function Verdict({ found }: { found: CaseDetail }): JSX.Element {
  const choice = (path: string, look: string, label: string, effect: string): JSX.Element => (
    <div class="verdict">
      <Action class={look} path={path}>
        {label}
      </Action>
      <small>{effect}</small>
    </div>
  );
  const onCase = (verdict: string): string =>
    withQuery(`/app/cases/${found.case_id}/${verdict}`, { expected_state: found.state });
  const onItem = `/app/approval/${found.item_id}`;
  return (
    <section>
      <h2>Your verdict</h2>
      <p class="notice">{effectOf(found)}</p>
      <div class="verdicts">
        {found.state === "open"
          ? [
              choice(onCase("confirm"), "button danger", "Confirm", "It is a brigade. Void its votes."),
              choice(onCase("dismiss"), "button", "Dismiss", "They are real people. Count them in full."),
            ]
          : choice(onCase("reopen"), "button", "Undo", "Open the case again.")}
        {found.approved
          ? choice(`${onItem}/withdraw`, "button", "Withdraw approval", "Bring back its caps and its open cases.")
          : choice(`${onItem}/give`, "button", `Approve the ${found.item_type}`, "Lift its caps and its open cases.")}
      </div>
      {found.decisions.map(({ action, by, at }) => (
        <p class="byline">
          <span>{`${by ?? "The operator"} ${DECISIONS[action] ?? action}`}</span>
          <Ago time={at} />
        </p>
      ))}
    </section>
  );
}

/** The script draws the chart from this table, which is also the way to read it without script or sight. */
function Series({ series }: Pick<CaseDetail, "series">): JSX.Element {
  return (
    <details class="series">
      <summary>The chart as a table</summary>
      <table class="data">
        <tr>
          <th scope="col">Time (UTC)</th>
          <th scope="col">Recorded</th>
          <th scope="col">Effective</th>
        </tr>
        {series.map(({ at, recorded, effective }) => (
          <tr data-at={Date.parse(at)}>
            <td>{at.slice(0, 19).replace("T", " ")}</td>
            <td>{recorded}</td>
            <td>{effective}</td>
          </tr>
        ))}
      </table>
    </details>
  );
}

export function casePage(found: CaseDetail, item: Item): Page {
  const { recorded = 0, effective = 0 } = found.series.at(-1) ?? {};
  const { post, comment } = item;
  const page = moderationPage(
    post.subreddit_id,
    "cases",
    <div class="card panel case">
      <section>
        <Summary found={found} />
        <h2 class="subject" dir="auto">
          <a href={comment ? commentPath(post.subreddit_id, comment) : post.permalink}>{subjectOf(item)}</a>
        </h2>
        <Figures
          figures={{
            "Recorded score": figure(recorded),
            "Effective score, which ranks": figure(Math.round(effective * 10) / 10),
            "Votes in this case": figure(found.votes),
          }}
        />
        <div class="chart" role="img" aria-label="The recorded and the effective score over time" />
        <Series series={found.series} />
      </section>
      <section>
        <h2>Why it was opened</h2>
        <ul class="reasons">
          {found.reasons.map((reason) => (
            <li>{reason}</li>
          ))}
        </ul>
      </section>
      <Verdict found={found} />
    </div>,
  );
  return { ...page, head: CHART_ASSETS };
}
