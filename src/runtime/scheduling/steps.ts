// The stepped regimes: time advances by Δ, and within a step it stands at the step's end.
import type { Model } from "../../model/model.ts";
import { multiplesBy } from "./calendar.ts";
import { snap } from "./instants.ts";
import { Scheduler, type SchedulerHost, type Timed } from "./scheduler.ts";

export class StepScheduler extends Scheduler {
  private steps: number;
  private begun = false;

  constructor(model: Model, program: Timed, host: SchedulerHost, past: number) {
    super(model, program, host, past);
    this.steps = multiplesBy(past, model.schedule.step);
  }

  advance(limit: number): boolean {
    const { step, phases } = this.model.schedule;
    const from = snap(this.steps * step);
    if (this.begun) {
      const end = snap((this.steps + 1) * step);
      if (this.host.stopped || end > limit) return false;
      this.steps++;
      this.program.beginStep();
      this.program.moveTo(end);
    }
    this.exhaust();
    while (this.runTimedBlock()) this.exhaust();
    for (const [phase, { flows }] of this.begun ? phases.entries() : []) {
      if (flows.length > 0) this.runFlows(phase, from);
      this.exhaust();
      this.program.passes(phase, this.steps);
    }
    while (this.runWhenBlock()) this.exhaust();
    this.begun = true;
    return true;
  }
}
