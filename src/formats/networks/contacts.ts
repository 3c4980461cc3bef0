// Reads a timed contact list: an edge list whose rows have a time, and perhaps an end or a duration.
import { REAL } from "../../model/expressions.ts";
import type { Contacts, TimeScale } from "../../model/model.ts";
import { quoted, type Source } from "../data.ts";
import type { CellTypes } from "../tables/cells.ts";
import type { DataTable } from "../tables/columns.ts";
import { DAY_MS } from "../tables/dates.ts";
import { folded, resembled, stem } from "../tables/names.ts";
import { GIVE_UNIT, refuseCodedDates, refuseOtherUnit, refuseSplitTime } from "../tables/time-units.ts";
import { END_NAMES, readEdgeList } from "./edge-list.ts";

export interface ContactList {
  /** One row for each node. */
  readonly nodes: DataTable;
  /** For each contact, the rows of its two ends in `nodes`, one after the other. */
  readonly ends: Float64Array;
  directed(contact: number): boolean;
  /** When each contact begins and ends, in the file's own time. */
  readonly from: Float64Array;
  readonly to: Float64Array;
  /** From that time to the model's. Dates are in days already. */
  readonly scale: TimeScale;
}

const DATES = ["date", "datetime"];
const TIMES = ["t", "time", "timestamp", "start", "onset", ...DATES];
const LENGTHS = ["end", "terminus", "stop", "finish", "until", "offset", "duration"];
const NUMBERS = [...TIMES, ...LENGTHS];
const ENDS = [
  [...END_NAMES[0], "i", "node1", "id1", "tail"],
  [...END_NAMES[1], "j", "node2", "id2", "head"],
];
const NAME_THEM = 'name the columns in order, as in columns = "t, src, tgt" or columns = "src, tgt, t, duration"';

/**
 * Whether three unnamed columns look like two ends and then a time or a weight: the last is far above every number
 * before it, or the second has much more in common with the first than with the last.
 */
function startsWithEnds(times: Float64Array, ends: Float64Array, { columns }: DataTable): boolean {
  const ids = (columns[0].labels ?? []).map(Number);
  const [second, third] = [0, 1].map((end) => times.map((_, row) => ids[ends[2 * row + end]]));
  const highest = (values: Float64Array) => values.reduce((a, b) => Math.max(a, b), 1);
  const bound = 10 * Math.max(highest(times), highest(second));
  if (times.length > 0 && third.every((value) => value >= bound)) return true;
  const nodes = new Set(second);
  const shared = (values: Float64Array) => new Set(values.filter((value) => nodes.has(value))).size;
  return !ids.some(Number.isNaN) && shared(times) > Math.max(4, 2 * shared(third));
}

/** With `duration` given, a column such as `end_time` would be passed over in silence. */
function checkUnreadEnd(source: Source, { gaps }: DataTable): void {
  for (const { name, offset } of gaps?.unread ?? []) {
    const meant = resembled(name, ["end", "stop", "duration"]);
    const mend = `if it is, name it ${meant}; if not, give it a name that is less alike`;
    if (meant)
      throw source.fault(offset, `column ${quoted(name)} is not read, but could be a contact's ${meant}`, mend);
  }
}

export function readContacts(source: Source, types: CellTypes, contacts: Contacts): ContactList {
  const { schema } = types;
  const { graph, file, duration, scale } = contacts;
  const edge = schema.objects[graph.edge];
  // The times are read as if they were the edge's fields, after its own two links.
  const fields = [edge.fields[graph.src], edge.fields[graph.tgt], ...NUMBERS.map((name) => ({ name, type: REAL }))];
  const timed = { ...types, schema: { ...schema, objects: schema.objects.with(graph.edge, { ...edge, fields }) } };
  let assumed = false;
  const { nodes, edges, ends, names, directed } = readEdgeList(
    source,
    timed,
    { ...graph, src: 0, tgt: 1 },
    file.columns,
    {
      ends: ENDS,
      headings: TIMES,
      role: (name) => (name === "duration" ? "amount" : "time"),
      // Beside a column of times, a date is only a label.
      passedOver: (names) => (names.some((name) => TIMES.includes(name) && !DATES.includes(name)) ? DATES : []),
      unnamed(first, width) {
        assumed = width === 3;
        if (assumed) return ["t", "src", "tgt"];
        const message = `no header says which of the ${width} columns are a contact's time and its two ends`;
        throw source.fault(first.offsets[0], width < 3 ? "a contact needs three cells" : message, NAME_THEM);
      },
    },
  );
  const own = edge.fields.filter((_, field) => field !== graph.src && field !== graph.tgt);
  const unfilled = names.find(({ name }) => own.some((field) => folded(field.name) === stem(name)));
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
  const isEnd = length !== undefined && fields[length.field].name !== "duration";
  if (assumed && startsWithEnds(from, ends, nodes)) {
    throw source.fault(
      names[0].offset,
      "the first two columns look like the ends, so the first may not be the time",
      NAME_THEM,
    );
  }
  if (isEnd && Boolean(length.dated) !== Boolean(time.dated) && !length.values.every(Number.isNaN)) {
    throw source.fault(names[0].offset, "only one of a contact's start and end is a date", "write both in one way");
  }
  if (!length) checkUnreadEnd(source, edges);
  if (time.dated) refuseSplitTime(source, edges.gaps?.unread ?? []);
  for (const { field, dated } of length ? [time, length] : [time]) {
    const heading = names.find(({ name }) => stem(name) === fields[field].name);
    if (!heading || dated || scale.unit !== 1) continue;
    if (scale.start === 0) refuseCodedDates(source, heading, from, types.start);
    if (types.start !== undefined) refuseOtherUnit(source, heading, GIVE_UNIT);
  }
  // With dates, `unit` is that of durations alone. Sums are in whole milliseconds, so that contacts which touch still do.
  const lasting = (start: number, length: number) =>
    time.dated ? Math.round((start + length / scale.unit) * DAY_MS) / DAY_MS : start + length;
  const days = isEnd ? duration : (length?.values.find((each) => each >= 1) ?? duration);
  if (time.dated && scale.unit === 1 && days !== undefined && days >= 1 && !from.every(Number.isInteger)) {
    const mend = "for durations in seconds add unit = 86400, or in minutes unit = 1440";
    source.note(
      edges.offsetOf(0, time.field),
      `a duration of ${days} beside these times of day is taken in days`,
      mend,
    );
  }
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
      if (duration !== undefined) return lasting(start, duration);
      throw refuse(
        field,
        "nothing says how long this contact lasts",
        'give "duration = 20", say, or a column "end" or "duration"',
      );
    }
    const end = isEnd ? given : lasting(start, given);
    if (end < start) throw refuse(field, "this contact ends before it begins");
    return end;
  });
  const given = contacts.directed;
  return {
    nodes,
    ends,
    from,
    to,
    directed: given === undefined ? directed : () => given,
    scale: time.dated ? { ...scale, unit: 1 } : scale,
  };
}
