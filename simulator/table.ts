import type { Outcome } from "./run.ts";
import type { Figure } from "./trial.ts";

const written = (value: number): string =>
  (value + 0).toLocaleString("en", { maximumFractionDigits: 1, signDisplay: "negative" });

function range(values: number[]): string {
  if (values.length === 0) return "";
  const [low, high] = [written(Math.min(...values)), written(Math.max(...values))];
  return low === high ? low : `${low} to ${high}`;
}

function bar({ atMost, atLeast }: Figure): string {
  if (atMost !== undefined) return atMost === atLeast ? `${atMost}` : `≤ ${atMost}`;
  return atLeast === undefined ? "none" : `≥ ${atLeast}`;
}

/** A Markdown table that also reads well in a terminal. */
export function markdown([head = [], ...rows]: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]!.length)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** Each figure is its range over the seeds. */
export function table(outcomes: Outcome[]): string {
  const head = ["Scenario", "Figure", "Upwell", "Bar", "Plain counting"];
  const rows = outcomes.map(({ scenario, figures, holds }, i) => [
    scenario === outcomes[i - 1]?.scenario ? "" : scenario,
    figures[0]!.name,
    range(figures.map(({ value }) => value)),
    bar(figures[0]!) + (holds ? "" : " MISSED"),
    range(figures.flatMap(({ plain }) => plain ?? [])),
  ]);
  return markdown([head, ...rows]);
}
