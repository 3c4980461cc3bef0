// What comes when: the order of blocks, rounds, phases and `Immediate` firings that all regimes share.
import { Fault } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { Calendar, type Timetables } from "./calendar.ts";

/** The generated program, as a scheduler drives it. Each call that changes the state leaves all indexes and clocks up to date. */
export interface Timed {
  now(): number;
  moveTo(time: number): void;
  /** `turn` tells a contact list which of its instants to play. */
  block(index: number, turn?: number): void;
  /** The condition of a `when` block. */
  condition(index: number): boolean;
  /** Fires one `Immediate` match and returns its rule, or -1 if there is none. */
  immediate(): number;
  /** When the next delay is due. */
  due(): number;
  /** When the step of a system of exact flows next ends. */
  flowsDue(): number;
  /** Does events at times up to `limit` and short of `before`, and says with what kind it stopped, if with any. */
  race(limit: number, before: number, budget: number): "round" | "flow" | undefined;
  /** Fires the next clock of a rule with `ties in_turn` that is waiting after its round, if there is one. */
  nextInTurn(): boolean;
  /** Under a stepped regime, before time moves on to the end of the next step. */
  beginStep(): void;
  /** Advances the flows of a phase over the step that starts at `from`. */
  flow(phase: number, from: number): void;
  /** The passes of a phase. */
  passes(phase: number, step: number): void;
}

export type StepKind = "block" | "flow" | "round" | "immediate";

/** The run, as a scheduler sees it. */
export interface SchedulerHost {
  /** For each `when` block, whether its condition held when it was last looked at. */
  readonly held: Uint8Array;
  readonly stopped: boolean;
  readonly parts: number;
  readonly timetables: Timetables;
  /** Before a block or a flow, whose time is no rule's. */
  discharge(): void;
  /** After each step has been committed. */
  committed(kind: StepKind, block?: number): void;
  /** The error for a fault of a rule or a block. */
  blame(fault: Fault, culprit: { rule: number } | { block: number }): Error;
}

export abstract class Scheduler {
  protected readonly model: Model;
  protected readonly program: Timed;
  protected readonly host: SchedulerHost;
  protected readonly calendar: Calendar;
  private readonly whens: readonly number[];
  private readonly hasImmediates: boolean;
  /** The `when` block to look at next, and whether one has run in this sweep. */
  private cursor = 0;
  private again = false;
  private triggered = 0;
  private triggeredAt = -1;
  private fired = 0;
  private allowed = 0;

  /** `past` is the time up to which all has happened, or -1 for a new run. */
  constructor(model: Model, program: Timed, host: SchedulerHost, past: number) {
    this.model = model;
    this.program = program;
    this.host = host;
    this.calendar = new Calendar(model.blocks, past, host.timetables);
    this.whens = model.blocks.flatMap(({ kind }, block) => (kind === "when" ? [block] : []));
    this.hasImmediates = model.rules.some(({ timer }) => timer.kind === "immediate");
  }

  /** Does about `budget` events of what is due by `limit`. Returns false, having done none, when nothing is. */
  abstract advance(limit: number, budget: number): boolean;

  /** Fires `Immediate` rules until none is enabled. */
  exhaust(): void {
    while (this.fireImmediate());
  }

  protected fireImmediate(): boolean {
    if (!this.hasImmediates) return false;
    if (this.fired === 0) this.allowed = LIMITS.rounds + 100 * this.host.parts;
    const rule = this.program.immediate();
    if (rule < 0) {
      this.fired = 0;
      return false;
    }
    this.host.committed("immediate");
    if (++this.fired <= this.allowed) return true;
    const fault = new Fault(
      `it is still enabled after ${this.allowed} Immediate firings; a firing must bring that to an end`,
    );
    throw this.host.blame(fault, { rule });
  }

  /** Runs the next `at` or `every` block or change of contacts that is due, if any. */
  protected runTimedBlock(): boolean {
    const block = this.calendar.take(this.program.now());
    if (block !== undefined) this.runBlock(block);
    return block !== undefined;
  }

  /** Runs the next `when` block whose condition has turned true. Once it returns false, it starts from the top. */
  protected runWhenBlock(): boolean {
    const { whens, host, program } = this;
    while (this.cursor < whens.length) {
      const block = whens[this.cursor];
      const held = host.held[block];
      host.held[block] = Number(program.condition(block));
      if (host.held[block] > held) {
        // The cursor stays, so the condition is looked at again right after its own block.
        this.again = true;
        this.countTrigger(block);
        this.runBlock(block);
        return true;
      }
      if (++this.cursor === whens.length && this.again) {
        this.cursor = 0;
        this.again = false;
      }
    }
    this.cursor = 0;
    return false;
  }

  protected runFlows(phase: number, from: number): void {
    this.host.discharge();
    this.program.flow(phase, from);
    this.host.committed("flow");
  }

  private runBlock(block: number): void {
    this.host.discharge();
    this.program.block(block, this.calendar.turn);
    this.host.committed("block", block);
  }

  private countTrigger(block: number): void {
    if (this.triggeredAt !== this.program.now()) this.triggered = 0;
    this.triggeredAt = this.program.now();
    if (++this.triggered <= LIMITS.rounds) return;
    throw this.host.blame(new Fault(`"when" blocks have run ${LIMITS.rounds} times and the instant has not ended`), {
      block,
    });
  }
}
