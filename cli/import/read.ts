import path from "node:path";
import { nameKey } from "../../src/domain/community.ts";
import { figure } from "../../src/pages/words.ts";
import { percent, type Progress } from "../progress.ts";
import { Damage, linesOf } from "./lines.ts";
import { type Skip, SKIPS } from "./reasons.ts";
import { count } from "./report.ts";
import { readRow } from "./rows.ts";
import type { Run } from "./run.ts";

const LINES_PER_SAVE = 50_000;
/** A file is no dump if this many lines pass before its first row. */
const TIMEOUT_MS = 1000;
const NOT_ROWS: Skip[] = ["not_json", "not_utf8", "line_too_long", "not_a_row"];

const noDump = (reason: Skip): Error =>
  new Error(
    `it holds no post or comment; its first line is ${SKIPS[reason]}. A dump has one JSON object a line, ` +
      `and each line ends in \\n. For a JSON array, convert it with: jq -c '.[]'`,
  );

async function readFile(run: Run, { name, size }: Run["files"][number], progress: Progress): Promise<void> {
  const { state, staging } = run;
  const chosen = new Set(run.chosen);
  const label = path.basename(name);
  const now = Date.now();
  let number = 0;
  let savedAt = state.linesRead;
  let firstFault: Skip | undefined;
  for await (const { lines, bytesRead } of linesOf(name)) {
    for (const line of lines) {
      // A compressed file cannot be entered in the middle, so a resumed run passes over what it has.
      if (++number <= state.linesRead) continue;
      state.linesRead = number;
      const row = line ? readRow(line, chosen, now) : "line_too_long";
      if (row === null) continue;
      state.reading.rows++;
      const at = `${label}:${number}`;
      if (typeof row === "string" && NOT_ROWS.includes(row)) firstFault ??= row;
      else state.usableRows++;
      if (typeof row === "string") count(state.reading.skipped, row, at);
      else if (!staging.add({ ...row, at })) count(state.reading.skipped, "repeated", at);
      else if (row.item.subreddit_id) {
        const key = nameKey(row.item.subreddit_id);
        if (chosen.has(key) && !state.found.includes(key)) state.found.push(key);
      }
    }
    if (firstFault && state.usableRows === 0 && number > TIMEOUT_MS) break;
    if (number - savedAt >= LINES_PER_SAVE) {
      staging.save(state);
      savedAt = number;
    }
    progress.show(`Reading ${label}: ${figure(number)} lines${percent(bytesRead, size)}`);
  }
  if (firstFault && state.usableRows === 0) throw noDump(firstFault);
  if (state.usableRows === 0) state.reading.warnings.push(`${name} is empty.`);
}

/** Stages every row of every file. Nothing is sent before this ends, so a wrong file costs the site nothing. */
export async function readFiles(run: Run, progress: Progress): Promise<void> {
  const { state } = run;
  for (const file of run.files.slice(state.filesRead)) {
    try {
      await readFile(run, file, progress);
    } catch (error) {
      const { message } = error as Error;
      if (!(error instanceof Damage)) throw new Error(`${file.name}: ${message}`, { cause: error });
      state.reading.damaged.push(
        `${file.name} breaks off after line ${figure(state.linesRead)} (${message}). Download it again, and import it again.`,
      );
    }
    Object.assign(state, { filesRead: state.filesRead + 1, linesRead: 0, usableRows: 0 });
    run.staging.save(state);
  }
  progress.clear();
}
