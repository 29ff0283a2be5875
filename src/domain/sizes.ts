// Upper bounds on the bytes that users' text takes in a response. They need no rendering, so a page can be cut to size
// before it is rendered. `renderMarkdown` keeps within `htmlLimit`.

/** The most HTML for one text. A post and one comment of the largest size still fit in a response, with their sources. */
export const MAX_HTML_BYTES = 700_000;

/** Markdown's work and output grow with punctuation and line breaks, much more than with words. */
const MARKS = /[\n\r!-/:-@[-`{-~]/g;
const HTML_PER_MARK = 64;
const HTML_PER_BYTE = 3;
const HTML_ALLOWANCE = 600;

const count = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, "").length;

export const countMarks = (text: string): number => count(text, MARKS);

/** As a JSON string in UTF-8, with the entities that Reddit's dialect adds. */
export const encodedSize = (text: string): number =>
  Buffer.byteLength(JSON.stringify(text)) + 4 * count(text, /[&<>]/g);

/** The most that the text's HTML may take, by `encodedSize`. */
export const htmlLimit = (text: string, size = encodedSize(text)): number =>
  Math.min(MAX_HTML_BYTES, HTML_ALLOWANCE + HTML_PER_BYTE * size + HTML_PER_MARK * countMarks(text));

/** The text and its HTML together. */
export function renderedSize(text: string): number {
  const size = encodedSize(text);
  return size + htmlLimit(text, size);
}
