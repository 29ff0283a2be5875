import { Argument, Command, Option } from "commander";
import { backup } from "./backup.ts";
import { compare } from "./compare.ts";
import { cold } from "./edge/cold.ts";
import { cost, RUNS } from "./edge/cost.ts";
import { fresh } from "./edge/fresh.ts";
import { importSpeed } from "./import.ts";
import { latency } from "./latency.ts";
import { pages } from "./pages.ts";
import { sizes } from "./sizes/run.ts";
import { runPraw } from "../test/support/praw.ts";
import { type Workload, WORKLOADS } from "./workloads.ts";

const program = new Command("npm run bench --").description(
  "Measures Upwell on this machine. All load goes to loopback.",
);

const numbers = (list: string): number[] => list.split(",").map(Number);

function timed(name: string, description: string): Command {
  return program
    .command(name, { isDefault: name === "compare" })
    .description(description)
    .option("--seconds <number>", "the length of each run", Number, 10)
    .option("--seeds <list>", "one world is built per seed", numbers, [1]);
}

const workloads = (): Argument =>
  new Argument("[workloads...]").choices(WORKLOADS).default(WORKLOADS as readonly Workload[], "all");

timed("compare", "throughput beside the PostgreSQL and Redis baseline")
  .addArgument(workloads())
  .option("--chart <file>", "also draws the ratios as SVG")
  .action(compare);
timed("latency", "latency and freshness at half of peak load").addArgument(workloads()).action(latency);
timed("pages", "the web client's page of 200 comments").action(pages);

const SCENARIOS = { cold, cost, fresh };
const scenarios = Object.keys(SCENARIOS);
type EdgeOptions = Parameters<typeof cost>[0] & Parameters<typeof fresh>[0];

program
  .command("edge")
  .description("round trips, cost and freshness, with many isolates that are far from the objects")
  .addArgument(new Argument("[scenarios...]").choices(scenarios).default(scenarios, "all"))
  .option("--seed <number>", "of the site's data and traffic", Number, 1)
  .option("--seconds <number>", "cost, fresh: the length of each run of votes", Number, 20)
  .option("--isolates <number>", "cost, fresh: how many share the requests", Number, 8)
  .option("--users <list>", "cost: the daily users of each site to measure", numbers, [1000, 1_000_000])
  .addOption(new Option("--only <requests...>", "cost: prices just these, and no month").choices(RUNS))
  .option("--rate <number>", "fresh: votes a second", Number, 250)
  .action(async (chosen: (keyof typeof SCENARIOS)[], options: EdgeOptions) => {
    for (const name of chosen) await SCENARIOS[name](options);
  });
program
  .command("sizes")
  .description("every kind of request, warm and cold, on a site and on one with ten times the data")
  .option("--scale <number>", "of the larger site; 10 is 100,000 posts", Number, 10)
  .action(sizes);
program
  .command("import")
  .description("the speed and memory of upwell import")
  .option("--scale <number>", "1 is 3,300 posts and 3,700 comments", Number, 10)
  .action(importSpeed);
program.command("backup").description("upwell export, restore and verify, at two sizes").action(backup);
program
  .command("praw")
  .description("how long PRAW takes to read large threads")
  .action(() => runPraw(["time_threads.py"]));

await program.parseAsync();
