// What generated code may ask of the run that it belongs to, by the name `H`.

import type { Curves } from "../model/curve.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Expr, Statement } from "../model/model.ts";
import type { Random } from "../random/random.ts";
import type { Chance, Pass } from "../runtime/scheduling/pass.ts";
import type { Timetable } from "./emit/contacts.ts";
import type { Site } from "./emit/emitter.ts";
import type { Reason } from "./tally.ts";

export interface Host {
  readonly random: Random;
  /** Draws the parts that only the log needs, so that logging changes nothing. */
  readonly witness: Random;
  readonly tally: Float64Array;
  readonly maxEvents: number;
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
  locate(error: unknown, site: Site, births: number[]): unknown;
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

  /** `born` holds pairs: a new part's birth number, and which of the rule's creations made it. */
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
