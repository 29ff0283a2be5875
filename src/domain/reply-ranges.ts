const EXCEPTIONS_PER_RANGE = 30;

/** The most ids, and the most ranges, that one request may ask for. No stub holds as many. */
export const MAX_LISTED = 2000;
export const MAX_RANGES = 100;

/**
 * One parent's replies with ids over `above` and up to `upTo`, less some. It stands for replies too many to list.
 * Votes cannot change what it holds, as they would with "the replies below this score".
 */
export interface ReplyRange {
  parent: number;
  above: number;
  upTo: number;
  except: number[];
}

/** Ranges that hold every reply but these, each once. There are several, so that each is short enough for a URL. */
export function rangesWithout(parent: number, known: number[]): ReplyRange[] {
  const sorted = known.toSorted((a, b) => a - b);
  const ranges: ReplyRange[] = [];
  for (let start = 0; start <= sorted.length; start += EXCEPTIONS_PER_RANGE) {
    const end = start + EXCEPTIONS_PER_RANGE;
    const [above = 0, upTo = Number.MAX_SAFE_INTEGER] = [sorted[start - 1], sorted[end - 1]];
    ranges.push({ parent, above, upTo, except: sorted.slice(start, end) });
  }
  return ranges;
}

/** Letters and digits only, like the ids that it is listed among. Base 32 has no x. */
export function formatRange({ parent, above, upTo, except }: ReplyRange): string {
  return [parent, above, upTo, ...except].map((id) => `x${id.toString(32)}`).join("");
}

export function parseRange(text: string): ReplyRange | null {
  if (!/^(x[\da-v]{1,11}){3,33}$/.test(text)) return null;
  const [, ...fields] = text.split("x");
  const [parent = 0, above = 0, upTo = 0, ...except] = fields.map((field) => parseInt(field, 32));
  return { parent, above, upTo, except };
}
