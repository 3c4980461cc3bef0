// The random streams of one run. `init` has its own, so that two regimes start from the same world.
import type { Origin } from "../formats/states/checkpoint.ts";
import type { Model } from "../model/model.ts";
import { Random } from "../random/random.ts";
import type { Chance } from "../runtime/scheduling/pass.ts";

const PURPOSES = {
  init: 1,
  dynamics: 2,
  witness: 3,
  place: 4,
  order: 5,
  clock: 6,
  turn: 7,
  rules: 8,
  block: 9,
  renewal: 10,
  defaults: 11,
  twin: 12,
  noise: 13,
};

export const originOf = (seed: number, run: number): Origin => ({ seed, run, renewals: 0, first: [seed, run] });

export class Streams {
  /** The stream in use. With `streams per_agent` it is turned anew before each use. */
  readonly random: Random;
  readonly witness: Random;
  /** How many streams each block has used, and last, all that belongs to no agent or block. */
  readonly used: Float64Array;
  private readonly root: Random;
  private readonly places: Random;
  private readonly spare = new Random();
  private readonly perAgent: boolean;

  constructor({ seed, run, renewals, first }: Origin, { blocks, schedule }: Model, random = new Random()) {
    // After a hand-over every count of draws starts again, so every stream must be a new one.
    this.root = renewals === 0 ? new Random(seed, run) : new Random(seed, run, PURPOSES.renewal, renewals);
    this.places = new Random(...first, PURPOSES.place);
    this.perAgent = schedule.streams === "per_agent";
    this.used = new Float64Array(blocks.length + 1);
    this.random = this.turn(random, "init");
    this.witness = this.turn(new Random(), "witness");
  }

  /** Turns to the stream of the dynamics. */
  begin(twin = false): void {
    if (twin) this.root.absorb(PURPOSES.twin);
    this.turn(this.random, "dynamics");
  }

  /** Calls `look` with the stream of the noisy observables at `time` in use, and then goes back to where it was. */
  withNoise<T>(time: number, look: () => T): T {
    const { random, spare } = this;
    spare.state.set(random.state);
    this.turn(random, "noise");
    random.absorb(Math.floor(time));
    random.absorb(Math.floor((time % 1) * 2 ** 53));
    try {
      return look();
    } finally {
      random.state.set(spare.state);
    }
  }

  /** The stream that gives each agent its place under `fixed_random`. A copy of a run keeps its parent's. */
  get order(): Int32Array {
    return this.places.state;
  }

  /** Makes all draws from now on, those of `streams per_agent` too, depend on the next words of `source` alone. */
  branch(source: Random): void {
    const { state } = this.root;
    for (let i = 0; i < state.length; i++) state[i] = source.word();
    if (this.perAgent) this.used.fill(0);
    this.turn(this.random, "dynamics");
  }

  /** For the random defaults of parts that come from a file or are made by hand. */
  forDefaults(): Random {
    return this.turn(new Random(), "defaults");
  }

  select(purpose: keyof typeof PURPOSES, rule: number, birth: number, count: number): void {
    const random = this.turn(this.random, purpose);
    random.absorb(rule);
    random.absorb(birth);
    random.absorb(count);
  }

  /** The next stream of a block, or with none, of all that belongs to no agent. */
  selectOwn(block = this.used.length - 1): void {
    this.select("block", block, 0, this.used[block]++);
  }

  chance(rule: number, step: number): Chance {
    const place = (birth: number) => {
      this.spare.state.set(this.places.state);
      this.spare.absorb(birth);
      return this.spare.uniform();
    };
    if (!this.perAgent) return { random: this.random, place };
    const select = (birth: number) => this.select("order", rule, 2 * birth, step);
    select(0);
    return { random: this.random, place, select };
  }

  private turn(random: Random, purpose: keyof typeof PURPOSES): Random {
    random.state.set(this.root.state);
    random.absorb(PURPOSES[purpose]);
    return random;
  }
}
