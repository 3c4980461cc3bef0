/** Lines and columns count from 1. Line 0 stands for the whole file, or for a model with no text. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic {
  readonly place?: Place;
  readonly message: string;
  /** What to write instead. */
  readonly mend?: string;
}

export function describe({ place, message, mend }: Diagnostic): string {
  const where = place && (place.line > 0 ? `${place.file}:${place.line}:${place.column}` : place.file);
  return `${where ? `${where}: ` : ""}${message}${mend ? `\n  ${mend}` : ""}`;
}

/** The message without its figures, by which a warning is known when it comes again. */
export const gistOf = ({ message }: Diagnostic): string => message.replace(/\b\d[\d.,e+-]*/g, "");

/** A bad model, option or data file. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(...diagnostics: Diagnostic[]) {
    super(diagnostics.map(describe).join("\n"));
    this.diagnostics = diagnostics;
  }
}

/** A sound model that went wrong as it ran. */
export class RunError extends Error {
  override readonly name = "RunError";
  readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(describe(diagnostic));
    this.diagnostic = diagnostic;
  }
}

/** What went wrong in an expression or a statement, before its place and time are known. */
export class Fault extends Error {}
