// A run, taken in slices short enough to watch. Its rows are those of `pushout run`, however it is sliced.

import { type Diagnostic, RunError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { ObservedData } from "../../render/plots/time.ts";
import type { ColourScale } from "../../render/state/colouring.ts";
import { prepare } from "../../simulation/prepare.ts";
import { type Row, Run } from "../../simulation/run.ts";
import { faultsOf } from "../remote.ts";
import { dataOf, type ModelFiles, modelOf, observedOf, type PageSettings } from "../site.ts";
import { blamingBoxes } from "./blame.ts";
import { type Picture, PictureMaker, type ViewChoice } from "./picture.ts";

export interface RuleLoad {
  readonly matches: number | undefined;
  readonly rate: number | undefined;
}

/** What takes time to look at, so that not every frame has it. */
export interface Readout {
  readonly picture: Picture;
  /** Absent if an observable or a rate has no value between rows. */
  readonly values?: Row["values"];
  readonly activity?: readonly RuleLoad[];
}

export interface RunFrame {
  readonly time: number;
  /** Whether the slice ran out before all that is due by the time asked for had happened. */
  readonly unfinished: boolean;
  /** Those since the last frame. */
  readonly rows: readonly Row[];
  /** By rule. */
  readonly fired: readonly number[];
  readonly ended?: "until" | "stop" | "fault";
  readonly faults: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  readonly readout?: Readout;
}

/** Milliseconds of work for one frame, and for finding the next event. */
const SLICE = 12;
const SEARCH_LIMIT = 500;
/** A readout that takes fewer milliseconds than this is had in every frame. */
const CHEAP = 15;
const BUDGET = 2048;

export class Session {
  readonly run: Run;
  /** The data to draw over the charts. */
  readonly observed: ObservedData | undefined;
  private readonly dataNotes: readonly Diagnostic[];
  private readonly pictures: PictureMaker;
  private rows: Row[] = [];
  private cells = 0;
  private faults: readonly Diagnostic[] = [];
  private nextReadout = 0;

  constructor(source: ModelFiles, settings: PageSettings, view: ViewChoice) {
    const prepared = blamingBoxes(settings, (tried) => {
      const model = modelOf(source, tried);
      return prepare(model, dataOf(source, model));
    });
    this.run = new Run(prepared, { seed: settings.seed, run: 1 });
    this.pictures = new PictureMaker(this.run, view);
    try {
      ({ data: this.observed, notes: this.dataNotes } = observedOf(source, prepared.model));
    } catch (error) {
      // An edit may have renamed the observables that the data are of. The model still runs.
      this.dataNotes = faultsOf(error);
    }
  }

  /** Does all that happens at time 0. */
  settle(): RunFrame {
    this.proceed(0, BUDGET, () => false);
    return this.frame(true);
  }

  /** Towards `limit`, for one slice. */
  advance(limit: number): RunFrame {
    const deadline = performance.now() + SLICE;
    const unfinished = this.proceed(limit, BUDGET, () => performance.now() > deadline);
    return { ...this.frame(false), unfinished };
  }

  /** One firing, or all those of one round; under a stepped regime, one step. With `toRow` it ends at the next row if that comes first. */
  step(toRow = false): RunFrame {
    const { run } = this;
    const { events } = run.stats();
    const stepped = run.prepared.model.schedule.update !== "events";
    const deadline = performance.now() + SEARCH_LIMIT;
    const enough = (worked: boolean) =>
      (stepped && worked) || run.stats().events > events || performance.now() > deadline;
    this.proceed(toRow ? (this.nextSample() ?? Infinity) : Infinity, 1, enough);
    return this.frame(true);
  }

  view(view?: ViewChoice): RunFrame {
    if (view) this.pictures.choose(view);
    return this.frame(true);
  }

  shareScales(scales: readonly ColourScale[]): void {
    this.pictures.scales = scales;
  }

  drawing(): string {
    return this.pictures.svg();
  }

  private nextSample(): number | undefined {
    if (this.faults.length > 0) return undefined;
    return this.run.nextSample(this.run.prepared.model.schedule.until ?? Infinity);
  }

  /** Returns true if it broke off before `limit`. */
  private proceed(limit: number, budget: number, enough: (worked: boolean) => boolean): boolean {
    const { run } = this;
    try {
      for (let next = this.nextSample(); next !== undefined; next = this.nextSample()) {
        const worked = this.workTo(next, limit, budget, enough);
        if (worked || (next > limit && !run.stopped)) return worked;
        this.keep(run.sample());
        if (enough(false)) return true;
      }
    } catch (error) {
      this.faults = faultsOf(error);
    }
    return false;
  }

  /** Returns true if it broke off with more to do. */
  private workTo(sample: number, limit: number, budget: number, enough: (worked: boolean) => boolean): boolean {
    while (this.run.work(Math.min(sample, limit), budget)) if (enough(true)) return true;
    return false;
  }

  private keep(row: Row): void {
    this.rows.push(row);
    this.cells += 1 + row.values.length;
    if (this.cells <= LIMITS.playedCells) return;
    throw new RunError({
      message: `the playground keeps at most ${LIMITS.playedCells.toLocaleString("en")} values of one run`,
      mend: 'give a longer "sample", or use "pushout run"',
    });
  }

  private frame(atRest: boolean): RunFrame {
    const { run, rows, faults } = this;
    this.rows = [];
    const over = this.nextSample() === undefined;
    const ended = faults.length > 0 ? "fault" : !over ? undefined : run.stopped ? "stop" : "until";
    // A failed run may have left a firing half done.
    const due = ended !== "fault" && (atRest || over || performance.now() >= this.nextReadout);
    return {
      time: run.time,
      unfinished: false,
      rows,
      fired: run.stats().rules.map(({ fired }) => fired),
      ended,
      faults,
      warnings: [...run.prepared.warnings, ...this.dataNotes, ...(over ? run.warnings() : [])],
      readout: due ? this.readout(atRest || over) : undefined,
    };
  }

  private readout(atRest: boolean): Readout {
    const { run } = this;
    const start = performance.now();
    const picture = this.pictures.picture(atRest);
    try {
      const activity = run.matchCounts().map((matches, rule) => ({ matches, rate: run.totalRate(rule) }));
      return { picture, activity, values: run.observe() };
    } catch (error) {
      if (error instanceof RunError) return { picture };
      throw error;
    } finally {
      const cost = performance.now() - start;
      this.nextReadout = cost < CHEAP || atRest ? 0 : start + 2 * cost;
    }
  }
}
