import { createCipheriv, createDecipheriv, createSecretKey, type KeyObject } from "node:crypto";
import { Refusal } from "../domain/errors.ts";
import { keyedHash } from "./hashes.ts";

// Cursors are encrypted, and numbers in them have one width, so they show nothing of an item's effective score.
// The scope names the listing. It is authenticated, so a cursor opens only where it was made.
const NONCE = 12;
const TAG = 16;

let key: KeyObject | undefined;
const cursorKey = (): KeyObject => (key ??= createSecretKey(keyedHash("key", "cursors")));

export function badCursor(): Refusal {
  return new Refusal("invalid_cursor", "the cursor is not one that this listing gave out", { field: "cursor" });
}

function seal(scope: string, plain: Uint8Array): string {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE));
  const cipher = createCipheriv("aes-256-gcm", cursorKey(), nonce).setAAD(Buffer.from(scope));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString("base64url");
}

function open(scope: string, cursor: string): Buffer {
  const bytes = Buffer.from(cursor, "base64url");
  try {
    const decipher = createDecipheriv("aes-256-gcm", cursorKey(), bytes.subarray(0, NONCE), { authTagLength: TAG });
    decipher.setAAD(Buffer.from(scope)).setAuthTag(bytes.subarray(-TAG));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE, -TAG)), decipher.final()]);
  } catch {
    throw badCursor();
  }
}

/** Named numbers, and then a `list` of any length. */
export interface CursorFormat<Field extends string> {
  seal(scope: string, values: Record<Field, number>, list?: number[]): string;
  open(scope: string, cursor: string): Record<Field, number> & { list: number[] };
}

export function cursorFormat<Field extends string>(...fields: Field[]): CursorFormat<Field> {
  return {
    seal: (scope, values, list = []) =>
      seal(scope, new Uint8Array(Float64Array.of(...fields.map((field) => values[field]), ...list).buffer)),
    open(scope, cursor) {
      const plain = open(scope, cursor);
      if (plain.length < 8 * fields.length) throw badCursor();
      const numbers = Array.from({ length: plain.length >> 3 }, (_, i) => plain.readDoubleLE(8 * i));
      const named = Object.fromEntries(fields.map((field, i) => [field, numbers[i]])) as Record<Field, number>;
      return { ...named, list: numbers.slice(fields.length) };
    },
  };
}

export const sealName = (scope: string, name: string): string => seal(scope, Buffer.from(name));
export const openName = (scope: string, cursor: string): string => open(scope, cursor).toString();
