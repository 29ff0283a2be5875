import { createHmac, randomUUID } from "node:crypto";
import type { Case } from "../../../domain/integrity/cases.ts";
import { DELETED_NETWORK, LABEL } from "../../../domain/integrity/networks.ts";
import { rulingsOf, saveRulings } from "../cases/rulings.ts";
import type { PostStore } from "../store.ts";
import type { LoggedNetwork } from "./log.ts";

// Takes networks' hashes off votes. Each item that changes is then counted again, which takes them out of its tally.

/** Call inside a transaction. Returns whether the vote had a hash. */
export function forgetNetwork(store: PostStore, item: number, account: number): boolean {
  const entries = store.log.hashesOf(item, account);
  if (entries.length === 0) return false;
  store.log.relabel(entries, () => DELETED_NETWORK);
  store.outbox.add([{ kind: "relabelled", item }]);
  return true;
}

function relabelCase(found: Case, labelOf: (network: string) => string): Case {
  if (found.finding.kind !== "burst") return found;
  const traits = found.finding.traits.map((shared) =>
    shared.trait === "network" ? { ...shared, key: labelOf(`${shared.key}`) } : shared,
  );
  return { ...found, finding: { ...found.finding, traits } };
}

/** The salt is stored only until the last slice, so that a retry gives the same labels and nobody can reverse them. */
function relabelSlice(store: PostStore, entries: LoggedNetwork[]): void {
  const { sql, state } = store;
  const { context } = state.value;
  sql.run("INSERT OR IGNORE INTO facts VALUES ('salt', json_quote(?))", randomUUID());
  const salt = sql.first<{ value: string }>("SELECT value FROM facts WHERE name = 'salt'")?.value ?? "";
  const labelOf = (network: string): string =>
    network.startsWith(LABEL) ? network : LABEL + createHmac("sha256", salt).update(network).digest("hex").slice(0, 12);
  store.log.relabel(entries, labelOf);
  const items = [...new Set(entries.map(({ item }) => item))];
  for (const votable of items.flatMap((item) => store.votable(item) ?? [])) {
    const rulings = rulingsOf(store, votable);
    const cases = rulings.cases.map((found) => relabelCase(found, labelOf));
    if (cases.length > 0) saveRulings(store, votable, { ...rulings, cases });
  }
  if (context?.usual.network)
    state.value.context = { ...context, usual: { ...context.usual, network: labelOf(context.usual.network) } };
  state.save();
  store.outbox.add(items.map((item) => ({ kind: "relabelled", item })));
}

/** Votes that shared a hash share a label, so every score and case stays as it is. Call in turn. */
export async function expireNetworks(store: PostStore): Promise<void> {
  for await (const entries of store.log.hashes()) {
    if (entries.length > 0) store.sql.transaction(() => relabelSlice(store, entries));
  }
  store.sql.run("DELETE FROM facts WHERE name = 'salt'");
}
