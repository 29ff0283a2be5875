import type { Command } from "commander";
import { counted } from "../../src/pages/words.ts";
import { Operator, siteCommand, type SiteOptions } from "../operator.ts";
import { Pace, positive, rateOption } from "../pace.ts";
import { Progress } from "../progress.ts";
import { describeFaults } from "./report.ts";
import { findingsOf, Survey } from "./survey.ts";

interface CommandOptions extends SiteOptions {
  repair?: boolean;
  json?: boolean;
  patience: number;
  rate: number;
}

async function verify(options: CommandOptions): Promise<void> {
  const { repair, patience } = options;
  const survey = new Survey(Operator.connect(options), new Pace(options.rate), new Progress());
  const faults = await survey.confirm(await survey.check(), patience);
  const found = findingsOf(faults);
  const left = repair ? findingsOf(await survey.repair(faults, patience)) : found;
  if (left.length > 0) process.exitCode = 1;
  if (options.json) return console.log(JSON.stringify({ checked: survey.counts, found, left }, null, 2));
  console.log(`Checked ${survey.summary}.`);
  if (found.length === 0) return console.log("Every copy agrees with its owner.");
  console.log(describeFaults(found));
  if (!repair)
    console.log(`Found ${counted(found.length, "difference")}. Run upwell verify --repair to mend the copies.`);
  else if (left.length === 0) console.log(`Repaired ${counted(found.length, "difference")}.`);
  else console.log(`\n${counted(left.length, "difference")} could not be repaired:\n${describeFaults(left)}`);
}

export function verifyCommand(): Command {
  return siteCommand("verify")
    .description("compare vote logs, tallies, shards, rankings and D1, while the site serves")
    .option("--repair", "mend what differs")
    .option("--json", "print the report as JSON")
    .option("--patience <seconds>", "how long a copy may lag before it counts as wrong", positive, 20)
    .addOption(rateOption())
    .action(verify);
}
