// One run, or two that keep in step, each in a worker of its own.
import type { Diagnostic } from "../../../model/errors.ts";
import type { Model } from "../../../model/model.ts";
import type { Row } from "../../../simulation/run.ts";
import { faultsOf } from "../../remote.ts";
import type { ModelFiles, PageSettings } from "../../site.ts";
import type { PartGeometry, ViewChoice } from "../../worker/picture.ts";
import type { Readout, RunFrame } from "../../worker/session.ts";
import { newEngine } from "../built.ts";

/** A frame stands for no more seconds than this, so a slow model is not made to jump. */
const LONGEST_FRAME = 1 / 20;
/** Milliseconds. */
const CATCH_UP = 500;

export class PlayedRun {
  readonly engine = newEngine();
  readonly times: number[] = [];
  /** By observable. */
  readonly columns: Row["values"][number][][] = [];
  model: Model | undefined;
  frame: RunFrame | undefined;
  readout: Readout | undefined;
  shape: PartGeometry | undefined;
  faults: readonly Diagnostic[] = [];
  /** By rule, the firings of the last "one event". */
  stepped: readonly number[] | undefined;
  terminated = false;

  constructor(
    readonly source: ModelFiles,
    readonly settings: PageSettings,
  ) {}

  get time(): number {
    return this.frame?.time ?? 0;
  }

  /** Whether its worker can say anything about the state. */
  get alive(): boolean {
    return !!this.frame && !this.terminated && this.faults.length === 0;
  }

  get going(): boolean {
    return this.alive && !this.frame?.ended;
  }

  async take(coming: Promise<RunFrame>): Promise<void> {
    try {
      const frame = await coming;
      for (const { time, values } of frame.rows) {
        this.times.push(time);
        for (const [k, value] of values.entries()) {
          this.columns[k] ??= [];
          this.columns[k].push(value);
        }
      }
      this.frame = frame;
      this.faults = frame.faults;
      this.readout = frame.readout ?? this.readout;
      this.shape = this.readout?.picture.summaries ? undefined : (frame.readout?.picture.shape ?? this.shape);
    } catch (error) {
      this.faults = faultsOf(error);
    }
  }
}

function runsOf(source: ModelFiles, settings: PageSettings): PlayedRun[] {
  const { versus, set } = settings;
  if (!versus) return [new PlayedRun(source, settings)];
  const { param, value } = versus;
  const other: PageSettings = param ? { ...settings, set: [...set, [param, value]] } : { ...settings, update: value };
  return [new PlayedRun(source, settings), new PlayedRun(source, other)];
}

export interface PlayerListener {
  /** Model time a second. */
  speed(): number;
  /** `atRest` once the runs stand still. */
  changed(atRest: boolean): void;
}

export class Player {
  readonly runs: readonly PlayedRun[];
  playing = false;
  /** What was asked last. Each thing waits for the one before. */
  private queue: Promise<void>;

  constructor(
    source: ModelFiles,
    settings: PageSettings,
    view: ViewChoice,
    private readonly listener: PlayerListener,
  ) {
    this.runs = runsOf(source, settings);
    const start = async (run: PlayedRun) => {
      const { model, frame } = await run.engine.call("start", source, run.settings, view);
      run.model = model;
      return frame;
    };
    this.queue = this.all(this.runs, start).then(() => listener.changed(true));
  }

  /** Whether a run is starting or can go on. */
  get going(): boolean {
    return this.runs.some((run) => run.going || !(run.frame || run.terminated || run.faults.length > 0));
  }

  /** Milliseconds for which a worker has not answered. */
  get silence(): number {
    return Math.max(...this.runs.map(({ engine }) => engine.silence));
  }

  play(): void {
    this.playing = true;
    this.next(async () => {
      for (const run of this.runs) run.stepped = undefined;
      for (let [last, seconds] = [performance.now(), 1 / 60]; this.playing && this.going; ) {
        const going = this.runs.filter((run) => run.going);
        const limit = Math.min(...going.map(({ time }) => time)) + this.listener.speed() * seconds;
        const behind = going.filter(({ time }) => time < limit);
        await Promise.all([
          this.all(behind, ({ engine }) => engine.call("advance", limit)),
          new Promise(requestAnimationFrame),
        ]);
        this.listener.changed(false);
        [last, seconds] = [performance.now(), Math.min(LONGEST_FRAME, (performance.now() - last) / 1000)];
      }
      this.playing &&= this.going;
      await this.level();
      await this.looked();
    });
  }

  pause(): void {
    this.playing = false;
    this.listener.changed(false);
  }

  step(): void {
    this.playing = false;
    this.next(() =>
      this.all(
        this.runs.filter((run) => run.going),
        async (run) => {
          const before = run.frame?.fired ?? [];
          const frame = await run.engine.call("step");
          run.stepped = frame.fired.map((count, rule) => count - before[rule]);
          return frame;
        },
      ),
    );
  }

  async view(view: ViewChoice): Promise<void> {
    await this.looked(view);
    this.listener.changed(false);
  }

  /** Ends the workers, whatever they are doing. The rows so far stay. */
  terminate(): void {
    this.playing = false;
    for (const run of this.runs) {
      run.engine.terminate();
      run.terminated = true;
    }
  }

  /** Brings a run that lags to the time of the other, unless that takes long. */
  private async level(): Promise<void> {
    const limit = Math.max(...this.runs.map(({ time }) => time));
    const lagging = () => this.runs.filter((run) => run.going && run.time < limit);
    for (const deadline = performance.now() + CATCH_UP; lagging().length > 0 && performance.now() < deadline; )
      await this.all(lagging(), ({ engine }) => engine.call("advance", limit));
  }

  private looked(view?: ViewChoice): Promise<void> {
    return this.all(
      this.runs.filter((run) => run.alive),
      ({ engine }) => engine.call("view", view),
    );
  }

  private async all(runs: readonly PlayedRun[], ask: (run: PlayedRun) => Promise<RunFrame>): Promise<void> {
    await Promise.all(runs.map((run) => run.take(ask(run))));
  }

  private next(act: () => Promise<void>): void {
    this.listener.changed(false);
    this.queue = this.queue.then(act).then(() => this.listener.changed(!this.playing));
  }
}

/** What sets a run apart from the one beside it. */
export function labelOf({ settings, model }: PlayedRun): string {
  const { versus, set, update } = settings;
  if (!versus?.param) return `update ${model?.schedule.update ?? update ?? "as written"}`;
  const value = model?.params.find(({ name }) => name === versus.param)?.value ?? new Map(set).get(versus.param);
  return value === undefined ? `${versus.param} as written` : `${versus.param} = ${value}`;
}
