// States from real runs, cut down to a size that the reference can search.
import { tabulate } from "../algebra/csets/cset.ts";
import { links, type Value } from "../algebra/csets/schema.ts";
import { type Diagnostic, RunError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { State } from "../model/state.ts";
import { Random } from "../random/random.ts";
import type { Prepared } from "../simulation/prepare.ts";
import { prepare } from "../simulation/prepare.ts";
import { Run } from "../simulation/run.ts";
import { firstState } from "../simulation/states/conform.ts";
import { MOST_PARTS, pick, sizeOf } from "./small-states.ts";

const RUNS = 3;
/** A run is cut off at the first of these. */
const MOST = { events: 200_000, slices: 20_000, rows: 200 };
/** Small states cut from each large one. */
const CUTS = 12;

export interface TimedState {
  readonly state: State;
  readonly time: number;
}

export interface RealRuns {
  readonly moments: readonly TimedState[];
  /** How many rows had their invariants tested. */
  readonly samples: number;
  /** The first run that failed, for a broken invariant or any other reason. */
  readonly failure?: { readonly run: number; readonly diagnostic: Diagnostic };
}

/** Gives the function that cuts out about `size` parts around a random one, with all that their links lead to. */
function cutter({ instance: { schema, tables }, vars }: State, random: Random): (size: number) => State {
  const all = links(schema);
  const occupied = [...tables.keys()].filter((object) => tables[object].size > 0);
  return (size) => {
    const kept = tables.map(() => new Map<number, number>());
    const parts: [object: number, row: number][] = [];
    const keep = (object: number, row: number) => {
      if (kept[object].has(row)) return;
      kept[object].set(row, kept[object].size);
      parts.push([object, row]);
    };
    let closed = 0;
    const keepWithTargets = (object: number, row: number) => {
      if (parts.length < size) keep(object, row);
      for (; closed < parts.length && parts.length <= MOST_PARTS; closed++) {
        const [from, at] = parts[closed];
        for (const { object, field, target } of all)
          if (object === from) keep(target, tables[from].columns[field][at] as number);
        // What holds a part by a unique link, as an agent does its site, goes with it.
        for (const { object, field } of all.filter(({ target, unique }) => unique && target === from)) {
          const holder = parts.length < size ? tables[object].columns[field].indexOf(at) : -1;
          if (holder >= 0) keep(object, holder);
        }
      }
    };
    // Links are followed backwards too, but not all of them: one direction of each edge leaves room for more.
    const inward = all.filter(() => random.below(4) > 0);
    for (let next = 0, seeds = 0; parts.length < size && seeds < size; next++) {
      if (next >= parts.length) {
        const object = pick(occupied, random);
        keepWithTargets(object, random.below(tables[object].size));
        seeds++;
        next = Math.min(next, parts.length - 1);
      }
      const [to, at] = parts[next];
      for (const { object, field } of inward.filter(({ target }) => target === to)) {
        const column = tables[object].columns[field];
        for (let row = column.indexOf(at); row >= 0 && parts.length < size; row = column.indexOf(at, row + 1))
          keepWithTargets(object, row);
      }
    }
    const rows = kept.map((each) => (closed < parts.length ? [] : [...each.keys()]));
    const instance = tabulate(schema, rows, (row, object, field, type): Value => {
      const cell = tables[object].columns[field][row];
      return type.kind === "part" ? (kept[type.object].get(cell as number) as number) : cell;
    });
    return firstState(instance, vars);
  };
}

export function realRuns(model: Model, data: Prepared["data"], seed: number): RealRuns {
  const prepared = prepare(model, data);
  const { sample, until = MOST.rows * sample } = model.schedule;
  const random = new Random(seed);
  const moments: TimedState[] = [];
  let samples = 0;
  const take = (state: State, time: number) => {
    const cut = cutter(state, random);
    if (sizeOf(state) <= MOST_PARTS) moments.push({ state, time });
    else for (let i = 0; i < CUTS; i++) moments.push({ state: cut(2 + random.below(MOST_PARTS - 8)), time });
  };
  for (let number = 1; number <= RUNS; number++) {
    try {
      const run = new Run(prepared, { seed, run: number });
      let slices = 0;
      const mayGoOn = () => slices++ < MOST.slices && run.stats().events < MOST.events;
      for (let row = 0, time = run.nextSample(until); time !== undefined && row <= MOST.rows; row++) {
        let more = true;
        while (more && mayGoOn()) more = run.work(time, 1024);
        if (more) {
          take(run.state(), run.time);
          break;
        }
        run.sample();
        samples++;
        // Rows 0, 1, 2, 4, 8, ...
        if ((row & (row - 1)) === 0) take(run.state(), run.time);
        time = run.nextSample(until);
      }
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      return { moments, samples, failure: { run: number, diagnostic: error.diagnostic } };
    }
  }
  return { moments, samples };
}
