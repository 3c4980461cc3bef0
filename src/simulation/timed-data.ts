// The data files that follow the clock, in the model's own time: series, and the changes of contact lists.
import type { Timetable } from "../compiler/program.ts";
import { type DataFiles, sourceOf } from "../formats/data.ts";
import { type ContactList, readContacts } from "../formats/networks/contacts.ts";
import { readSeries } from "../formats/tables/series.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Model, TimeScale } from "../model/model.ts";
import { Curve, type Curves, seriesKey } from "../model/values/curve.ts";
import { readable, snap } from "../runtime/scheduling/instants.ts";
import { arcsBySource } from "./builders/parts.ts";

/** Sums of decimals are rounded as the file would have written them, so that 100.3 - 100 is the instant 0.3. */
function modelTime(time: number, { start, unit }: TimeScale): number {
  const places = 15 - Math.ceil(Math.log10(Math.max(Math.abs(time), Math.abs(start))));
  const since = Number.isInteger(time - start)
    ? time - start
    : Number((time - start).toFixed(Math.max(0, Math.min(100, places))));
  return Math.sign(since) * snap(Math.abs(since) / unit);
}

export function curvesOf(model: Model, data: DataFiles, notes?: Diagnostic[]): Curves {
  return new Map(
    model.series.map(({ series, place }) => {
      const { times, values } = readSeries(sourceOf(series.file, place, data, notes), series, model.schedule.start);
      const instants = times.map((time) => modelTime(time, series.scale));
      return [seriesKey(series), new Curve(instants, values, series.interpolate)];
    }),
  );
}

/** Rows of one pair that touch or overlap become one contact, with a change at each of its ends. */
function timetableOf({ nodes, ends, from, to, scale, directed }: ContactList): Timetable {
  const [begins, finishes] = [from, to].map((times) => times.map((time) => Math.max(0, modelTime(time, scale))));
  const isListed = (arc: number) => arc % 2 === 0 || !directed(arc >> 1);
  const arcs = arcsBySource(ends, nodes.rows, (arc) => isListed(arc) && begins[arc >> 1] < finishes[arc >> 1]);
  // The two ways of an undirected contact are made one after the other, from the earlier node first.
  const anyDirected = from.some((_, contact) => directed(contact));
  const first = (arc: number) => (anyDirected || ends[arc] < ends[arc ^ 1] ? arc : arc ^ 1);
  const byPair = (a: number, b: number) =>
    ends[first(a)] - ends[first(b)] || ends[first(a) ^ 1] - ends[first(b) ^ 1] || ends[a] - ends[b];
  arcs.sort((a, b) => byPair(a, b) || begins[a >> 1] - begins[b >> 1]);

  // Change 2k begins the kth contact, and change 2k + 1 ends it.
  const contacts = new Int32Array(arcs.length);
  const times = new Float64Array(2 * arcs.length);
  let count = 0;
  for (const arc of arcs) {
    if (count === 0 || byPair(contacts[count - 1], arc) !== 0 || begins[arc >> 1] > times[2 * count - 1]) {
      times[2 * count] = begins[arc >> 1];
      contacts[count++] = arc;
    }
    times[2 * count - 1] = Math.max(times[2 * count - 1], finishes[arc >> 1]);
  }
  const changes = new Int32Array(2 * count)
    .map((_, change) => change)
    .filter((change) => times[change] < Infinity)
    .sort((a, b) => times[a] - times[b] || (b & 1) - (a & 1) || a - b);
  const firsts = changes.map((_, i) => i).filter((i) => i === 0 || times[changes[i]] > times[changes[i - 1]]);
  return {
    instants: Float64Array.from(firsts, (i) => times[changes[i]]),
    firsts: Int32Array.from([...firsts, changes.length]),
    ids: nodes.columns[0].labels as readonly string[],
    src: changes.map((change) => ends[contacts[change >> 1]]),
    tgt: changes.map((change) => ends[contacts[change >> 1] ^ 1]),
    begins: Uint8Array.from(changes, (change) => 1 - (change & 1)),
  };
}

/** By block, for those that play a contact list: its changes, and the nodes that `init` makes. */
export function timetablesOf({ blocks, schema, schedule }: Model, data: DataFiles, notes: Diagnostic[]) {
  return blocks.map((block) => {
    if (block.kind !== "contacts") return undefined;
    const { contacts, place } = block;
    const list = readContacts(sourceOf(contacts.file, place, data, notes), { schema, start: schedule.start }, contacts);
    return { ...timetableOf(list), contacts, nodes: list.nodes };
  });
}

const RESCALE = 'a time t in the file is (t - start) / unit in the model: give "start" and "unit"';

/** A series whose rows are all after the run, or all before it, has one value throughout. */
export function missedSeries({ series: all, schedule }: Model, curves: Curves): Diagnostic[] {
  return all.flatMap(({ series, place }) => {
    const times = curves.get(seriesKey(series))?.rows(-Infinity, Infinity) ?? [];
    const [first, last] = [times[0], times[times.length - 1]];
    const message =
      first > (schedule.until ?? Infinity)
        ? `this series begins at time ${readable(first)}, after the run has ended, so its first value holds throughout`
        : last < 0 && `this series ends at time ${last}, before the run begins, so its last value holds throughout`;
    const mend =
      schedule.start === undefined ? RESCALE : `time 0 is ${schedule.start}; if the file has numbers, ${RESCALE}`;
    return message ? [{ place, message, mend }] : [];
  });
}

/** A list that the run never reaches has most likely been given the wrong unit or start. */
export function missedContacts(
  { blocks, schedule }: Model,
  timetables: readonly (Timetable | undefined)[],
): Diagnostic[] {
  return blocks.flatMap(({ place }, block) => {
    const instants = timetables[block]?.instants;
    if (!instants || instants[0] <= (schedule.until ?? Infinity)) return [];
    const message =
      instants.length === 0
        ? "no contact of this list lasts past time 0"
        : `the first contact of this list is at time ${readable(instants[0])}, after the run has ended`;
    return [{ place, message, mend: RESCALE }];
  });
}
