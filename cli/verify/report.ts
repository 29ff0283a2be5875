import { type Finding, FINDING_KINDS } from "../../src/domain/repair.ts";

const SHOWN_PER_KIND = 10;
const LONGEST_VALUE = 120;

/** A value may quote what a user wrote, which must not drive the terminal. */
function brief(value: string): string {
  const plain = value.replaceAll(/[\p{Cc}\p{Cf}]/gu, "?");
  return plain.length > LONGEST_VALUE ? `${plain.slice(0, LONGEST_VALUE)}…` : plain;
}

export function describeFaults(findings: Finding[]): string {
  const sections = [...Map.groupBy(findings, ({ kind }) => kind)].flatMap(([kind, group]) => [
    `${FINDING_KINDS[kind]}: ${group.length}`,
    ...group
      .slice(0, SHOWN_PER_KIND)
      .map(({ subject, held, expected }) => `  ${subject}: found ${brief(held)}; expected ${brief(expected)}`),
    ...(group.length > SHOWN_PER_KIND ? [`  and ${group.length - SHOWN_PER_KIND} more, which --json lists`] : []),
  ]);
  return sections.join("\n");
}
