// Reads a timed contact list: an edge list whose rows have a time, and perhaps an end or a duration.
import type { Schema } from "../../algebra/csets/schema.ts";
import { REAL } from "../../model/expressions.ts";
import type { Contacts } from "../../model/model.ts";
import { quoted, type Source } from "../data.ts";
import { type DataTable, folded } from "../tables/columns.ts";
import { END_NAMES, readEdgeList } from "./edge-list.ts";

export interface ContactList {
  /** One row for each node. */
  readonly nodes: DataTable;
  /** For each contact, the rows of its two ends in `nodes`, one after the other. */
  readonly ends: Float64Array;
  /** When each contact begins and ends, in the file's own time. */
  readonly from: Float64Array;
  readonly to: Float64Array;
}

const TIMES = ["t", "time", "timestamp", "start", "onset"];
const LENGTHS = ["end", "duration"];
const NUMBERS = [...TIMES, ...LENGTHS];
const ENDS = [
  [...END_NAMES[0], "i", "node1", "id1"],
  [...END_NAMES[1], "j", "node2", "id2"],
];
const NAME_THEM = 'name the columns in order, as in columns = "t, src, tgt" or columns = "src, tgt, t, duration"';

export function readContacts(source: Source, schema: Schema, { graph, file, duration }: Contacts): ContactList {
  const edge = schema.objects[graph.edge];
  // The times are read as if they were the edge's fields, after its own two links.
  const fields = [edge.fields[graph.src], edge.fields[graph.tgt], ...NUMBERS.map((name) => ({ name, type: REAL }))];
  const timed = { ...schema, objects: schema.objects.with(graph.edge, { ...edge, fields }) };
  let assumed = false;
  const { nodes, edges, ends, names } = readEdgeList(source, timed, { ...graph, src: 0, tgt: 1 }, file.columns, {
    ends: ENDS,
    headings: TIMES,
    unnamed(first, width) {
      assumed = width === 3;
      if (assumed) return ["t", "src", "tgt"];
      const message = `no header says which of the ${width} columns are a contact's time and its two ends`;
      throw source.fault(first.offsets[0], width < 3 ? "a contact needs three cells" : message, NAME_THEM);
    },
  });
  const own = edge.fields.filter((_, field) => field !== graph.src && field !== graph.tgt);
  const unfilled = names.find(({ name }) => own.some((field) => folded(field.name) === folded(name)));
  if (unfilled) {
    const message = `a contact may span many rows, so column ${quoted(unfilled.name)} cannot fill that field of ${edge.name}`;
    throw source.fault(unfilled.offset, message, "rename the field or the column");
  }

  const columnOf = (words: readonly string[], what: string) => {
    const found = edges.columns.filter(({ field }) => words.includes(fields[field].name));
    const which = found.map(({ field }) => quoted(fields[field].name)).join(" and ");
    if (found.length > 1) throw source.fault(names[0].offset, `${which} could each give ${what}`, "rename one of them");
    return found.at(0);
  };
  const time = columnOf(TIMES, "a contact's time");
  const length = columnOf(LENGTHS, "a contact's end");
  if (!time) {
    throw source.fault(
      names[0].offset,
      "none of the columns is a contact's time",
      'name it t, in the header or in "columns"',
    );
  }
  const from = time.values;
  const isEnd = length !== undefined && fields[length.field].name === "end";
  const to = from.map((start, row) => {
    const refuse = (field: number, message: string, mend?: string) =>
      source.fault(edges.offsetOf(row, field), message, mend);
    if (!Number.isFinite(start)) throw refuse(time.field, "this contact has no finite time");
    if (assumed && start < from[row - 1]) {
      throw refuse(time.field, "the first column falls here, so it may not be the time", NAME_THEM);
    }
    const given = length?.values[row] ?? Number.NaN;
    const { field } = length ?? time;
    if (Number.isNaN(given)) {
      if (duration !== undefined) return start + duration;
      throw refuse(
        field,
        "nothing says how long this contact lasts",
        'give "duration = 20", say, or a column "end" or "duration"',
      );
    }
    const end = isEnd ? given : start + given;
    if (end < start) throw refuse(field, "this contact ends before it begins");
    return end;
  });
  return { nodes, ends, from, to };
}
