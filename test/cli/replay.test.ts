import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { packagePath } from "../../cli/package-path.ts";
import { readVoteLog } from "../../simulator/vote-log.ts";
import { folderWith } from "../support/command.ts";

const HEADER = "seconds,item,voter,value\n";
const read = (text: string) => readVoteLog(`${folderWith({ "log.csv": text })}/log.csv`);

function simulate(...args: string[]) {
  const options = { cwd: packagePath(), encoding: "utf8" as const };
  return spawnSync(process.execPath, ["--import=tsx", "simulator/main.ts", "--quick", ...args], options);
}

test("a log is read in time order, whatever its columns' order, quoting and line ends", () => {
  expect(read('\uFEFFvalue,note,voter,item,seconds\r\n1,,a,"x, y",7.5\r\n\r\n-1,late,b,z,2\r\n')).toEqual([
    { seconds: 2, item: "z", voter: "b", value: -1 },
    { seconds: 7.5, item: "x, y", voter: "a", value: 1 },
  ]);
});

test.for([
  ["", "it holds no votes"],
  [HEADER, "it holds no votes"],
  ["time,item,value\n0,1,1", "the header lacks seconds, voter"],
  [`${HEADER}0,1,1,1\n5,1,2,0`, "line 3: value must be 1 or -1"],
  [`${HEADER},1,1,1`, "line 2: seconds must be a number"],
  [`${HEADER}0,,1,1`, "line 2: item is empty"],
  [`${HEADER}0,1,1`, "on line 2"],
  [`${HEADER}0,1,2,1\n9,1,2,-1`, "line 3: voter 2 has voted on item 1 already"],
])("a bad log is refused: %j", ([text, message]) => {
  expect(() => read(text)).toThrow(message);
});

test("the command prints each figure beside its bar", () => {
  // Twenty voters, an hour apart, each vote on half of twelve items.
  const rows = Array.from({ length: 120 }, (_, i) => {
    const voter = Math.floor(i / 6);
    return `${3600 * voter + i},${(voter + i) % 12},${voter},${i % 5 === 0 ? -1 : 1}`;
  });
  const { stdout } = simulate("--replay", `${folderWith({ "log.csv": HEADER + rows.join("\n") })}/log.csv`);
  expect(stdout).toContain("log.csv: 120 votes");
  expect(stdout).toMatch(/pairs with a vote +\| 50 +\| none/);
  expect(stdout.match(/% of items with a case +\| [\d.]+ +\| ≤ 2/g)).toHaveLength(3);
  expect(stdout.match(/% kept +\| [\d.]+ +\| ≥ 90/g)).toHaveLength(2);
  expect(stdout.match(/in the top ten +\| \d+ +\| ≥ 9/g)).toHaveLength(2);
  expect(stdout.match(/named by the sixth post +\| [\d.]+ +\| ≥ 50/g)).toHaveLength(2);
});

test("the command names a file that it cannot read, before it replays any", () => {
  const folder = folderWith({ "good.csv": `${HEADER}0,1,1,1` });
  expect(simulate("--replay", `${folder}/good.csv`, `${folder}/missing.csv`)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^error: cannot replay .*missing\.csv: .*no such file/),
  });
});
