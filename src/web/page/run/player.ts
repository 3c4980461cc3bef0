// Plays one run, or two that keep in step, each in a worker of its own.
import { sharedScales } from "../../../render/state/colouring.ts";
import type { ModelFiles, PageSettings } from "../../site.ts";
import type { ViewChoice } from "../../worker/picture.ts";
import type { RunFrame } from "../../worker/session.ts";
import { settingsOfRuns } from "../settings/command.ts";
import { PlayedRun } from "./played-run.ts";

/** A frame stands for no more seconds than this, so a slow model is not made to jump. */
const LONGEST_FRAME = 1 / 20;
/** Milliseconds for which a pause waits for a run to catch up, and "one event" for anything to fire. */
const LONGEST_WAIT = 2000;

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
  /** The colour scales that the workers were last given, as JSON. */
  private scales = "";

  constructor(
    source: ModelFiles,
    settings: PageSettings,
    view: ViewChoice,
    private readonly listener: PlayerListener,
  ) {
    this.runs = settingsOfRuns(settings).map((own) => new PlayedRun(source, own));
    const start = async (run: PlayedRun) => {
      const { frame, ...known } = await run.engine.call("start", source, run.settings, view);
      Object.assign(run, known);
      return frame;
    };
    this.queue = this.all(this.runs, start)
      .then(() => this.redraw())
      .then(() => listener.changed(true));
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
      // Two runs are shown only at times that both have reached, so they go by strides that the slower can keep to.
      let stride = this.runs.length > 1 ? (this.runs[0].model?.schedule.sample ?? 1) / 64 : Infinity;
      for (let [last, seconds] = [performance.now(), 1 / 60]; this.playing && this.going; ) {
        const length = Math.min(stride, this.listener.speed() * seconds);
        const limit = this.latest() + length;
        const painted = new Promise(requestAnimationFrame);
        await this.advance(this.behind(limit), limit);
        if (this.runs.length > 1) {
          while (this.playing && this.behind(limit).length > 0) await this.advanceAndShow(limit, last);
          stride = length * Math.min(2, Math.max(1 / 2, (1000 * LONGEST_FRAME) / (performance.now() - last)));
        }
        this.shareScales();
        await painted;
        this.listener.changed(false);
        [last, seconds] = [performance.now(), Math.min(LONGEST_FRAME, (performance.now() - last) / 1000)];
      }
      this.playing &&= this.going;
      await this.level();
      await this.redraw(true);
    });
  }

  pause(): void {
    this.playing = false;
    this.listener.changed(false);
  }

  /** The first run that can go on takes one event, and the other comes to the same time. */
  step(): void {
    this.playing = false;
    this.next(async () => {
      await this.level();
      const going = this.runs.filter((run) => run.going);
      const before = going.map(({ frame }) => frame?.fired ?? []);
      const [leader] = going;
      const compared = going.length > 1;
      const deadline = performance.now() + LONGEST_WAIT;
      // A leader with nothing left to fire would take the other to the end, so it goes a row at a time.
      const searching = () =>
        compared &&
        leader.going &&
        leader.model?.schedule.update === "events" &&
        going.every(({ stepped }) => !stepped?.some(Boolean)) &&
        performance.now() < deadline;
      do {
        await leader?.take(leader.engine.call("step", compared && leader.model?.schedule.update === "events"));
        await this.level();
        for (const [k, run] of going.entries()) run.stepped = run.frame?.fired.map((n, rule) => n - before[k][rule]);
      } while (searching());
      await this.redraw(compared);
    });
  }

  async view(view: ViewChoice): Promise<void> {
    await this.redraw(true, view);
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

  /** The time of the run that is ahead, of those that can go on. */
  private latest(): number {
    return Math.max(...this.runs.filter((run) => run.going).map(({ time }) => time));
  }

  private behind(limit: number): PlayedRun[] {
    return this.runs.filter((run) => run.going && (run.time < limit || run.frame?.unfinished));
  }

  private advance(runs: readonly PlayedRun[], limit: number): Promise<void> {
    return this.all(runs, ({ engine }) => engine.call("advance", limit));
  }

  /** A stride that has taken long `since` it began is shown as it goes, or the page would seem to hang. */
  private async advanceAndShow(limit: number, since: number): Promise<void> {
    await this.advance(this.behind(limit), limit);
    if (performance.now() > since + LONGEST_WAIT) this.listener.changed(false);
  }

  /** Brings a run that lags to the time of the other, unless that takes long. */
  private async level(): Promise<void> {
    if (this.runs.length < 2) return;
    const limit = Math.max(...this.runs.map(({ time }) => time));
    const deadline = performance.now() + LONGEST_WAIT;
    while (this.behind(limit).length > 0 && performance.now() < deadline) await this.advance(this.behind(limit), limit);
  }

  /** Gives two runs the same colour scales, from their next pictures on. Returns whether those have changed. */
  private shareScales(): boolean {
    if (this.runs.length < 2) return false;
    const scales = sharedScales(this.runs.flatMap(({ readout }) => readout?.picture.layers ?? []));
    if (JSON.stringify(scales) === this.scales) return false;
    this.scales = JSON.stringify(scales);
    for (const { engine, alive } of this.runs) if (alive) void engine.call("shareScales", scales);
    return true;
  }

  /** Takes new pictures if those in hand are `stale`, and again if the colour scales have changed with them. */
  private async redraw(stale = false, view?: ViewChoice): Promise<void> {
    const alive = () => this.runs.filter((run) => run.alive);
    if (stale) await this.all(alive(), ({ engine }) => engine.call("view", view));
    if (this.shareScales()) await this.all(alive(), ({ engine }) => engine.call("view"));
  }

  private async all(runs: readonly PlayedRun[], ask: (run: PlayedRun) => Promise<RunFrame>): Promise<void> {
    await Promise.all(runs.map((run) => run.take(ask(run))));
  }

  private next(act: () => Promise<void>): void {
    this.listener.changed(false);
    this.queue = this.queue.then(act).then(() => this.listener.changed(!this.playing));
  }
}
