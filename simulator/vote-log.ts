import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { z } from "zod";

const Row = z.object({
  seconds: z
    .string()
    .regex(/^\d{1,10}(\.\d+)?$/, "must be a number of seconds from the start")
    .transform(Number),
  item: z.string().min(1, "is empty"),
  voter: z.string().min(1, "is empty"),
  value: z.enum(["1", "-1"], "must be 1 or -1").transform((value) => (value === "1" ? 1 : -1)),
});

export type LoggedVote = z.infer<typeof Row>;

function checkedHeader(header: string[]): string[] {
  const missing = Object.keys(Row.shape).filter((column) => !header.includes(column));
  if (missing.length > 0) throw new Error(`the header lacks ${missing.join(", ")}`);
  return header;
}

/** Reads a CSV file of each voter's one vote on each item, and returns the votes in time order. */
export function readVoteLog(file: string): LoggedVote[] {
  const seen = new Set<string>();
  const checkedRow = (record: unknown, { lines }: { lines: number }): LoggedVote => {
    const { data, error } = Row.safeParse(record);
    if (error) throw new Error(`line ${lines}: ${error.issues[0]!.path.join()} ${error.issues[0]!.message}`);
    const key = JSON.stringify([data.item, data.voter]);
    if (seen.has(key)) throw new Error(`line ${lines}: voter ${data.voter} has voted on item ${data.item} already`);
    seen.add(key);
    return data;
  };
  const votes = parse<LoggedVote, unknown>(readFileSync(file), {
    bom: true,
    trim: true,
    skip_empty_lines: true,
    columns: checkedHeader,
    on_record: checkedRow,
  });
  if (votes.length === 0) throw new Error("it holds no votes");
  return votes.toSorted((a, b) => a.seconds - b.seconds);
}

/** The percentage of all pairs of a voter and an item that have a vote. */
export function densityOf(votes: Pick<LoggedVote, "item" | "voter">[]): number {
  const count = (column: "item" | "voter"): number => new Set(votes.map((vote) => vote[column])).size;
  return (100 * votes.length) / (count("item") * count("voter"));
}
