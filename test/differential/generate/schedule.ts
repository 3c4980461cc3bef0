// Random schedules.
import { type Rule, SCHEDULE_CHOICES, UPDATES } from "../../../src/model/model.ts";
import type { Dice } from "./dice.ts";

export type Regime = "events" | "events, per agent" | "stepped";
/** The last three run under every regime. Rules may clone, merge and ask what is connected only in "rewriting". */
export type Family = Regime | "flows" | "rewriting" | "space";

const MIXED: readonly Family[] = ["flows", "rewriting", "space"];

export const STEPPED = UPDATES.filter((update) => update !== "events");

export interface Seat {
  rule: string;
  phase: number;
  /** Within the phase. */
  place: number;
  regime: string;
}

export function phasesText(seats: readonly Seat[]): string {
  const phases = [0, 1, 2].flatMap((phase) => {
    const own = seats.filter((seat) => seat.phase === phase).sort((a, b) => a.place - b.place);
    return own.length > 0 ? [`phase ${own.map(({ rule }) => rule).join(", ")}${own[0].regime}`] : [];
  });
  return phases.length > 0 ? `schedule { ${phases.join("  ")} }` : "";
}

export function randomSchedule(dice: Dice, family: Family) {
  const regime = (
    MIXED.includes(family)
      ? dice.pick(["events", "events", "events", "events, per agent", "stepped", "stepped"])
      : family
  ) as Regime;
  const stepped = regime === "stepped";
  const integrator =
    family === "flows" &&
    dice.pick(stepped ? ["adaptive", "adaptive", "euler"] : [...Array(8).fill("adaptive"), "split", "euler"]);
  // Coordinates flow only in steps.
  const drifts = family === "space" && dice.chance(stepped ? 0.3 : 0.1);
  const update = dice.pick([...STEPPED, "synchronous", "synchronous"]);
  const entries = [
    `conflict ${dice.pick(SCHEDULE_CHOICES.conflict)}`,
    regime === "events, per agent" || (stepped && dice.chance(0.3)) ? "streams per_agent" : "",
    integrator ? `integrator ${integrator}` : "",
    integrator && integrator !== "adaptive" && !stepped ? `step ${dice.pick(["1", "0.5", "1/3", "0.7"])}` : "",
    drifts && !stepped ? "integrator split  step 0.5" : "",
    ...(stepped
      ? [
          `update ${update}`,
          `mode ${dice.pick(SCHEDULE_CHOICES.mode)}`,
          `rule_order ${dice.pick(SCHEDULE_CHOICES.rule_order)}`,
          `step ${dice.pick(["1", "1", "0.5", "0.25", "1/3", "0.7", "2"])}`,
        ]
      : []),
  ];
  const regimes =
    stepped && dice.chance(0.4) ? dice.times(1, 3, () => (dice.chance(0.4) ? ` (${dice.pick(STEPPED)})` : "")) : [];
  return {
    text: `schedule { ${entries.join("  ")} }`,
    regime,
    drifts,
    /** The place of a flow, or of a rule with this timer. */
    seat({ name, timer }: { name: string; timer?: Rule["timer"] }): Seat | undefined {
      if (regimes.length === 0 || timer?.kind === "immediate") return undefined;
      const phase = dice.int(0, regimes.length - 1);
      return { rule: name, phase, place: dice.int(0, 99), regime: regimes[phase] };
    },
  };
}
