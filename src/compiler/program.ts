// The contract between generated code and the run that it belongs to: what a program offers, and what it asks of its host.

import type { Diagnostic, Place } from "../model/errors.ts";
import type { Atom, Expr, Statement } from "../model/model.ts";
import type { Curves } from "../model/values/curve.ts";
import type { Random } from "../random/random.ts";
import type { Memory, Shape } from "../runtime/memory.ts";
import type { Chance, Pass } from "../runtime/scheduling/pass.ts";
import type { Timed } from "../runtime/scheduling/scheduler.ts";
import type { Reason } from "./tally.ts";

export interface Program<Exports> {
  readonly source: string;
  readonly shape: Shape;
  /** The program's functions, working on this memory. */
  link(memory: Memory, host: Host): Exports & Linked;
}

export interface Linked {
  /** Reads the arrays of growing tables anew, after another state was loaded into the memory. */
  rebind(): void;
  /** Works out again what linking did, after another world was loaded. False if that does not fit in the same arrays. */
  rederive(): boolean;
}

/** By object, for those that a builder names. */
export interface BuilderHooks {
  readonly creators: Record<number, (values: Float64Array) => number>;
  readonly setters: Record<number, (field: number, part: number, value: number) => void>;
  reserve(object: number, count: number): void;
}

export interface Setup extends BuilderHooks {
  /** Builds the indexes, counters and clocks for the parts that are there. */
  start(): void;
  block(index: number, turn?: number): void;
}

/** Each gives a value's code, or NaN or undefined if it is missing. Inner deltas come before those that read them. */
export type Measures = Record<"deltas" | "observables" | "invariants", readonly (() => number | undefined)[]>;

export interface Dynamics extends Setup, Timed, Measures {
  /**
   * For a run that is paused at `time`: draws each random time that lies ahead again, given that it has not come yet.
   * The run keeps its law, and copies of it get independent futures. Random delays need the option `ages`.
   */
  redraw(time: number): void;
  eachClock(rule: number, visit: (clock: Clock) => void): void;
  restoreClocks(rule: number, saved: (match: number[]) => Clock | undefined): void;
  /** Writes the present value of all that flows exactly into the store, for readers outside. It changes no run. */
  sync(): void;
  totalRate(rule: number): number | undefined;
  /** How many matches a rule has, or candidates if it counts them. Nothing if that is not known cheaply. */
  matches(rule: number): number | undefined;
}

/** The clock of one match. */
export interface Clock {
  /** The birth numbers of the parts of L, or of the basis. */
  readonly match: readonly number[];
  readonly rate?: number;
  readonly started?: number;
  readonly due?: number;
  /** The random time from which fixed delays have led to its start, or 0. */
  readonly origin?: number;
  readonly priority?: number;
}

/** Where a fault arose. The host is given the birth numbers of `atoms` with it. */
export interface FaultSite {
  readonly name: string;
  readonly place?: Place;
  readonly atoms: readonly Atom[];
}

/** The changes of a contact list in order of time. Within an instant, contacts end before others begin. */
export interface Timetable {
  readonly instants: Float64Array;
  /** Where each instant's changes start, and last, how many there are in all. */
  readonly firsts: Int32Array;
  readonly ids: readonly string[];
  /** For each change, its ends as places in `ids`, and 1 if the contact begins or 0 if it ends. */
  readonly src: Int32Array;
  readonly tgt: Int32Array;
  readonly begins: Uint8Array;
}

/** Generated code knows it as `H`. */
export interface Host {
  readonly random: Random;
  /** Draws the parts that only the log needs, so that logging changes nothing. */
  readonly witness: Random;
  readonly tally: Float64Array;
  readonly maxEvents: number;
  /** The values of the constants that vary from one setting to another. */
  readonly inputs: Float64Array;
  readonly curves: Curves;
  /** By block, for those that play a contact list. */
  readonly timetables: readonly (Timetable | undefined)[];
  /** For each `when` block, whether its condition held when it was last looked at. */
  readonly held: Uint8Array;
  /** The value of each `delta` in this row; NaN if it is missing. */
  readonly deltas: Float64Array;
  /** When profiling, the parts looked at. */
  looks: number;
  /** While clocks are being handed over: whether this match has one, so that its delay is not read again. */
  readonly inherits: ((rule: number, match: number[]) => boolean) | undefined;

  /** The error to throw for one that was caught at this site. */
  locate(error: unknown, site: FaultSite, births: number[]): unknown;
  /** Throws the error again unless it stands for a missing value. */
  missing(error: unknown): undefined;
  /** When many events in a row have left time standing. */
  lingers(events: number, inRounds: boolean): void;
  call(expr: Extract<Expr, { kind: "function" }>, codes: number[], bound: number): number;
  build(statement: Extract<Statement, { kind: "build" }>, args: number[]): void;
  stop(): void;
  warn(warning: Diagnostic): void;
  /** The sizes of the components found so far in this row. */
  sizes(through: string): Map<number, number>;

  /** `born` holds pairs: a new part's birth number, and which of the rule's creations made it, or for a copy minus one less its object. */
  fired(rule: number, matched: number[], born: number[]): void;
  rejected(rule: number, reason: Reason, matched: number[]): void;
  /** A firing was lost to one of another rule with the same agent. */
  clashed(loser: number, winner: number): void;
  /** When profiling: the time from now on is this rule's. */
  charge(rule: number): void;

  /** After a round or a firing in a turn, when there may be something to report or `Immediate` rules to fire. */
  afterTurn(): void;
  /** When logging: a pass of these rules begins, with its turns in order; an agent's turn comes to a rule. */
  beginsPass(rules: number[], pass: Pass): void;
  comesTo(rule: number, agent: number): void;
  /** When logging: an agent's rate clocks compete, with this total rate. */
  competes(agent: number, rate: number): void;
  /** The source of the order of the pass that starts with this rule. */
  chance(rule: number, step: number): Chance;
  /** With `streams per_agent`, these turn `random` to another stream. */
  select(purpose: "clock" | "turn" | "rules", rule: number, birth: number, count: number): void;
  selectBlock(block: number): void;
  selectShared(): void;
}
