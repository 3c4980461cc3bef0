// A run's parts as CSV: a table for each object, with a row for each part. Parts and links go by birth number.
import type { Type } from "../../algebra/csets/schema.ts";
import { textCell } from "../../formats/tables/csv.ts";
import { dateColumn } from "../../formats/tables/date-column.ts";
import { readable } from "../../runtime/scheduling/instants.ts";
import type { Run } from "../run.ts";

/** Which parts are written, and when. */
export interface PartTables {
  readonly at: "end" | "samples";
  /** Indices into the schema's objects. */
  readonly objects: readonly number[];
  /** Whether there is a `date` column, which is empty under a setting with no start. */
  readonly dated: boolean;
}

/** Takes whole rows of one table. `table` is an index into `PartTables.objects`. */
export type RowSink = (table: number, rows: string) => void;

/** Rows are handed on in pieces of about this many characters. */
const PIECE = 1 << 16;

/** Gives the cell for each of the engine's codes of a type. */
function cellsOf(run: Run, type: Type): (code: number) => string {
  if (type.kind === "part") {
    const { births } = run.columns(type.object);
    return (slot) => String(births[slot]);
  }
  if (type.kind !== "enum" && type.kind !== "string") return String;
  const texts = type.kind === "enum" ? type.values : run.strings;
  const cells = new Map<number, string>();
  return (code) => {
    let cell = cells.get(code);
    if (cell === undefined) {
      cell = textCell(texts[code]);
      if (cells.size < PIECE) cells.set(code, cell);
    }
    return cell;
  };
}

/** The parts that a run has now, oldest first. `lead` begins each row, and ends with a comma. */
export function writeParts(run: Run, tables: PartTables, lead: string, sink: RowSink): void {
  const { schema, schedule } = run.prepared.model;
  const time = readable(run.time);
  const start = `${lead}${time},${tables.dated ? `${dateColumn(schedule)?.(time) ?? ""},` : ""}`;
  for (const [table, object] of tables.objects.entries()) {
    const { slots, births, columns } = run.columns(object);
    const cells = schema.objects[object].fields.map(({ type }) => cellsOf(run, type));
    let rows = "";
    for (const slot of slots) {
      rows += start + births[slot];
      for (let field = 0; field < cells.length; field++) rows += `,${cells[field](columns[field][slot])}`;
      rows += "\n";
      if (rows.length < PIECE) continue;
      sink(table, rows);
      rows = "";
    }
    if (rows) sink(table, rows);
  }
}
