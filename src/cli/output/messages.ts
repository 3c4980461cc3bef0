// What the command says on standard error, and its exit status.
import { report } from "../../frontend/language/report.ts";
import { type Diagnostic, describe, InputError, RunError } from "../../model/errors.ts";
import { ClosedPipe, stderr } from "./sink.ts";

/** The text of each file and flag that has been read, by the name that places give it. */
export const sources = new Map<string, string>();

/** Finding a line means reading up to it, so only this many diagnostics of a batch show theirs. */
const EXCERPTS = 200;

/** A mistyped command may put the address of a queue into any message. */
export const withoutPasswords = (text: string): string => text.replace(/(rediss?:\/\/).*@/gi, "$1***@");

export function say(message: string): void {
  stderr.write(`${withoutPasswords(message)}\n`);
  stderr.flush();
}

export function show(diagnostics: readonly Diagnostic[]): void {
  for (const [k, diagnostic] of diagnostics.entries()) {
    say(report(diagnostic, (file) => (k < EXCERPTS ? sources.get(file) : undefined)));
  }
}

const warned = new Set<string>();

/** Each warning is said once, though a check before the runs and the runs themselves may both give it. */
export function warn(warnings: readonly Diagnostic[]): void {
  const fresh = warnings.filter((warning) => !warned.has(describe(warning)) && warned.add(describe(warning)));
  show(fresh.map((warning) => ({ ...warning, message: `warning: ${warning.message}` })));
}

/** Says what went wrong. */
export function exitStatus(error: unknown): number {
  if (error instanceof ClosedPipe) return 0;
  if (error instanceof InputError) {
    show(error.diagnostics);
    return 2;
  }
  if (error instanceof RunError) show([error.diagnostic]);
  else if (process.env.PUSHOUT_DEBUG && error instanceof Error) say(error.stack ?? error.message);
  else say(`internal error: ${error}\n  please report this with the model; PUSHOUT_DEBUG=1 shows where it happened`);
  return 1;
}
