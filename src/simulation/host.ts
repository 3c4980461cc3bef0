// The run's side of its generated programs: errors, logs, builders and functions written in TypeScript.
import type { FaultSite, Host, Setup } from "../compiler/program.ts";
import { EVENTS, placeOf, REASONS, type Reason } from "../compiler/tally.ts";
import { type Diagnostic, Fault, gistOf, InputError, RunError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Expr, Model, Statement } from "../model/model.ts";
import type { Firing } from "../model/state.ts";
import { Missing } from "../model/values/operators.ts";
import type { Random } from "../random/random.ts";
import { readable } from "../runtime/scheduling/instants.ts";
import type { Chance, Pass } from "../runtime/scheduling/pass.ts";
import type { SchedulerHost, StepKind } from "../runtime/scheduling/scheduler.ts";
import type { Store } from "../runtime/store.ts";
import { NO_REALS } from "../runtime/structures/arrays.ts";
import type { Prepared } from "./prepare.ts";
import type { Streams } from "./streams.ts";
import type { BuilderWorld } from "./world.ts";

export interface LoggedFiring extends Firing {
  /** For each new part, which of the rule's creations made it. */
  readonly creations: readonly number[];
}

export interface Rejection {
  readonly rule: number;
  /** The births of L's parts, or of the basis if there was no completion. */
  readonly matched: readonly number[];
  readonly reason: Reason;
}

/** One committed change of the state. */
export type Step = { readonly time: number } & (
  | { readonly kind: "block"; readonly block: number }
  | { readonly kind: "flow" }
  | {
      readonly kind: "round" | "immediate";
      readonly firings: readonly LoggedFiring[];
      readonly rejected: readonly Rejection[];
    }
);

/** Where a stepped regime has got to. Agents are birth numbers. */
export type Turn =
  | { readonly kind: "pass"; readonly rules: readonly number[]; readonly agents: readonly number[] }
  | { readonly kind: "turn"; readonly rule: number; readonly agent: number }
  | { readonly kind: "race"; readonly agent: number; readonly rate: number };

export class RunHost implements Host, SchedulerHost {
  readonly random: Random;
  readonly witness: Random;
  readonly tally: Float64Array;
  readonly held: Uint8Array;
  deltas = new Float64Array(0);
  maxEvents = Infinity;
  looks = 0;
  stopped = false;
  /** By "loser winner". */
  readonly clashes = new Map<string, number>();
  readonly warnings: Diagnostic[] = [];
  /** When profiling, the milliseconds spent on each rule; the last place is for all else. */
  readonly spent: Float64Array;
  readonly components = new Map<string, Map<number, number>>();
  /** The program that is running, and what drives it. */
  program: (Setup & { now?(): number }) | undefined;
  inherits: Host["inherits"];
  afterTurn: () => void = () => {};
  onStep: ((step: Step) => void) | undefined;
  onTurn: ((turn: Turn) => void) | undefined;
  /** During `init`, each builder is called through this. */
  builds: ((build: () => void) => void) | undefined;
  /** It may be replaced by one that differs only in its `inputs`. */
  prepared: Prepared;

  private readonly model: Model;
  private readonly store: Store;
  private readonly streams: Streams;
  private firings: LoggedFiring[] = [];
  private rejections: Rejection[] = [];
  private tallyBefore: Float64Array | undefined;
  private charged: { rule: number; since: number };

  constructor(prepared: Prepared, store: Store, streams: Streams) {
    this.prepared = prepared;
    this.model = prepared.model;
    this.store = store;
    this.streams = streams;
    this.random = streams.random;
    this.witness = streams.witness;
    this.tally = new Float64Array(prepared.compiled.plan.tallySize);
    this.held = new Uint8Array(this.model.blocks.length);
    this.spent = new Float64Array(prepared.options.profile ? this.model.rules.length + 1 : 0);
    this.charged = { rule: this.model.rules.length, since: 0 };
  }

  /** Takes the place of a new run's host, since a linked program is bound to this one, its store and its tally. */
  become(fresh: RunHost): void {
    this.tally.set(fresh.tally);
    Object.assign(this, { ...fresh, store: this.store, tally: this.tally });
  }

  get inputs(): Float64Array {
    return this.prepared.inputs ?? NO_REALS;
  }

  get curves(): Prepared["curves"] {
    return this.prepared.curves;
  }

  get timetables(): Prepared["timetables"] {
    return this.prepared.timetables;
  }

  get parts(): number {
    return this.store.parts;
  }

  get now(): number {
    return this.program?.now?.() ?? 0;
  }

  locate(error: unknown, { name, place, atoms }: FaultSite, births: number[]): unknown {
    const outOfMemory =
      error instanceof RangeError && /allocation failed|array length|maximum size/i.test(error.message);
    if (!(error instanceof Fault) && !outOfMemory) return error;
    const parts = atoms.flatMap((atom, i) =>
      births[i] >= 1
        ? [`${atom.name && `${atom.name} = `}${this.model.schema.objects[atom.object].name} ${births[i]}`]
        : [],
    );
    const match = parts.length > 0 ? ` (for ${parts.join(", ")})` : "";
    const what = outOfMemory ? "there is no more memory" : error.message;
    return new RunError({ place, message: `${name}, at time ${readable(this.now)}: ${what}${match}` });
  }

  blame(fault: Fault, culprit: { rule: number } | { block: number }): Error {
    const { rules, blocks } = this.model;
    const subject =
      "rule" in culprit
        ? { name: `rule ${rules[culprit.rule].name}`, place: rules[culprit.rule].place }
        : { name: `this "${blocks[culprit.block].kind}" block`, place: blocks[culprit.block].place };
    return this.locate(fault, { ...subject, atoms: [] }, []) as Error;
  }

