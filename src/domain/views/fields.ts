import { z } from "zod";

// This folder declares the shape of each reply once. The services' types, the client's and the OpenAPI document all
// come from it. Nothing parses a reply: the compiler checks it.

export const Time = z.iso.datetime();
export const NextCursor = z.string().nullable().describe("Null at the end");

// The generator would document only the first value of a literal.
export const Direction = z.literal([1, 0, -1]).meta({ type: "integer", enum: [1, 0, -1] });
