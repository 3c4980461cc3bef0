// A stepped run takes all of one Δ at once, so what it shows after each step is recorded and then played back.
import { RunError } from "../../src/model/errors.ts";
import type { Prepared } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { caught } from "./referee/compare.ts";
import { Ended, MOST } from "./referee/ending.ts";
import type { Engine, Step } from "./referee/engine.ts";

export class Recording implements Engine {
  private readonly run: Run;
  /** A pause has no step. */
  private readonly tape: ({ step?: Step; view?: ReturnType<Recording["look"]> } | RunError | Ended)[] = [];
  private view: ReturnType<Recording["look"]>;
  private steps = 0;

  constructor(prepared: Prepared, seed: number) {
    this.run = new Run(prepared, {
      seed,
      onTurn: (turn) => this.tape.push({ step: turn }),
      onStep: (step) => {
        const view = this.look();
        this.tape.push({ step: step as Step, view });
        if (++this.steps >= MOST.stepsInTurns || view.state.births.flat().length > MOST.parts) throw new Ended("size");
      },
    });
    this.view = this.look();
  }

  step(limit: number): Step | undefined {
    if (this.tape.length === 0) {
      const end = caught(RunError, () => caught(Ended, () => this.run.advance(limit)));
      this.tape.push(end ?? { view: this.look() });
    }
    const [next] = this.tape.splice(0, 1);
    if (next instanceof RunError || next instanceof Ended) throw next;
    this.view = next.view ?? this.view;
    return next.step;
  }

  state = () => this.view.state;
  clocks = (rule: number) => this.view.clocks[rule];
  totalRate = () => undefined;

  observe() {
    if (this.view.row instanceof RunError) throw this.view.row;
    return [...this.view.row];
  }

  private look() {
    const { run } = this;
    const clocks = run.prepared.model.rules.map((_, rule) => run.clocks(rule));
    return { state: run.state(), clocks, row: caught(RunError, () => run.sample().values) };
  }
}
