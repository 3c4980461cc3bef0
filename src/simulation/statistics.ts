// What a run did, from its tally, and what in that deserves a warning.
import { type Count, EVENTS, placeOf, type Reason } from "../compiler/tally.ts";
import type { Diagnostic } from "../model/errors.ts";
import { roundDown } from "../runtime/scheduling/instants.ts";
import type { RunHost } from "./host.ts";
import type { Prepared } from "./prepare.ts";
import { slowRules } from "./slow-rules.ts";

export interface RuleStats {
  readonly name: string;
  readonly fired: number;
  readonly rejected: Record<Reason, number>;
  /** The `no_completion` rejections, by the atom or condition at which the best candidate failed. */
  readonly obstacles: readonly { readonly text: string; readonly count: number }[];
  /** Draws that changed nothing: candidates that were no match, or that thinning let go. */
  readonly nulls: number;
  /** Under a stepped regime, the largest AΔ of a turn in which this rule had the highest rate. */
  readonly largestHazard: number;
  /** Whether the params make one of its conditions false in every state. */
  readonly off: boolean;
}

export interface RunStats {
  readonly events: number;
  readonly ended: "until" | "stop" | "error" | undefined;
  readonly rules: readonly RuleStats[];
}

/** Above this AΔ, a turn in which only one clock can ring is a poor stand-in for continuous time. */
export const HAZARD_LIMIT = 0.1;
export const isPastHazardLimit = (hazard: number): boolean => hazard > HAZARD_LIMIT * (1 + 1e-12);

export function statsOf({ model, compiled }: Prepared, { tally }: RunHost, ended: RunStats["ended"]): RunStats {
  const rules = model.rules.map(({ name, pattern }, rule) => {
    const count = (of: Count) => tally[placeOf(rule, of)];
    const rejected = {
      conflict: count("conflict"),
      unique: count("unique"),
      chance: count("chance"),
      no_completion: count("no_completion"),
    };
    const { firing, obstacles: first } = compiled.plan.dynamics.rules[rule];
    const obstacles = (firing.completion?.obstacles ?? [])
      .map((text, i) => ({ text, count: tally[first + i] }))
      .filter(({ count }) => count > 0);
    const off = pattern.conditions.some((condition) => condition.kind === "constant" && condition.value === false);
    const [fired, nulls, largestHazard] = [count("fired"), count("nulls"), count("hazard")];
    return { name, fired, rejected, obstacles, nulls, largestHazard, off };
  });
  return { events: tally[EVENTS], ended, rules };
}

export function warningsOf(prepared: Prepared, { tally, clashes, warnings }: RunHost): Diagnostic[] {
  const { rules, schedule } = prepared.model;
  const lost = [...clashes].map(([pair, count]): Diagnostic => {
    const [loser, winner] = pair.split(" ").map((rule) => rules[Number(rule)]);
    return {
      place: loser.place,
      message: `rule ${loser.name} lost ${count} firings to conflicts with rule ${winner.name} on the same agent`,
      mend: "rules that ring together read one state; to have one follow the other, put them in phases of a stepped regime",
    };
  });
  const short = rules.flatMap(({ name, place }, rule): Diagnostic[] => {
    const count = tally[placeOf(rule, "short")];
    const message = `rule ${name} had ${count} delays no longer than a step, and such a clock rings at every turn`;
    return count > 0 ? [{ place, message, mend: "use a shorter step, or update events" }] : [];
  });
  const noticed = [...warnings, ...lost, ...short, ...slowRules(prepared, tally)];
  const hazards = rules.map((_, rule) => tally[placeOf(rule, "hazard")]);
  const largest = hazards.reduce((a, b) => Math.max(a, b), 0);
  if (!isPastHazardLimit(largest)) return noticed;
  const { name, place } = rules[hazards.indexOf(largest)];
  const safe = (schedule.step * HAZARD_LIMIT) / largest;
  const coarse: Diagnostic = {
    place,
    message: `an agent's total rate times the step reached ${Number(largest.toPrecision(3))} (rule ${name}), and only one clock rings in a turn`,
    mend: `a step of ${roundDown(safe)} would keep it within ${HAZARD_LIMIT}; update events has no step error`,
  };
  return [...noticed, coarse];
}
