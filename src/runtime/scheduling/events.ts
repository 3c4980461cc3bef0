// `update events`: time jumps to the next thing due.
import type { Model } from "../../model/model.ts";
import { multiplesBy } from "./calendar.ts";
import { snap } from "./instants.ts";
import { Scheduler, type Stage, type Timed } from "./scheduler.ts";

export class EventScheduler extends Scheduler {
  /** What the present instant has still to do. */
  private next: "blocks" | "round" | "when" | "nothing" = "blocks";
  private flowSteps: number;
  private flowsDue = Infinity;

  constructor(model: Model, program: Timed, stage: Stage, past: number) {
    super(model, program, stage, past);
    const { step } = model.schedule;
    this.flowSteps = model.flows.length > 0 ? multiplesBy(past, step) : 0;
    if (model.flows.length > 0) this.flowsDue = snap((this.flowSteps + 1) * step);
  }

  advance(limit: number, budget: number): boolean {
    const { program } = this;
    if (this.next !== "nothing" && this.fireImmediate()) return true;
    for (;;) {
      switch (this.next) {
        case "blocks":
          if (this.flowsDue <= program.now()) return this.advanceFlows();
          if (this.runTimedBlock()) return true;
          this.next = "round";
          break;
        case "round":
          this.next = "when";
          if (program.due() <= program.now()) return this.race(Infinity, Infinity, 1);
          break;
        case "when":
          if (this.runWhenBlock()) return true;
          this.next = program.due() <= program.now() ? "round" : "nothing";
          break;
        case "nothing": {
          if (this.stage.stopped) return false;
          const before = Math.min(this.calendar.next, this.flowsDue);
          if (this.race(limit, before, budget)) return true;
          if (before > limit || before === Infinity) return false;
          program.moveTo(before);
          this.next = "blocks";
        }
      }
    }
  }

  private race(limit: number, before: number, budget: number): boolean {
    if (!this.program.race(limit, before, budget)) return false;
    this.next = "when";
    this.stage.whole("round");
    return true;
  }

  private advanceFlows(): true {
    const { step } = this.model.schedule;
    const from = snap(this.flowSteps++ * step);
    this.flowsDue = snap((this.flowSteps + 1) * step);
    this.runFlows(0, from);
    return true;
  }
}
