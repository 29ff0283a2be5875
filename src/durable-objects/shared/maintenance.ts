import { Rows } from "../../db/rows.ts";
import { type Client, clientOf } from "./call.ts";
import type { Sql } from "./sql.ts";

/** What an object's `maintenance()` returns, for backups and repairs. Every method must be safe to repeat. */
export class Maintenance<Store extends { sql: Sql }> extends Rows {
  protected readonly store: Store;

  constructor(store: Store) {
    super((query, ...bindings) => (store.sql.exists ? store.sql.all(query, ...bindings) : []));
    this.store = store;
  }

  /** The object may hold the rows in memory too. */
  override async update(...args: Parameters<Rows["update"]>): Promise<void> {
    const updated = super.update(...args);
    this.store.sql.reread();
    await updated;
  }
}

type Stub = { maintenance: () => Promise<Disposable & Record<string, (...args: unknown[]) => Promise<unknown>>> };

export function maintenanceOf<Methods>(part: string, stub: () => unknown): Client<Methods> {
  const call = async (name: string, ...args: unknown[]): Promise<unknown> => {
    using target = await (stub() as Stub).maintenance();
    return await target[name]!(...args);
  };
  return clientOf(part, () => new Proxy({}, { get: (_, name: string) => call.bind(null, name) }));
}
