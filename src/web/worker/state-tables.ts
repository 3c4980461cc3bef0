// A state as tables, ready to be shown.
import type { Scene } from "../../render/state/scene.ts";
import type { Tally } from "../../render/state/tally.ts";
import { type LiveTable, valueText } from "./tables.ts";

/** The parts of one object, like ones sharing a line. */
export interface TableSummary {
  readonly name: string;
  readonly size: number;
  readonly fields: readonly string[];
  /** `part` is the oldest on its line. */
  readonly lines: readonly { part: number; count: number; cells: readonly string[]; colour?: string }[];
  readonly others: number;
}

export function summaries({ schema, layers }: Scene, tally: Tally, tables: readonly LiveTable[]): TableSummary[] {
  return tally.tables.map(({ lines }, object) => {
    const { name, fields } = schema.objects[object];
    const { size } = tables[object];
    const { births, columns } = lines.length > 0 ? tables[object] : { births: [], columns: [] };
    const own = layers.find(({ colouring, legend }) => colouring.object === object && legend.kind === "classes");
    // By value, so that lines keep their places as the counts change.
    const order = (a: number, b: number) => {
      const column = columns.find((values) => values[a] !== values[b]);
      return column && column[a] < column[b] ? -1 : 1;
    };
    const shown = lines
      .toSorted((a, b) => order(a.row, b.row))
      .map(({ row, count }) => ({
        part: births[row],
        count,
        cells: fields.map(({ type }, field) =>
          type.kind === "part"
            ? `${schema.objects[type.object].name} ${tables[type.object].births[Number(columns[field][row])]}`
            : valueText(schema, type, columns[field][row]),
        ),
        colour: own?.colours[own.classes[row] - 1],
      }));
    const others = lines.reduce((left, { count }) => left - count, size);
    return { name, size, fields: fields.map((field) => field.name), lines: shown, others };
  });
}
