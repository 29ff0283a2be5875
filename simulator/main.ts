import { writeFileSync } from "node:fs";
import { Command } from "commander";
import { chart } from "./chart.ts";
import { cheapestGains } from "./cheapest.ts";
import { CHECK_SEEDS, type Outcome, replayLog, SCENARIOS, simulate, TUNING_SEEDS } from "./run.ts";
import { markdown, table } from "./table.ts";
import { type LoggedVote, readVoteLog } from "./vote-log.ts";

const CHART = `${import.meta.dirname}/../docs/integrity-rank.svg`;

const program = new Command("simulate")
  .description("Run the vote integrity rules against simulated attacks and honest crowds")
  .argument("[words]", "run only the scenarios whose names hold these words")
  .option("--quick", "use one tuning seed")
  .option("--tuning", "use the tuning seeds, and leave the check seeds unseen")
  .option("--replay <files...>", "replay vote logs instead: CSV with the columns seconds, item, voter and value")
  .option("--cheapest", "search for the cheapest ways to gain 100 points instead")
  .parse();
const { quick, tuning, cheapest, replay } = program.opts<
  Partial<Record<"quick" | "tuning" | "cheapest", true>> & { replay?: string[] }
>();
const [words = ""] = program.args;
const seeds = quick ? TUNING_SEEDS.slice(0, 1) : tuning ? TUNING_SEEDS : CHECK_SEEDS;

function report(outcomes: Outcome[]): void {
  const missed = outcomes.filter(({ holds }) => !holds).length;
  const verdict = missed === 0 ? "every bar holds" : `${missed} missed`;
  console.log(`${table(outcomes)}\n\nSeeds ${seeds.join(", ")}: ${verdict}.\n`);
  if (missed > 0) process.exitCode = 1;
}

function read(file: string): LoggedVote[] {
  try {
    return readVoteLog(file);
  } catch (error) {
    return program.error(`error: cannot replay ${file}: ${(error as Error).message}`, { exitCode: 2 });
  }
}

if (cheapest) {
  console.log(markdown(cheapestGains(seeds[0]!)));
} else if (replay) {
  if (words !== "") program.error("error: --replay runs no scenarios, so it takes no words");
  // Every file is read first, so that a bad one is reported at once.
  for (const [file, log] of replay.map((name) => [name, read(name)] as const)) {
    console.log(`${file}: ${log.length.toLocaleString("en")} votes\n`);
    report(replayLog(log, seeds));
  }
} else {
  const scenarios = SCENARIOS.filter(({ name }) => name.includes(words));
  if (scenarios.length === 0) program.error(`error: no scenario's name holds "${words}"`);
  report(simulate(scenarios, seeds));
  if (seeds === CHECK_SEEDS && words === "") {
    writeFileSync(CHART, chart(CHECK_SEEDS[0]!));
    console.log("Drew docs/integrity-rank.svg.");
  }
}
