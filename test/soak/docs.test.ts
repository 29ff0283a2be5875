import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../cli/package-path.ts";
import { startServer } from "../support/server.ts";
import { curlBlocks, runInShell } from "../support/shell-blocks.ts";

/** Each page, and the command whose site it is written for: `dev` has the demo. */
const PAGES = [
  ["docs/api.md", "serve"],
  ["README.md", "dev"],
] as const;

test.each(PAGES.filter(([page]) => existsSync(packagePath(page))))(
  "the curl commands in %s do what it shows",
  async (page, command) => {
    const blocks = curlBlocks(readFileSync(packagePath(page), "utf8"));
    expect(blocks).not.toEqual([]);
    const server = await startServer({ command });
    onTestFinished(() => server.stop());
    const printed = await runInShell(
      blocks.map(({ script }) => script),
      server,
    );
    const results = blocks.map(({ shown }, i) => shown && JSON.parse(printed[i]));
    expect(results).toMatchObject(blocks.map(({ shown }) => shown));
  },
);
