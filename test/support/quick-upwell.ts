// `upwell serve` with the tests' own bundler. Node runs this file through tsx.
import { Command } from "commander";
import { serveCommand } from "../../cli/serve.ts";
import { serveQuickly } from "./quick-serve.ts";

await new Command().addCommand(serveCommand(serveQuickly)).parseAsync();
