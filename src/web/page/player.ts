// One run, or two that keep in step, each in a worker of its own.
import type { Diagnostic } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { Row } from "../../simulation/run.ts";
import { faultsOf } from "../remote.ts";
import type { Settings, Source } from "../site.ts";
import type { Look, Shape } from "../worker/picture.ts";
import type { Frame, Sight } from "../worker/session.ts";
import { newEngine } from "./built.ts";

/** A frame stands for no more seconds than this, so a slow model is not made to jump. */
const LONGEST_FRAME = 1 / 20;
/** Milliseconds. */
const CATCH_UP = 500;

export class Side {
  readonly engine = newEngine();
  readonly times: number[] = [];
  /** By observable. */
  readonly columns: Row["values"][number][][] = [];
  model: Model | undefined;
  frame: Frame | undefined;
  sight: Sight | undefined;
  shape: Shape | undefined;
  faults: readonly Diagnostic[] = [];
  /** By rule, the firings of the last "one event". */
  stepped: readonly number[] | undefined;
  terminated = false;

  constructor(
    readonly source: Source,
    readonly settings: Settings,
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

  async take(coming: Promise<Frame>): Promise<void> {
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
      this.sight = frame.sight ?? this.sight;
      this.shape = this.sight?.picture.summaries ? undefined : (frame.sight?.picture.shape ?? this.shape);
    } catch (error) {
      this.faults = faultsOf(error);
    }
  }
}

function sidesOf(source: Source, settings: Settings): Side[] {
  const { versus, set } = settings;
  if (!versus) return [new Side(source, settings)];
  const { param, value } = versus;
  const other: Settings = param ? { ...settings, set: [...set, [param, value]] } : { ...settings, update: value };
  return [new Side(source, settings), new Side(source, other)];
}

export interface Audience {
  /** Model time a second. */
  speed(): number;
  /** `atRest` once the runs stand still. */
  changed(atRest: boolean): void;
}

export class Player {
  readonly sides: readonly Side[];
  playing = false;
  /** What was asked last. Each thing waits for the one before. */
  private queue: Promise<void>;

  constructor(
    source: Source,
    settings: Settings,
    look: Look,
    private readonly audience: Audience,
  ) {
    this.sides = sidesOf(source, settings);
    const start = async (side: Side) => {
      const { model, frame } = await side.engine.call("start", source, side.settings, look);
      side.model = model;
      return frame;
    };
    this.queue = this.all(this.sides, start).then(() => audience.changed(true));
  }

  /** Whether a run is starting or can go on. */
  get going(): boolean {
    return this.sides.some((side) => side.going || !(side.frame || side.terminated || side.faults.length > 0));
  }

  /** Milliseconds for which a worker has not answered. */
  get silence(): number {
    return Math.max(...this.sides.map(({ engine }) => engine.silence));
  }

  play(): void {
    this.playing = true;
    this.next(async () => {
      for (const side of this.sides) side.stepped = undefined;
      for (let [last, seconds] = [performance.now(), 1 / 60]; this.playing && this.going; ) {
        const going = this.sides.filter((side) => side.going);
        const limit = Math.min(...going.map(({ time }) => time)) + this.audience.speed() * seconds;
        const behind = going.filter(({ time }) => time < limit);
        await Promise.all([
          this.all(behind, ({ engine }) => engine.call("advance", limit)),
          new Promise(requestAnimationFrame),
        ]);
        this.audience.changed(false);
        [last, seconds] = [performance.now(), Math.min(LONGEST_FRAME, (performance.now() - last) / 1000)];
      }
      this.playing &&= this.going;
      await this.level();
      await this.looked();
    });
  }

  pause(): void {
    this.playing = false;
    this.audience.changed(false);
  }

  step(): void {
    this.playing = false;
    this.next(() =>
      this.all(
        this.sides.filter((side) => side.going),
        async (side) => {
          const before = side.frame?.fired ?? [];
          const frame = await side.engine.call("step");
          side.stepped = frame.fired.map((count, rule) => count - before[rule]);
          return frame;
        },
      ),
    );
  }

  async look(look: Look): Promise<void> {
    await this.looked(look);
    this.audience.changed(false);
  }

  /** Ends the workers, whatever they are doing. The rows so far stay. */
  terminate(): void {
    this.playing = false;
    for (const side of this.sides) {
      side.engine.terminate();
      side.terminated = true;
    }
  }

  /** Brings a run that lags to the time of the other, unless that takes long. */
  private async level(): Promise<void> {
    const limit = Math.max(...this.sides.map(({ time }) => time));
    const lagging = () => this.sides.filter((side) => side.going && side.time < limit);
    for (const deadline = performance.now() + CATCH_UP; lagging().length > 0 && performance.now() < deadline; )
      await this.all(lagging(), ({ engine }) => engine.call("advance", limit));
  }

  private looked(look?: Look): Promise<void> {
    return this.all(
      this.sides.filter((side) => side.alive),
      ({ engine }) => engine.call("look", look),
    );
  }

  private async all(sides: readonly Side[], ask: (side: Side) => Promise<Frame>): Promise<void> {
    await Promise.all(sides.map((side) => side.take(ask(side))));
  }

  private next(act: () => Promise<void>): void {
    this.audience.changed(false);
    this.queue = this.queue.then(act).then(() => this.audience.changed(!this.playing));
  }
}

/** What sets a run apart from the one beside it. */
export function labelOf({ settings, model }: Side): string {
  const { versus, set, update } = settings;
  if (!versus?.param) return `update ${model?.schedule.update ?? update ?? "as written"}`;
  const value = model?.params.find(({ name }) => name === versus.param)?.value ?? new Map(set).get(versus.param);
  return value === undefined ? `${versus.param} as written` : `${versus.param} = ${value}`;
}
