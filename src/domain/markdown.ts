import { LRUCache } from "lru-cache";
import MarkdownIt, { type MarkdownIt as Renderer, type Token } from "markdown-it";
import { countMarks, encodedSize, htmlLimit, MAX_HTML_BYTES } from "./sizes.ts";
import { firstCodePoints } from "./text.ts";

// A few characters can ask for a huge table, or repeat one long link many times. Text that would grow past
// these multiples of its length is shown as it was typed.
const TOKENS_PER_CHARACTER = 3;
const HTML_PER_CHARACTER = 12;
const ALLOWANCE = 200;
/** Bounds the time that one text takes to parse. */
const MAX_MARKS = 25_000;
/** A character that is shown as typed takes at most ten bytes: `&amp;quot;` in Reddit's dialect. */
const ALWAYS_FITS = MAX_HTML_BYTES / 10 - 10;

class TooBig extends Error {}

function createRenderer(): Renderer {
  // The default preset escapes HTML. Images are off because loading one would tell its host who is reading.
  const markdown = new MarkdownIt({ linkify: true }).disable("image");
  markdown.validateLink = (url: string): boolean => /^(https?:\/\/|mailto:|\/(?![/\\])|#)/i.test(url);
  markdown.block.State = class extends markdown.block.State {
    override push(...args: [type: string, tag: string, nesting: 1 | 0 | -1]): Token {
      if (this.tokens.length > TOKENS_PER_CHARACTER * (this.src.length + ALLOWANCE)) throw new TooBig();
      return super.push(...args);
    }
  };
  return markdown;
}

let made: Renderer | undefined;
const renderer = (): Renderer => (made ??= createRenderer());

/** Null for text that is too big once parsed. */
function parse(text: string): Token[] | null {
  if (countMarks(text) > MAX_MARKS) return null;
  try {
    return renderer().parse(text, {});
  } catch (error) {
    if (error instanceof TooBig) return null;
    throw error;
  }
}

/** The content security policy allows no inline style, and a wide table must scroll from the keyboard. */
function adjust(token: Token): void {
  const style = token.attrGet("style");
  if (style) token.attrs = [["align", `${style}`.replace("text-align:", "")]];
  else if (token.type === "table_open") token.attrSet("tabindex", "0");
  else if (token.type === "link_open") token.attrSet("rel", "nofollow ugc noopener");
}

/** Only an imported text can be so long that its end is cut. */
function asTyped(text: string): string {
  const html = `<pre>${renderer().utils.escapeHtml(text)}</pre>\n`;
  return encodedSize(html) <= MAX_HTML_BYTES ? html : asTyped(`${firstCodePoints(text, ALWAYS_FITS)}…`);
}

function render(text: string): string {
  const [markdown, tokens] = [renderer(), parse(text)];
  tokens?.flatMap((token) => token.children ?? token).forEach(adjust);
  const html = tokens && markdown.renderer.render(tokens, markdown.options, {});
  const fits = html !== null && html.length <= HTML_PER_CHARACTER * (text.length + ALLOWANCE);
  return fits && encodedSize(html) <= htmlLimit(text) ? html : asTyped(text);
}

const rendered = new LRUCache<string, string>({
  maxSize: 5_000_000,
  sizeCalculation: (html, text) => 100 + html.length + text.length,
  memoMethod: render,
});

/** The only way that users' text becomes HTML. It keeps within `htmlLimit`, and remembers recent texts. */
export const renderMarkdown = (text: string): string => rendered.memo(text);

const wordsOf = ({ type, content, children }: Token): string =>
  children?.map(wordsOf).join("") ?? (type.endsWith("break") ? " " : content);

/** The words without their mark-up, on one line. It is text, not HTML. */
export const plainText = (text: string): string =>
  (parse(text)?.map(wordsOf).join(" ") ?? text).replace(/\s+/g, " ").trim();

/** Where the text's links lead once it is rendered. Text without the marks that any link needs is not parsed. */
export function linkTargets(text: string): string[] {
  const tokens = /\/\/|\][(:]/.test(text) ? parse(text) : null;
  const links = (tokens ?? []).flatMap(({ children }) => children ?? []).filter(({ type }) => type === "link_open");
  return links.map((link) => `${link.attrGet("href")}`);
}
