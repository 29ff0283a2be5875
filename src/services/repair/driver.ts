import type { Rows } from "../../db/rows.ts";
import type { Row } from "../../domain/backup.ts";
import { Refusal } from "../../domain/errors.ts";
import { type Finding, pageSize, type Part, type StepResult, type VerifyOptions } from "../../domain/repair.ts";
import { mapBounded } from "../../platform/concurrency.ts";

const AT_ONCE = 16;

export type Cursor = Record<string, string | number>;

/** A row that a copy should have. `holder` names the object or database, and `subject` names the row in findings. */
export type Entry<Data, Holder> = Data & { holder: Holder; key: Row; subject: string };
type Fault<Data> = { entry: Data; rows: Row[]; findings: Finding[] };

/** One kind of copy: rows of `table`, which must agree with a `Source` that was read from their owners. */
export interface Copy<Source, Data, Holder = number> {
  table: string;
  open: (holder: Holder) => Pick<Rows, "find" | "update" | "deleteReset">;
  list: (source: Source) => Entry<Data, Holder>[];
  /** Given the rows that have the entry's key. */
  compare: (entry: Entry<Data, Holder>, ...rows: Row[]) => Finding[];
  /** For a copy that is allowed some differences: returns those that matter. */
  confirm?: (faults: Fault<Data>[], holder: Holder, options: VerifyOptions) => Promise<Fault<Data>[]>;
  /** The columns that take a wrong row back to version 0, so that any delivery replaces it. It goes on serving. */
  reset?: (entry: Data, row: Row) => Row;
  /** Delivers the entries as any change is delivered, so a higher version that has arrived meanwhile stays. */
  resend: (entries: Entry<Data, Holder>[], holder: Holder) => Promise<unknown>;
  /** Whether the entry may have rows with no owner. Those that are still reset after the resend are deleted. */
  mayBeStray?: (entry: Data) => boolean;
  /** The holders are posts, so one that does not answer is reported and passed over. */
  isInPosts?: true;
}

// oxlint-disable-next-line no-explicit-any -- Each copy's functions are given only its own entries.
type AnyCopy<Source> = Copy<Source, any, any>;

const keysOf = (entries: { key: Row }[]): Row[] => entries.map(({ key }) => key);

/** Checks one part, and repairs it if asked. Verify, a rebuild and the end of a restore are all made of these steps. */
export class Step {
  readonly options: VerifyOptions;
  readonly result: Omit<StepResult, "findings">;
  readonly #part: Part;
  readonly #findings = new Map<string, Finding>();

  constructor(part: Part, options: VerifyOptions) {
    this.#part = part;
    this.options = options;
    this.result = { next: [], same: part, counts: {}, woken: 0 };
  }

  /** The part's values for the fields of `start`, which gives their types and defaults. */
  cursor<Fields extends Cursor>(start: Fields): Fields {
    const fields = Object.entries(start).map(([name, initial]) => {
      const value = this.#part[name] ?? initial;
      if (typeof value !== typeof initial)
        throw new Refusal("invalid", `the part's ${name} must be a ${typeof initial}`);
      return [name, value];
    });
    return Object.fromEntries(fields) as Fields;
  }

  /** Reads this part's keys, and names the part that follows them. */
  async page<Key extends Cursor>(
    size: number,
    start: Key,
    list: (from: Key, limit: number) => Promise<Row[]>,
  ): Promise<Key[]> {
    const limit = pageSize(size, this.options);
    const keys = (await list(this.cursor(start), limit + 1)) as Key[];
    this.result.same = { ...this.#part, ...keys[0] };
    if (keys[limit]) this.result.next.push({ ...this.#part, ...keys[limit] });
    return keys.slice(0, limit);
  }

  /** The first finding about a subject stands, so a repair reports what it found before it mended. */
  report(findings: Finding[]): void {
    for (const finding of findings) {
      const key = `${finding.kind} ${finding.subject}`;
      if (!this.#findings.has(key)) this.#findings.set(key, finding);
    }
  }

  get findings(): Finding[] {
    return [...this.#findings.keys()].sort().map((key) => this.#findings.get(key)!);
  }

  /** A post that does not answer is reported and left out, so that it does not hold up the others. */
  async askPosts<Reply>(posts: number[], ask: (post: number) => Promise<Reply>): Promise<Map<number, Reply>> {
    const replies = new Map<number, Reply>();
    await mapBounded(posts, AT_ONCE, (post) =>
      ask(post).then(
        (reply) => replies.set(post, reply),
        () => this.report([{ kind: "unreachable", subject: `${post}`, held: "no answer", expected: "a post" }]),
      ),
    );
    return replies;
  }

  /**
   * Compares copies with what `read` says, and returns its last answer. A repair resets the wrong rows, reads again and
   * only then resends. So it mends a row at any version, and never overwrites a write that arrives meanwhile.
   */
  async check<Source>(copies: AnyCopy<NoInfer<Source>>[], read: () => Promise<Source>): Promise<Source> {
    const source = await read();
    const groups = copies.flatMap((copy) =>
      [...Map.groupBy(copy.list(source), ({ holder }) => holder)].map((group) => [copy, ...group] as const),
    );
    const repairs = await mapBounded(groups, AT_ONCE, async ([copy, holder, entries]) => {
      const faults = await this.#compare(copy, holder, entries);
      this.report(faults.flatMap(({ findings }) => findings));
      if (!this.options.repair || faults.length === 0) return [];
      const resets = faults.flatMap(({ entry, rows: [row] }) =>
        row && copy.reset ? { key: entry.key, set: copy.reset(entry, row) } : [],
      );
      if (resets.length > 0) await copy.open(holder).update(copy.table, resets);
      return { copy, holder, subjects: new Set(faults.map(({ entry }) => entry.subject)) };
    });
    if (repairs.flat().length === 0) return source;
    const fresh = await read();
    await mapBounded(repairs.flat(), AT_ONCE, async ({ copy, holder, subjects }) => {
      const entries = copy.list(fresh).filter((entry) => entry.holder === holder && subjects.has(entry.subject));
      if (entries.length > 0) await copy.resend(entries, holder);
      const strays = entries.filter((entry) => copy.mayBeStray?.(entry));
      if (strays.length > 0) await copy.open(holder).deleteReset(copy.table, keysOf(strays));
    });
    return fresh;
  }

  async #compare<Source, Data, Holder>(
    copy: Copy<Source, Data, Holder>,
    holder: Holder,
    entries: Entry<Data, Holder>[],
  ): Promise<Fault<Data>[]> {
    const find = (): Promise<Row[][]> => copy.open(holder).find(copy.table, keysOf(entries));
    const post = Number(holder);
    const found = copy.isInPosts ? ((await this.askPosts([post], find)).get(post) ?? []) : await find();
    const faults = found
      .map((rows, i) => ({ entry: entries[i]!, rows, findings: copy.compare(entries[i]!, ...rows) }))
      .filter(({ findings }) => findings.length > 0);
    return faults.length > 0 && copy.confirm ? copy.confirm(faults, holder, this.options) : faults;
  }
}
