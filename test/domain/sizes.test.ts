import * as fc from "fast-check";
import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/domain/markdown.ts";
import { encodedSize, htmlLimit } from "../../src/domain/sizes.ts";

const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const sent = (text) => Buffer.byteLength(JSON.stringify(text).replace(/[&<>]/g, (mark) => ESCAPES[mark]));

test("a text's HTML never passes the limit that its page allowed for", async () => {
  const pieces = [
    '"',
    "&",
    ">",
    "\0",
    "\u0001",
    "\n",
    " ",
    "\t",
    "a@b.co",
    "[a]",
    "*",
    "`",
    "|",
    "😀",
    "é",
    "http://a.co/",
  ];
  const unit = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(unit, fc.integer({ min: 1, max: 200 }), (parts, times) => {
      const text = `[a]: /${"é".repeat(50)}\n\n${parts.join("").repeat(times)}`;
      expect(encodedSize(text)).toBeGreaterThanOrEqual(sent(text));
      expect(sent(renderMarkdown(text))).toBeLessThanOrEqual(htmlLimit(text));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a text with too many marks to parse quickly is shown as typed", () => {
  const text = "a@b.co and ".repeat(13_000);
  expect(renderMarkdown(text)).toBe(`<pre>${text}</pre>\n`);
});
