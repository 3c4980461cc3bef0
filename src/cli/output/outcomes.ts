// What standard error says of a command's runs: each failure as it comes, and at the end what they had in common.
import type { RunResult } from "../../experiment/design.ts";
import { Warnings } from "../../experiment/warnings.ts";
import { type Diagnostic, RunError } from "../../model/errors.ts";
import { say, show, warn } from "./messages.ts";
import { Stats } from "./stats.ts";

export type Outcome = Pick<RunResult, "setting" | "run" | "stats" | "warnings" | "failure"> &
  Partial<Pick<RunResult, "seconds">>;

/** Later failures get one line each. */
const FAILURES_IN_FULL = 5;

export class Outcomes {
  private readonly warnings = new Warnings();
  private failure: Diagnostic | undefined;

  /** With many runs, `repeat` gives the command that makes one of them by itself. */
  constructor(
    private readonly repeat?: (setting: number, run: number) => string,
    readonly stats = new Stats(),
  ) {}

  add(outcome: Outcome): void {
    const { setting, run, warnings, failure } = outcome;
    this.stats.add(outcome);
    this.warnings.add(warnings);
    this.failure ??= failure;
    if (!failure || !this.repeat) return;
    const command = this.repeat(setting, run);
    if (this.stats.endings.error > FAILURES_IN_FULL) {
      say(`also failed: ${command}`);
      return;
    }
    show([{ ...failure, message: `${failure.message} (run ${run})` }]);
    say(`  to repeat it: ${command}`);
  }

  /** Says the warnings and notes, and throws if a run failed. */
  conclude(): void {
    const { stats, failure } = this;
    warn(this.warnings.list());
    if (!failure && !stats.cut) for (const note of stats.notes()) say(`note: ${note}`);
    if (failure)
      throw new RunError(this.repeat ? { message: `${stats.endings.error} of ${stats.runs} runs failed` } : failure);
  }
}
