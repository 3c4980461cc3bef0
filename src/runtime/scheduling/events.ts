// `update events`: time jumps to the next thing due.
import type { Model } from "../../model/model.ts";
import { hasSteppedFlows } from "../../model/timers.ts";
import { multiplesBy } from "./calendar.ts";
import { snap } from "./instants.ts";
import { Scheduler, type SchedulerHost, type Timed } from "./scheduler.ts";

export class EventScheduler extends Scheduler {
  /** What the present instant has still to do. */
  private next: "blocks" | "round" | "when" | "nothing" = "blocks";
  private flowSteps: number;
  private flowsDue = Infinity;

  constructor(model: Model, program: Timed, host: SchedulerHost, past: number) {
    super(model, program, host, past);
    const { step } = model.schedule;
    this.flowSteps = hasSteppedFlows(model) ? multiplesBy(past, step) : 0;
    if (hasSteppedFlows(model)) this.flowsDue = snap((this.flowSteps + 1) * step);
  }

  advance(limit: number, budget: number): boolean {
    const { program } = this;
    if (this.next !== "nothing" && this.fireImmediate()) return true;
    for (;;) {
      switch (this.next) {
        case "blocks":
          if (this.flowsDue <= program.now()) return this.advanceFlows();
          if (program.flowsDue() <= program.now()) return this.race(Infinity, Infinity, 1);
          if (this.runTimedBlock()) return true;
          this.next = "round";
          break;
        case "round":
          if (Math.min(program.due(), program.flowsDue()) <= program.now()) return this.race(Infinity, Infinity, 1);
          this.next = "when";
          break;
        case "when":
          if (program.nextInTurn()) {
            this.host.committed("round");
            return true;
          }
          if (this.runWhenBlock()) return true;
          this.next = program.due() <= program.now() ? "round" : "nothing";
          break;
        case "nothing": {
          if (this.host.stopped) return false;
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
    const kind = this.program.race(limit, before, budget);
    if (!kind) return false;
    // A crossing comes first in its instant.
    this.next = kind === "flow" ? "blocks" : "when";
    this.host.committed(kind);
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
