import { type Diagnostic, describe, gistOf } from "../model/errors.ts";

/** Warnings, each once. Runs and settings repeat one warning with different figures, and the first is kept. */
export class Warnings {
  private readonly byKey = new Map<string, Diagnostic>();

  add(warnings: readonly Diagnostic[]): void {
    for (const warning of warnings) {
      const key = describe({ place: warning.place, message: gistOf(warning) });
      if (!this.byKey.has(key)) this.byKey.set(key, warning);
    }
  }

  list(): Diagnostic[] {
    return [...this.byKey.values()];
  }
}
