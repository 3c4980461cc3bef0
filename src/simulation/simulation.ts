// A run as a value to work with. It drives a Run, and swaps it for another when something is changed by hand.

import { rowNumbers, tabulate } from "../algebra/csets/cset.ts";
import type { Value } from "../algebra/csets/schema.ts";
import type { CSet, ObjectName, Spec } from "../algebra/csets/types.ts";
import type { DataFiles } from "../formats/data.ts";
import { type Checkpoint, readCheckpoint } from "../formats/states/checkpoint.ts";
import { dateColumn, datedEvent, timeHeadings } from "../formats/tables/date-column.ts";
import { type Diagnostic, InputError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { didYouMean } from "../model/text/nearest.ts";
import type { TypedModel, Vars } from "../model/values/typed.ts";
import { type Obstacle, whyNot } from "../reference/why-not.ts";
import { readable, snap } from "../runtime/scheduling/instants.ts";
import { describeKept, judgeChanges, keepSettings } from "./checkpoints/kept-settings.ts";
import type { Raw } from "./checkpoints/raw.ts";
import { carryOn, type Resumed, type ResumeOptions } from "./checkpoints/resume.ts";
import { storedObjects } from "./checkpoints/stored-objects.ts";
import { type Match, matchesOf } from "./matches.ts";
import { prepare } from "./prepare.ts";
import { type LoggedEvent, type Row, Run, type RunStats } from "./run.ts";
import { checkKeys, overrideTexts, paramsIn, type Settings, withSettings } from "./settings.ts";
import { firstState, fitInstance, fitVars, type Refuse } from "./states/conform.ts";
import { type Draft, edited } from "./states/edit.ts";
import { storeOf } from "./states/states.ts";
import { Streams } from "./streams.ts";

export interface ForkOptions<Params extends string = string> extends Settings<Params> {
  /** Default: chosen at random, or that of the run that is carried on. */
  readonly seed?: number;
  /** Which of the seed's replicates this is. Default 1. */
  readonly run?: number;
  /** Whether each firing is reported, as `step`, `events` and listeners need. It is slower. Default false. */
  readonly events?: boolean;
  readonly maxEvents?: number;
}

export interface SimulateOptions<S extends Spec = Spec, Params extends string = string, V extends Vars = Vars>
  extends ForkOptions<Params> {
  /** The text of each data file, by the path that the model gives. */
  readonly data?: DataFiles;
  /** What to start from, in place of the `init` blocks. A snapshot will do. */
  readonly state?: { readonly instance: CSet<S, Value>; readonly vars?: Readonly<Partial<V>> };
  /** What to go on from. */
  readonly checkpoint?: Uint8Array;
}

/** A missing value is undefined. There is a `date` if the schedule has a start. */
export type Sample<O extends string = string> = { readonly time: number; readonly date?: string } & {
  readonly [Name in O]: Value | undefined;
};
export type Columns<O extends string = string> = { time: number[]; date?: string[] } & {
  [Name in O]: (Value | undefined)[];
};

export interface Snapshot<S extends Spec = Spec, V extends Vars = Vars> {
  readonly time: number;
  /** Rows are oldest first. */
  readonly instance: CSet<S, Value>;
  /** The birth number of each row: what events and matches know a part by. */
  readonly births: { readonly [O in ObjectName<S>]: readonly number[] };
  readonly vars: Readonly<V>;
}

type DatedEvent = LoggedEvent & { readonly date?: string };

interface Reports<O extends string> {
  event: DatedEvent;
  sample: Sample<O>;
}

const FORK_OPTIONS = ["params", "schedule", "seed", "run", "events", "maxEvents"];
/** The milliseconds for which an async run keeps the thread. */
const SLICE = 20;

function checkOptions(options: ForkOptions, known: readonly string[]): void {
  checkKeys(options, known, "option");
  for (const [name, least] of [
    ["seed", 0],
    ["run", 1],
    ["maxEvents", 0],
  ] as const) {
    const value = options[name];
    if (value === undefined || (Number.isSafeInteger(value) && value >= least)) continue;
    throw new InputError({ message: `${name} must be a whole number, ${least} or more, and not ${value}` });
  }
}

export function simulate<
  S extends Spec = Spec,
  O extends string = string,
  P extends string = string,
  V extends Vars = Vars,
>(written: TypedModel<S, O, P, V>, options: NoInfer<SimulateOptions<S, P, V>> = {}): Simulation<S, O, P, V> {
  checkOptions(options, [...FORK_OPTIONS, "data", "state", "checkpoint"]);
  const { data = new Map(), state, checkpoint, seed, run } = options;
  if (state && checkpoint) throw new InputError({ message: "give a state or a checkpoint to start from, not both" });
  const model = withSettings(written, options);
  return new Simulation(options, (given) => {
    if (checkpoint) {
      const saved = readCheckpoint(checkpoint, "checkpoint") as Checkpoint<Raw>;
      const { model: resumed, kept, warnings } = keepSettings(model, saved.portable, overrideTexts(options));
      const notes = resumed === model ? [] : [{ message: `kept from the checkpoint: ${describeKept(kept)}` }];
      return {
        ...carryOn({ model: resumed, data }, saved, { ...given, seed, run }),
        warnings: [...notes, ...warnings],
      };
    }
    const refuse: Refuse = (message, mend) => new InputError({ message: `the state does not fit: ${message}`, mend });
    const first =
      state &&
      firstState(
        fitInstance(model.schema, state.instance, refuse),
        fitVars(model, Object.entries(state.vars ?? {}), refuse),
      );
    const start = { ...given, seed: seed ?? Math.floor(Math.random() * 2 ** 32), run, state: first };
    return { run: new Run(prepare(model, data, { log: given.log, fromState: !!first }), start), exact: true };
  });
}

export class Simulation<
  S extends Spec = Spec,
  O extends string = string,
  P extends string = string,
  V extends Vars = Vars,
> {
  /** Why a fork, or a run from a checkpoint, does not go on just as its source would have. */
  readonly divergence: string | undefined;
  private current: Run;
  /** Warnings about how it began. */
  private readonly notes: Diagnostic[];
  private readonly given: ResumeOptions;
  private readonly recorded: Sample<O>[];
  /** Events wait here, so that a listener is called between steps and may do anything. */
  private readonly waiting: LoggedEvent[] = [];
  private delivered = 0;
  private readonly listeners: { [K in keyof Reports<O>]: Set<(report: Reports<O>[K]) => void> } = {
    event: new Set(),
    sample: new Set(),
  };

  /** Use `simulate`. */
  constructor(
    { events, maxEvents }: ForkOptions,
    start: (given: ResumeOptions) => Resumed & { readonly warnings?: readonly Diagnostic[] },
    recorded: Sample<O>[] = [],
  ) {
    this.given = { log: events, maxEvents, onEvent: events ? (event) => this.waiting.push(event) : undefined };
    const { run, reason, warnings = [] } = start(this.given);
    this.current = run;
    this.divergence = reason;
    this.notes = [...warnings];
    this.recorded = recorded;
  }

  /** With its present params and schedule. */
  get model(): TypedModel<S, O, P, V> {
    return this.current.prepared.model;
  }

  get seed(): number {
    return this.current.origin.seed;
  }

  get time(): number {
    return readable(this.current.time);
  }

  /** Whether a `stop` has ended the run. */
  get stopped(): boolean {
    return this.current.stopped;
  }

  /** Runs through all that happens up to and at `until`, which everywhere defaults to the schedule's. */
  run(until?: number): this {
    const limit = this.limit(until);
    while (this.deliver() || this.work(limit));
    return this;
  }

  /** As `run`, but it lets other tasks in. An abort rejects with the signal's reason, and the run can go on later. */
  async runAsync(until?: number, { signal }: { readonly signal?: AbortSignal } = {}): Promise<this> {
    const limit = this.limit(until);
    for (let since = performance.now(); ; ) {
      signal?.throwIfAborted();
      if (!this.deliver() && !this.work(limit)) return this;
      if (performance.now() - since < SLICE) continue;
      await new Promise((wake) => setTimeout(wake));
      since = performance.now();
    }
  }

  /** The next firing or block, or nothing if none comes by `until`. */
  step(until?: number): DatedEvent | undefined {
    this.needEvents();
    const limit = this.limit(until);
    while (this.waiting.length === 0 && this.work(limit));
    return this.deliver();
  }

  *events(until?: number): Generator<DatedEvent> {
    for (let event = this.step(until); event; event = this.step(until)) yield event;
  }

  /** The samples that are still to come. */
  *samples(until?: number): Generator<Sample<O>> {
    const limit = this.limit(until);
    for (let next = this.recorded.length; this.deliver() || this.work(limit); ) {
      while (next < this.recorded.length) yield this.recorded[next++];
    }
  }

  /** Returns the function that ends the listening. */
  on<K extends keyof Reports<O>>(kind: K, listener: (report: Reports<O>[K]) => void): () => void {
    checkKeys({ [kind]: listener }, Object.keys(this.listeners), "report");
    if (kind === "event") this.needEvents();
    this.listeners[kind].add(listener);
    return () => void this.listeners[kind].delete(listener);
  }

  /** The samples so far, a record for each. */
  rows(): Sample<O>[] {
    return [...this.recorded];
  }

  /** The samples so far, an array for each column. */
  columns(): Columns<O> {
    const names = [...timeHeadings(this.model.schedule), ...this.model.observables.map(({ name }) => name)];
    const columns = names.map((name) => [name, this.recorded.map((row) => row[name as O])]);
    return Object.fromEntries(columns);
  }

  /** The observables as they are now. It records nothing. */
  observe(): Sample<O> {
    return this.named({ time: this.time, values: this.current.observe() });
  }

  snapshot(): Snapshot<S, V> {
    const { instance, births, vars } = this.current.state();
    const byName = <T>(items: readonly { name: string }[], values: readonly T[]) =>
      Object.freeze(Object.fromEntries(items.map(({ name }, i) => [name, Object.freeze(values[i])])));
    const cell = (row: number, object: number, field: number) => instance.tables[object].columns[field][row];
    return Object.freeze({
      time: this.time,
      instance: tabulate<S, number, Value>(instance.schema, rowNumbers(instance), cell),
      births: byName(instance.schema.objects, births) as Snapshot<S>["births"],
      vars: byName(this.model.vars, vars) as V,
    });
  }

  /** Every enabled match of a rule with its clock, oldest parts first. */
  matches(rule: string): Match[] {
    return matchesOf(this.current, this.ruleNamed(rule));
  }

  /** For each atom of the rule that the part with this birth number cannot stand for, the reason. */
  whyNot(rule: string, part: number): Obstacle[] {
    return whyNot(this.model, this.current.state(), this.model.rules[this.ruleNamed(rule)], part);
  }

  stats(): RunStats {
    return this.current.stats();
  }

  /** What the run so far gives cause to doubt. */
  warnings(): Diagnostic[] {
    return [...this.notes, ...this.current.prepared.dataWarnings, ...this.current.warnings()];
  }

  /** Rates follow at once. A delay that has started keeps its time. */
  setParams(params: NonNullable<Settings<P>["params"]>): this {
    const [model, saved] = [withSettings(this.model, { params }), this.current.save()];
    judgeChanges(model, saved.portable, paramsIn({ params }));
    return this.replace(model, saved);
  }

  /** Changes the state as one step. Parts keep their births, and matches that stay enabled their clocks. */
  edit(change: (draft: Draft<S, V>) => void): this {
    const { model, current } = this;
    const { release, portable } = current.save();
    const random = new Streams({ ...current.origin, renewals: current.origin.renewals + 1 }, model).forDefaults();
    const state = edited(model, current.state(), portable.past, random, change);
    const vars = model.vars.map(({ name }, index) => [name, state.vars[index]] as const);
    const objects = storedObjects(model.schema, storeOf(model, [""], state));
    return this.replace(model, { release, portable: { ...portable, objects, born: state.born, vars } });
  }

  /** A simulation with this one's past. If nothing is changed, it has the same future too. */
  fork(options: ForkOptions<P> = {}): Simulation<S, O, P, V> {
    checkOptions(options, FORK_OPTIONS);
    const { seed, run, events = this.given.log, maxEvents = this.given.maxEvents } = options;
    const model = withSettings(this.model, options);
    const saved = this.current.save();
    const warnings = judgeChanges(model, saved.portable, paramsIn(options));
    const start = (given: ResumeOptions) => ({ ...this.carry(model, saved, { ...given, seed, run }), warnings });
    return new Simulation({ events, maxEvents }, start, this.rows());
  }

  checkpoint(): Uint8Array {
    return this.current.checkpoint();
  }

  private carry(model: Model, saved: Checkpoint<Raw>, options: ResumeOptions): Resumed {
    const { prepared } = this.current;
    return carryOn(model === prepared.model ? prepared : { model, data: prepared.data }, saved, options);
  }

  /** If the change, or what it sets off at once, fails, then the simulation stays as it was. */
  private replace(model: Model, saved: Checkpoint<Raw>): this {
    const { length } = this.waiting;
    try {
      const { run } = this.carry(model, saved, this.given);
      run.finishInstant();
      this.current = run;
      return this;
    } catch (error) {
      this.waiting.length = length;
      throw error;
    }
  }

  /** Does some of what is due by `limit`, or takes a sample. Returns false once there is neither to do. */
  private work(limit: number): boolean {
    const run = this.current;
    const { until = Infinity } = this.model.schedule;
    const next = run.nextSample(snap(until) >= run.time ? until : Infinity) ?? run.nextSample(Infinity);
    if (run.work(Math.min(next ?? limit, limit))) return true;
    if (next === undefined || (next > limit && !run.stopped)) return false;
    const sample = this.named(run.sample());
    this.recorded.push(sample);
    for (const listener of this.listeners.sample) listener(sample);
    return true;
  }

  private deliver(): DatedEvent | undefined {
    if (this.waiting.length === 0) return undefined;
    const event = datedEvent(this.model.schedule, this.waiting[this.delivered++]);
    if (this.delivered === this.waiting.length) this.waiting.length = this.delivered = 0;
    for (const listener of this.listeners.event) listener(event);
    return event;
  }

  private named({ time, values }: Row): Sample<O> {
    const cells = this.model.observables.map(({ name }, column) => [name, values[column]]);
    const date = dateColumn(this.model.schedule)?.(time);
    return Object.freeze(
      Object.fromEntries([["time", time], ...(date === undefined ? [] : [["date", date]]), ...cells]),
    );
  }

  private limit(until = this.model.schedule.until): number {
    if (until === undefined) {
      throw new InputError({ message: "the run has no end", mend: 'give a time, or "until" in the schedule' });
    }
    if (Number.isFinite(until) && until >= Math.min(this.time, this.current.time)) return snap(until);
    throw new InputError({ message: `cannot run to time ${until}: it must be finite, and ${this.time} or later` });
  }

  private needEvents(): void {
    if (this.given.log) return;
    throw new InputError({
      message: "this simulation does not report its events",
      mend: "make it with simulate(model, { events: true })",
    });
  }

  private ruleNamed(name: string): number {
    const names = this.model.rules.map((rule) => rule.name);
    if (names.includes(name)) return names.indexOf(name);
    const mend = didYouMean(name, names, `it has ${names.join(", ") || "none"}`);
    throw new InputError({ message: `the model has no rule "${name}"`, mend });
  }
}
