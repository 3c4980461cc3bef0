// The numbers by which one run is compared with another. NaN is a missing value.
import type { Value } from "../../algebra/csets/schema.ts";
import type { Model } from "../../model/model.ts";
import { present, sum } from "./statistics.ts";
import type { Trace } from "./traces.ts";

/** The runs of one schedule. */
export interface Ensemble {
  readonly model: Model;
  readonly traces: readonly Trace[];
}

export interface AuditMeasure {
  readonly kind: "observable" | "rule" | "run";
  readonly name: string;
  readonly measure: string;
  /** For what a run either does or does not do, the words that say it did. */
  readonly fate?: string;
  /** For each of the two ensembles, a value for each run. */
  readonly values: readonly (readonly number[])[];
  /** Differences no larger than this are numerical error. */
  readonly tolerance: number;
}

type ObservedSeries = Trace["columns"][number];

interface MeasuredValues<Series> {
  readonly measure: string;
  readonly fate?: string;
  readonly of: (series: Series) => number | boolean;
}

/** Relative to an observable's size: the error of arithmetic, and of the adaptive integrator. */
const ROUNDING = 1e-9;
const INTEGRATION = 1e-5;
/** Of an observable in words, only this many final values are followed. */
const MOST_WORDS = 20;
/** Fewer equal rows than this may be luck. */
const FROZEN_ROWS = 4;

const numberOf = (value: Value | undefined) => (Number.isFinite(Number(value)) ? Number(value) : Number.NaN);
/** How many rows the last tenth of a run has. */
const closing = ({ length }: readonly unknown[]) => Math.ceil((length - 1) / 10);

function isFrozen(series: readonly number[]): boolean {
  const last = series.slice(-Math.max(FROZEN_ROWS, closing(series)));
  return series.length > 2 * FROZEN_ROWS && last.every((value) => value === last[0] && value !== 0);
}

const NUMERIC: readonly MeasuredValues<readonly number[]>[] = [
  { measure: "final", of: (series) => series[series.length - 1] },
  { measure: "average", of: (series) => sum(present(series.slice(1))) / present(series.slice(1)).length },
  { measure: "peak", of: (series) => numberOf(Math.max(...present(series))) },
  { measure: "extinct", fate: "ends at zero", of: (series) => series.slice(-closing(series)).every((x) => x === 0) },
  { measure: "frozen", fate: "stops changing", of: isFrozen },
  { measure: "missing", fate: "ends with no value", of: (series) => Number.isNaN(series.at(-1)) },
];

/** A firing is known only to lie between two common times, under every schedule alike, and is put at their middle. */
function firingReadings(times: readonly number[]): MeasuredValues<readonly number[]>[] {
  const average = (fired: readonly number[], of: (time: number) => number) =>
    sum(
      times
        .slice(1)
        .map((time, k) => (fired[k + 1] - fired[k]) * of((times[k] + time) / 2))
        .concat(fired[0] * of(0)),
    ) / fired[fired.length - 1];
  const centre = (fired: readonly number[]) => average(fired, (time) => time);
  const spread = (fired: readonly number[]) => {
    const mean = centre(fired);
    return Math.sqrt(average(fired, (time) => (time - mean) ** 2));
  };
  return [
    { measure: "firings", of: (fired) => fired[fired.length - 1] },
    { measure: "mean time", of: centre },
    { measure: "sd of time", of: spread },
    { measure: "silent", fate: "falls silent", of: (fired) => fired.at(-1) === fired.at(-1 - closing(fired)) },
  ];
}

/** `series` has no entry for a run that failed. A fate that no run meets is left out. */
function read<Series>(
  subject: Pick<AuditMeasure, "kind" | "name" | "tolerance">,
  series: readonly (readonly (Series | undefined)[])[],
  readings: readonly MeasuredValues<Series>[],
): AuditMeasure[] {
  return readings.flatMap(({ of, ...reading }) => {
    const values = series.map((runs) => runs.map((run) => (run === undefined ? Number.NaN : Number(of(run)))));
    if (!reading.fate) return { ...subject, ...reading, values };
    return values.flat().includes(1) ? { ...subject, ...reading, values, tolerance: 0 } : [];
  });
}

function observableMeasures(name: string, pair: readonly Ensemble[]): AuditMeasure[] {
  const places = pair.map(({ model }) => model.observables.findIndex((observable) => observable.name === name));
  if (places.includes(-1)) return [];
  const columns = pair.map(({ traces }, k) => traces.map((run) => (run.failure ? undefined : run.columns[places[k]])));
  const { type } = pair[0].model.observables[places[0]].value;
  const subject = { kind: "observable" as const, name, tolerance: 0 };
  if (type.kind === "enum" || type.kind === "string") {
    const words = [...new Set(columns.flat().flatMap((column) => column?.at(-1) ?? []))].sort().slice(0, MOST_WORDS);
    const ending = (word: Value): MeasuredValues<ObservedSeries> => ({
      measure: `is ${word}`,
      fate: `ends as ${word}`,
      of: (column) => column.at(-1) === word,
    });
    return read(subject, columns, words.map(ending));
  }
  const series = columns.map((runs) => runs.map((column) => column?.map(numberOf)));
  const size = series.flat().reduce((most, run = []) => Math.max(most, ...present(run).map(Math.abs)), 0);
  const error = pair[0].model.flows.length > 0 ? INTEGRATION : ROUNDING;
  return read({ ...subject, tolerance: type.kind === "real" ? error * size : 0 }, series, NUMERIC);
}

/** All that two ensembles of one model are compared by. */
export function measuresOf(pair: readonly [Ensemble, Ensemble]): AuditMeasure[] {
  const [{ model, traces }] = pair;
  const [{ times }] = traces;
  const rules = model.rules.flatMap(({ name }, rule) => {
    const fired = pair.map(({ traces }) => traces.map((run) => (run.failure ? undefined : run.firings[rule])));
    const measures = read({ kind: "rule", name, tolerance: ROUNDING * times[1] }, fired, firingReadings(times));
    // A rule that never fires has no times.
    return measures[0].values.flat().some((count) => count > 0) ? measures : measures.slice(0, 1);
  });
  const endings = read(
    { kind: "run", name: "run", tolerance: 0 },
    pair.map(({ traces }) => traces),
    [
      { measure: "stopped", fate: "stops early", of: ({ stopped }) => stopped },
      { measure: "failed", fate: "fails", of: ({ failure }) => failure !== undefined },
    ],
  );
  return [...model.observables.flatMap(({ name }) => observableMeasures(name, pair)), ...rules, ...endings];
}
