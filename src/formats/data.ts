// The data files of a model, as text, and how a fault in one is placed.
import { type Diagnostic, InputError, type Place } from "../model/errors.ts";
import type { DataFile, Model } from "../model/model.ts";
import { statementsIn } from "../model/statements.ts";

/** The text of each file, by its path as the model has it. */
export type DataFiles = ReadonlyMap<string, string>;

export interface DataPath {
  readonly path: string;
  readonly place: Place;
}

/** Each file that the model reads, with the first place that names it. */
export function dataPaths(model: Model): DataPath[] {
  const built = statementsIn(model.blocks.flatMap(({ body }) => body)).flatMap((statement) =>
    statement.kind === "build" && "file" in statement.builder
      ? [{ path: statement.builder.file.path, place: statement.place }]
      : [],
  );
  const named = [...built, ...model.series.map(({ series, place }) => ({ path: series.file.path, place }))];
  return named.filter(({ path }, index) => named.findIndex((other) => other.path === path) === index);
}

/** One file's text. Readers keep offsets into it, and lines are counted only for a message. */
export class Source {
  readonly path: string;
  readonly text: string;
  /** What a reader skipped or assumed, to be shown as warnings. */
  readonly notes: Diagnostic[];

  constructor(path: string, text: string, notes: Diagnostic[] = []) {
    this.path = path;
    this.text = text;
    this.notes = notes;
  }

  placeAt(offset: number): Place {
    const breaks = /\r\n?|\n/g;
    let [line, start] = [1, 0];
    while (breaks.test(this.text) && breaks.lastIndex <= offset) [line, start] = [line + 1, breaks.lastIndex];
    return { file: this.path, line, column: offset - start + 1 };
  }

  lineAt(offset: number): number {
    return this.placeAt(offset).line;
  }

  fault(offset: number, message: string, mend?: string): InputError {
    return new InputError({ place: this.placeAt(offset), message, ...(mend && { mend }) });
  }

  note(offset: number, message: string, mend?: string): void {
    this.notes.push({ place: this.placeAt(offset), message, ...(mend && { mend }) });
  }
}

/** What the file's reader notes is added to `notes`. */
export function sourceOf({ path }: DataFile, place: Place, data: DataFiles, notes?: Diagnostic[]): Source {
  const text = data.get(path);
  if (text !== undefined) return new Source(path, text, notes);
  const mend = 'give the option "data", which loadData(model) of pushout/node reads from disk';
  throw new InputError({ place, message: `the data file "${path}" was not given`, mend });
}

/** A cell or a name as a message shows it. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}
