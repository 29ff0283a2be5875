import { defineConfig, type OxlintOverride } from "oxlint";

/** A folder of src/ may import only from those after it. platform/ and env.ts serve every layer above domain/. */
const LAYERS = ["routes", "pages", "jobs", "services", "durable-objects", "db", "platform", "domain"];

const NOT_THE_WORKER = {
  regex: "^(\\.\\./)+(cli|bench|simulator|scripts|test)/",
  message: "The Worker does not import its tools or tests.",
};

const IMPURE = {
  regex: "^(node:|cloudflare:|hono|drizzle-orm|(\\.\\./)+env\\.ts$)",
  message: "domain/ holds pure rules, with no I/O.",
};

const OBJECTS = ["account-shard", "post", "ranking"];

/** `own` is the object whose files are being linted, if any. */
function objectsAreOpaque(own?: string): { group: string[]; message: string } {
  const others = OBJECTS.filter((name) => name !== own);
  return {
    group: others.flatMap((name) => [`**/${name}/**`, `!**/${name}/client.ts`, `!**/${name}/messages.ts`]),
    message: "Reach an object only through its client.ts and messages.ts.",
  };
}

function restrictImports(layer: string, object?: string): OxlintOverride {
  const above = ["worker\\.ts", ...LAYERS.slice(0, LAYERS.indexOf(layer)).map((name) => `${name}/`)];
  const upward = { regex: `^(\\.\\./)+(${above.join("|")})`, message: `Imports point down: ${LAYERS.join(", ")}.` };
  const patterns = [upward, NOT_THE_WORKER, objectsAreOpaque(object), ...(layer === "domain" ? [IMPURE] : [])];
  return {
    files: [`src/${layer}/${object ? `${object}/` : ""}**`],
    rules: { "no-restricted-imports": ["error", { patterns }] },
  };
}

export default defineConfig({
  plugins: ["typescript", "import", "oxc", "unicorn", "vitest"],
  // The benchmark's fixed point of comparison, which must not change.
  ignorePatterns: ["bench/baseline"],
  options: { typeAware: true },
  categories: { correctness: "error" },
  rules: {
    // Without checkThenables, an unawaited Drizzle query passes, and never runs.
    "typescript/no-floating-promises": ["error", { checkThenables: true }],
    "typescript/no-misused-promises": "error",
    "typescript/no-explicit-any": "error",
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "vitest/expect-expect": ["error", { assertFunctionNames: ["expect*", "**.expect*", "assert*", "fc.assert"] }],
    "vitest/valid-expect": ["error", { maxArgs: 2 }],
    "oxc/no-barrel-file": "error",
    "no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_", varsIgnorePattern: "^_" }],
    eqeqeq: ["error", "always", { null: "ignore" }],
  },
  overrides: [
    ...LAYERS.map((layer) => restrictImports(layer)),
    ...OBJECTS.map((object) => restrictImports("durable-objects", object)),
    {
      files: ["src/domain/**"],
      rules: {
        "no-restricted-globals": ["error", "fetch", "crypto", "setTimeout", "performance"],
        "no-restricted-properties": [
          "error",
          { object: "Date", property: "now", message: "Take the time as an argument." },
          { object: "Math", property: "random", message: "Take randomness as an argument." },
        ],
      },
    },
  ],
});
