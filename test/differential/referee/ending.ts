// How a trial ends when the engine and the reference have not parted.

/** A run ends at the first of these. `parts` includes a guess at those that the next round may create. */
export const MOST = { steps: 40, stepsInTurns: 100, time: 12, parts: 130, clocks: 400, work: 300_000 };

export type Ending =
  ("steps" | "time" | "size" | "stop") | ("a run error" | "a fault that the engine has not met" | "a near tie");

export class Ended {
  constructor(readonly ending: Ending) {}
}
