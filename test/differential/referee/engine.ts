// What the referee needs of a run.
import type { Value } from "../../../src/algebra/csets/schema.ts";
import type { Firing, State } from "../../../src/model/state.ts";
import type { RejectedRing } from "../../../src/reference/round.ts";
import type { Turn } from "../../../src/simulation/host.ts";

export type Rung = {
  time: number;
  kind: "round" | "immediate";
  firings: readonly Firing[];
  rejected: readonly RejectedRing[];
};
export type Step = { time: number; kind: "block"; block: number } | { time: number; kind: "flow" } | Rung | Turn;

export interface EngineClock {
  match: readonly number[];
  rate?: number;
  started?: number;
  due?: number;
  priority?: number;
}

export interface Engine {
  step(limit: number): Step | undefined;
  state(): State;
  clocks(rule: number): EngineClock[];
  totalRate(rule: number): number | undefined;
  observe(): readonly (Value | undefined)[];
}