  missing(error: unknown): undefined {
    if (error instanceof Missing) return undefined;
    throw error;
  }

  lingers(events: number, inRounds: boolean): void {
    if (events <= LIMITS.rounds - 500) this.tallyBefore = this.tally.slice();
    if (events <= LIMITS.rounds + (inRounds ? 0 : 100 * this.parts)) return;
    const why = inRounds
      ? "a delay of 0 starts again as long as its match is enabled"
      : "its rate is too high for time to advance";
    throw this.blame(new Fault(`the instant has not ended after ${events - 1} rounds: ${why}`), {
      rule: this.busiest(this.tallyBefore),
    });
  }

  committed(kind: StepKind, block = 0): void {
    this.discharge();
    const { firings, rejections: rejected, onStep } = this;
    if (firings.length + rejected.length > 0) [this.firings, this.rejections] = [[], []];
    if (onStep) {
      const time = this.now;
      if (kind === "block") onStep({ time, kind, block });
      else if (kind === "flow") onStep({ time, kind });
      else if (firings.length + rejected.length > 0) onStep({ time, kind, firings, rejected });
    }
    if (this.tally[EVENTS] <= this.maxEvents) return;
    const fault = new Fault(
      `the run has had more than the ${this.maxEvents} firings that it is allowed, most of them of this rule`,
    );
    throw this.blame(fault, { rule: this.busiest() });
  }

  call({ call, args, type }: Extract<Expr, { kind: "function" }>, codes: number[], bound: number): number {
    const value = call(...args.map((arg, i) => this.store.codes.decode(arg.type, codes[i])));
    const fits = {
      int: Number.isSafeInteger(value),
      real: typeof value === "number",
      bool: typeof value === "boolean",
      string: typeof value === "string",
      enum: type.kind === "enum" && type.values.includes(value as string),
      part: false,
    }[type.kind];
    if (!fits)
      throw new Fault(`a function gave ${String(value)}, which is no ${type.kind === "enum" ? type.name : type.kind}`);
    const code = this.store.codes.encode(type, value);
    if (code > bound || (code < 0 && bound < Infinity))
      throw new Fault(`a function gave ${code}, outside its bounds of 0 and ${bound}`);
    return code;
  }

  build(statement: Extract<Statement, { kind: "build" }>, args: number[]): void {
    const { store, model, random } = this;
    const program = this.program as Setup;
    const build = this.prepared.builders.get(statement);
    if (!build) throw new InputError({ place: statement.place, message: "this statement's data was not loaded" });
    const world: BuilderWorld = {
      model,
      random,
      parts: (object) => store.tables[object].parts(),
      reserve: program.reserve,
      creator: (object) => program.creators[object],
      get: (object, field, part) => store.tables[object].columns[field][part],
      set: (object, field, part, value) => program.setters[object](field, part, value),
      encode: (type, value) => store.codes.encode(type, value),
    };
    if (this.builds) this.builds(() => build(world, args));
    else build(world, args);
  }

  warn(warning: Diagnostic): void {
    // A program that takes over from another meets the same troubles, with other figures.
    if (!this.warnings.some((known) => gistOf(known) === gistOf(warning))) this.warnings.push(warning);
  }

  stop(): void {
    this.stopped = true;
  }

  sizes(through: string): Map<number, number> {
    if (!this.components.has(through)) this.components.set(through, new Map());
    return this.components.get(through) as Map<number, number>;
  }

  fired(rule: number, matched: number[], born: number[]): void {
    const [created, creations] = [0, 1].map((side) => born.filter((_, i) => i % 2 === side));
    this.firings.push({ rule, matched, created, creations });
  }

  rejected(rule: number, reason: Reason, matched: number[]): void {
    this.rejections.push({ rule, matched, reason });
  }

  clashed(loser: number, winner: number): void {
    const pair = `${loser} ${winner}`;
    this.clashes.set(pair, (this.clashes.get(pair) ?? 0) + 1);
  }

  charge(rule: number): void {
    const now = performance.now();
    if (this.charged.since > 0) this.spent[this.charged.rule] += now - this.charged.since;
    this.charged.rule = rule;
    this.charged.since = now;
  }

  /** The time from now on is no rule's. */
  discharge(): void {
    if (this.spent.length > 0) this.charge(this.model.rules.length);
  }

  beginsPass(rules: number[], { turns, births }: Pass): void {
    this.onTurn?.({ kind: "pass", rules, agents: Array.from(turns.items.subarray(0, turns.size), (i) => births[i]) });
  }

  competes(agent: number, rate: number): void {
    this.onTurn?.({ kind: "race", agent, rate });
  }

  comesTo(rule: number, agent: number): void {
    this.onTurn?.({ kind: "turn", rule, agent });
  }

  chance(rule: number, step: number): Chance {
    return this.streams.chance(rule, step);
  }

  select(purpose: "clock" | "turn" | "rules", rule: number, birth: number, count: number): void {
    this.streams.select(purpose, rule, birth, count);
  }

  selectBlock(block: number): void {
    this.streams.selectOwn(block);
  }

  selectShared(): void {
    this.streams.selectOwn();
  }

  /** The rule whose clocks have rung most since the tally was `before`. */
  private busiest(before?: Float64Array): number {
    const counts = before ? (["fired", "nulls", ...REASONS] as const) : (["fired"] as const);
    const rings = this.model.rules.map((_, rule) =>
      counts.reduce((sum, count) => sum + this.tally[placeOf(rule, count)] - (before?.[placeOf(rule, count)] ?? 0), 0),
    );
    return rings.indexOf(Math.max(...rings));
  }
}
