// A diagnostic as a person reads it: the place, the fault, the line with a caret, the mend.
import { type Diagnostic, describe, type Place } from "../../model/errors.ts";
import { plainLines } from "./lines.ts";

/** The text of a file that a place may name. */
export type Sources = (file: string) => string | undefined;

/** A long line is shown this far on each side of the caret. */
const REACH = 100;

function lineAt(text: string, line: number): string | undefined {
  return plainLines(text).split("\n", line)[line - 1];
}

function excerpt({ file, line, column }: Place, sources: Sources): string[] {
  const text = line > 0 ? sources(file) : undefined;
  // Control characters would act on the terminal.
  const whole = text && lineAt(text, line)?.replace(/[^\P{Cc}\t]/gu, "\uFFFD");
  if (!whole) return [];
  const caret = Math.max(0, column - 1);
  const before = (caret > REACH ? "..." : "") + whole.slice(Math.max(0, caret - REACH), caret);
  const after = whole.slice(caret, caret + REACH) + (whole.length > caret + REACH ? "..." : "");
  const indent = before.replace(/\p{M}/gu, "").replace(/[^\t]/gu, " ");
  return [`  ${line} | ${before}${after}`.trimEnd(), `  ${" ".repeat(String(line).length)} | ${indent}^`];
}

export function report({ place, message, mend }: Diagnostic, sources: Sources): string {
  const shown = place ? excerpt(place, sources) : [];
  return [describe({ place, message }), ...shown, ...(mend ? [`  ${mend}`] : [])].join("\n");
}
