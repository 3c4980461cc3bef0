// The steps by which a run, or a particle, gets under way.
import type { Dynamics } from "../compiler/program.ts";
import type { Model } from "../model/model.ts";
import { Memory } from "../runtime/memory.ts";
import { EventScheduler } from "../runtime/scheduling/events.ts";
import type { Scheduler } from "../runtime/scheduling/scheduler.ts";
import { StepScheduler } from "../runtime/scheduling/steps.ts";
import type { Store } from "../runtime/store.ts";
import type { RunHost } from "./host.ts";
import type { Prepared } from "./prepare.ts";
import { reusingBuilds } from "./reuse/builds.ts";

/** How many events the generated loop may do before it hands back. */
export const BUDGET = 1 << 16;

/** Fills an empty store by the model's `init` blocks. */
export function runInit(prepared: Prepared, store: Store, host: RunHost, ran?: (block: number) => void): void {
  const { model, compiled } = prepared;
  const memory = new Memory(compiled.setup.shape, store);
  const setup = compiled.setup.link(memory, host);
  host.builds = reusingBuilds(prepared, memory, setup, host.random);
  host.program = setup;
  setup.start();
  for (const [block, { kind }] of model.blocks.entries()) {
    if (kind !== "init") continue;
    setup.block(block);
    ran?.(block);
  }
  host.builds = undefined;
}

/** `past` is the time up to which all has happened, or -1 for a new run. */
export const schedulerFor = (model: Model, program: Dynamics, host: RunHost, past: number): Scheduler =>
  new (model.schedule.update === "events" ? EventScheduler : StepScheduler)(model, program, host, past);
