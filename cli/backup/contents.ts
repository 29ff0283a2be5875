import type { Page, Plan } from "../../src/domain/backup.ts";
import { counted } from "../../src/pages/words.ts";

/** What a backup holds, gathered page by page in constant memory. */
export class Contents {
  pages = 0;
  readonly #counts = { account: 0, subreddit: 0, post: 0, comment: 0, "logged vote": 0 };
  readonly #schemas = { shard: 0, post: 0, database: 0 };
  readonly #shards = new Set<number>();
  #databases = 0;

  add({ owner, id, schema, tables, more }: Page): void {
    const rowsIn = (table: string): number =>
      tables.reduce((sum, { name, rows }) => sum + (name === table ? rows.length : 0), 0);
    this.pages++;
    this.#schemas[owner] = Math.max(this.#schemas[owner], schema);
    if (owner === "shard") {
      this.#shards.add(id);
    } else if (owner === "post") {
      this.#counts.post += Number(!more);
      this.#counts.comment += rowsIn("comments");
      this.#counts["logged vote"] += rowsIn("votes");
    } else {
      this.#databases = Math.max(this.#databases, id + 1);
      this.#counts.account += rowsIn("usernames");
      this.#counts.subreddit += rowsIn("subreddits");
    }
  }

  /** What a site must have in order to take it. */
  get needs(): Pick<Plan, "schemas" | "shards" | "databases"> {
    return { schemas: this.#schemas, shards: [...this.#shards], databases: this.#databases };
  }

  get posts(): number {
    return this.#counts.post;
  }

  get summary(): string {
    const counts = Object.entries(this.#counts).map(([noun, count]) => counted(count, noun));
    return new Intl.ListFormat("en-GB").format(counts);
  }
}

export const postsIn = (pages: Page[]): number => pages.filter(({ owner, more }) => owner === "post" && !more).length;
