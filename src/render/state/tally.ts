// A state with no shape, as a table for each object in which like parts share a line.
import type { Schema, Type, Value } from "../../algebra/csets/schema.ts";
import { rounded } from "../text.ts";
import type { DrawnTables } from "./tables.ts";

export interface TallyLine {
  /** The oldest part on this line. */
  readonly row: number;
  readonly count: number;
  readonly cells: readonly string[];
}

export interface Tally {
  readonly kind: "table";
  /** For each object, its commonest lines, and how many parts those leave out. */
  readonly tables: readonly { readonly size: number; readonly lines: readonly TallyLine[]; readonly others: number }[];
}

const MOST_LINES = 12;

export function cellText(schema: Schema, type: Type, value: Value): string {
  if (type.kind === "part") return `${schema.objects[type.object].name} ${Number(value) + 1}`;
  if (type.kind === "bool") return String(Boolean(value));
  if (typeof value !== "number") return String(value);
  return type.kind === "enum" ? type.values[value] : rounded(value);
}

export function tally(schema: Schema, all: DrawnTables): Tally {
  const tables = schema.objects.map(({ fields }, object) => {
    const { size, columns } = all[object];
    const order = (a: number, b: number) => {
      for (const column of columns) if (column[a] !== column[b]) return column[a] < column[b] ? -1 : 1;
      return 0;
    };
    const rows = Array.from({ length: size }, (_, row) => row).sort(order);
    const groups: { row: number; count: number }[] = [];
    for (let [start, end] = [0, 1]; start < size; end++) {
      if (end < size && order(rows[start], rows[end]) === 0) continue;
      groups.push({ row: rows[start], count: end - start });
      start = end;
    }
    const lines = groups
      .sort((a, b) => b.count - a.count || a.row - b.row)
      .slice(0, MOST_LINES)
      .map((line) => ({
        ...line,
        cells: fields.map(({ type }, field) => cellText(schema, type, columns[field][line.row])),
      }));
    return { size, lines, others: lines.reduce((left, { count }) => left - count, size) };
  });
  return { kind: "table", tables };
}
