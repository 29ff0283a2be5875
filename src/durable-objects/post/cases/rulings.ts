import { noRulings, type Rulings } from "../../../domain/integrity/cases.ts";
import type { Decision } from "../../../domain/integrity/orders.ts";
import type { LoggedDecision } from "../messages.ts";
import type { Votable } from "../state.ts";
import type { PostStore } from "../store.ts";

// Few posts ever have a ruling, so they are rows of the facts table: a table of their own would cost every post a page.

type Item = Pick<Votable, "item" | "summary">;

export function rulingsOf(store: PostStore, { item, summary }: Item): Rulings {
  const row =
    summary.ruled && store.sql.first<{ value: string }>("SELECT value FROM facts WHERE name = ?", `rulings:${item}`);
  return row ? (JSON.parse(row.value) as Rulings) : noRulings(summary.author);
}

/** For the index of cases. */
export const rulingsOn = (store: PostStore, items: { item: number }[]): { item: number; rulings: Rulings }[] =>
  items
    .flatMap(({ item }) => store.votable(item) ?? [])
    .map((found) => ({ item: found.item, rulings: rulingsOf(store, found) }));

/** The caller saves the summary. */
export function saveRulings(store: PostStore, { item, summary }: Item, rulings: Rulings): void {
  summary.ruled = true;
  store.sql.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", `rulings:${item}`, JSON.stringify(rulings));
}

/** Decisions share the votes' arrival numbers, and like votes are never changed or deleted. */
export function logDecision(store: PostStore, item: number, made: Decision & { at: number }): void {
  const { action, by, at } = made;
  const decision: LoggedDecision = { action, ...("number" in made && { number: made.number }), by: by.id, at };
  const arrival = `${++store.state.value.logged}`.padStart(12, "0");
  store.sql.run("INSERT INTO facts VALUES (?, ?)", `decision:${item}:${arrival}`, JSON.stringify(decision));
}

/** Newest first. */
export function decisionsOn(store: PostStore, item: number, limit: number): LoggedDecision[] {
  const query = "SELECT value FROM facts WHERE name > ? AND name < ? ORDER BY name DESC LIMIT ?";
  const rows = store.sql.all<{ value: string }>(query, `decision:${item}:`, `decision:${item};`, limit);
  return rows.map(({ value }) => JSON.parse(value) as LoggedDecision);
}

export const ruledItems = (store: PostStore): { item: number }[] =>
  store.sql.all("SELECT substr(name, 9) + 0 AS item FROM facts WHERE name > 'rulings:' AND name < 'rulings;'");

/** Whether it was the operator who removed the item. A removal without this row is a moderator's. */
export const isTakenDown = (store: PostStore, item: number): boolean =>
  store.sql.first("SELECT 1 FROM facts WHERE name = ?", `takedown:${item}`) !== undefined;

export function setTakenDown(store: PostStore, item: number, takenDown: boolean): void {
  const statement = takenDown ? "INSERT OR IGNORE INTO facts VALUES (?, 'true')" : "DELETE FROM facts WHERE name = ?";
  store.sql.run(statement, `takedown:${item}`);
}
