// Does the runs of a design on the present thread.
import type { Value } from "../../algebra/csets/schema.ts";
import { type Diagnostic, InputError, RunError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Prepared } from "../../simulation/prepare.ts";
import { ProgramCache } from "../../simulation/reuse/programs.ts";
import type { Run } from "../../simulation/run.ts";
import { type PartTables, writeParts } from "../../simulation/states/part-rows.ts";
import type { Batch, Design, RunResult } from "../design.ts";
import { Spool } from "../part-tables/spool.ts";
import { Preparer } from "../preparer.ts";
import { begin } from "../start.ts";

/** Called often during a run. The run waits for a promise, and is given up if that is rejected. */
export type Pause = () => Promise<void> | undefined;

/** A batch comes back short once it holds this many values. */
const BATCH_CELLS = 1 << 18;

const TOO_LONG: Diagnostic = {
  message: `one run of many may give at most ${LIMITS.runCells} values`,
  mend: "give a longer --sample, or make the run by itself",
};

function failureOf(error: unknown): Diagnostic {
  if (error instanceof RunError) return error.diagnostic;
  if (error instanceof InputError) return error.diagnostics[0];
  throw error;
}

const cellsOf = ({ times, columns, firings = [] }: Pick<RunResult, "times" | "columns" | "firings">) =>
  times.length * (1 + columns.length + firings.length);

export class Runner {
  /** Runs come in order of setting, so only the last is kept. */
  private last: { readonly setting: number; readonly prepared: Prepared } | undefined;
  /** Absent while a run has it. */
  private cache: ProgramCache | undefined;
  private readonly preparer: Preparer;

  constructor(
    private readonly design: Design,
    private readonly pause?: Pause,
    first?: Prepared,
  ) {
    this.preparer = new Preparer(design);
    this.last = first && { setting: 0, prepared: first };
  }

  async perform({ first, stride, count, seconds }: Batch): Promise<RunResult[]> {
    const { runs } = this.design;
    const deadline = performance.now() + 1000 * seconds;
    const results: RunResult[] = [];
    let cells = 0;
    do {
      const position = first + stride * results.length;
      const result = await this.run(Math.floor(position / runs), (position % runs) + 1);
      results.push(result);
      cells += cellsOf(result);
    } while (results.length < count && cells < BATCH_CELLS && performance.now() < deadline);
    return results;
  }

  private prepared(setting: number): Prepared {
    if (this.last?.setting !== setting) this.last = { setting, prepared: this.preparer.prepared(setting) };
    return this.last.prepared;
  }

  private async run(setting: number, run: number): Promise<RunResult> {
    const { maxEvents, twin, tables } = this.design;
    const spool = tables && new Spool(tables.folder, `${setting + 1}-${run}.rows`);
    const spoolParts = (at: PartTables["at"], simulation: Run) => {
      if (spool && tables.at === at) writeParts(simulation, tables, `${tables.leads[setting]}${run},`, spool.write);
    };
    const seed = this.design.seeds?.[setting] ?? this.design.seed;
    const table: { times: number[]; columns: (Value | undefined)[][]; firings?: number[][] } = {
      times: [],
      columns: [],
    };
    const start = performance.now();
    let begun: number | undefined;
    let simulation: Run | undefined;
    let failure: Diagnostic | undefined;
    let afterStop: RunResult["afterStop"];
    const cache = this.cache ?? new ProgramCache();
    this.cache = undefined;
    try {
      await this.pause?.();
      const prepared = this.prepared(setting);
      table.columns = prepared.model.observables.map(() => []);
      if (this.design.firings) table.firings = prepared.model.rules.map(() => []);
      simulation = begin(prepared, this.design.start, { seed, run, maxEvents, twin, cache }).run;
      begun = performance.now();
      for (let due = simulation.nextSample(); due !== undefined; due = simulation.nextSample()) {
        for (let more = true; more; ) {
          more = simulation.work(due);
          const paused = this.pause?.();
          if (paused) await paused;
        }
        const { time, values } = simulation.sample();
        table.times.push(time);
        for (let k = 0; k < values.length; k++) table.columns[k].push(values[k]);
        if (table.firings)
          for (const [k, { fired }] of simulation.stats().rules.entries()) table.firings[k].push(fired);
        if (cellsOf(table) > LIMITS.runCells) throw new RunError(TOO_LONG);
        spoolParts("samples", simulation);
      }
      spoolParts("end", simulation);
      if (simulation.stopped) afterStop = simulation.observe();
      this.cache = cache;
    } catch (error) {
      failure = failureOf(error);
    }
    const end = performance.now();
    begun ??= end;
    return {
      setting,
      run,
      ...table,
      ...(spool && { tables: spool.finish() }),
      ...(afterStop && { afterStop }),
      ...(simulation && { stats: simulation.stats() }),
      warnings: simulation ? [...simulation.prepared.dataWarnings, ...simulation.warnings()] : [],
      seconds: { setup: (begun - start) / 1000, run: (end - begun) / 1000 },
      ...(failure && { failure }),
    };
  }
}
