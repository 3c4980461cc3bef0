// The referee sees only logged runs. They speak for the rest if no way of looking changes where a run goes.
import { vi } from "vitest";
import * as sharing from "../../src/compiler/emit/js/merging.ts";
import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { RunError } from "../../src/model/errors.ts";
import { Random } from "../../src/random/random.ts";
import { Store } from "../../src/runtime/store.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { type Piece, randomModel, textOf } from "./generate/models.ts";
import type { Family } from "./generate/schedule.ts";
import { insistSame, json, stateLines } from "./referee/compare.ts";
import { caught, Ended } from "./referee/referee.ts";
import { ruleWork } from "./work.ts";

const MOST = { time: 20, steps: 1500, parts: 150, work: 3_000_000 };

const prepared = (pieces: readonly Piece[], options = {}) =>
  prepare(check(parse(textOf(pieces), "random.rules")), new Map(), options);

/** How far the run can go before it grows too large, if it can start at all. */
function horizon(logged: ReturnType<typeof prepare>, seed: number): number | undefined {
  let [steps, work, reached] = [0, 0, -1];
  const ended = caught(Ended, () =>
    caught(RunError, () => {
      const run: Run = new Run(logged, {
        seed,
        onStep() {
          const state = run.state();
          work += logged.model.rules.reduce((sum, rule) => sum + ruleWork(rule, state), 0);
          if (++steps > MOST.steps || work > MOST.work || state.births.flat().length > MOST.parts)
            throw new Ended("size");
        },
      });
      for (let time = 0; time <= MOST.time; time += 0.5) {
        run.advance(time);
        reached = time;
      }
    }),
  );
  if (ended instanceof RunError) return Math.max(0, reached + 0.5);
  return reached < 0 ? undefined : reached;
}

/** In odd budgets and with odd pauses, looking at all that there is to see. */
function fitfully(run: Run, end: number, random: Random): void {
  for (let time = 0; time < end; ) {
    time = Math.min(end, time + random.exponential());
    while (run.work(time, 1 + random.below(7))) if (random.below(8) === 0) caught(RunError, () => run.observe());
    // A row may overflow, and the run goes on as if it had not been asked for.
    caught(RunError, () => run.sample());
    run.matchCounts();
    // Walking all candidates can meet a fault that no draw does.
    for (const rule of run.prepared.model.rules.keys()) caught(RunError, () => run.clocks(rule));
  }
  run.advance(end);
}

/** Throws if the ways of running this model end differently. Gives the number of firings compared. */
export function compareLooks(seed: number, family: Family): number {
  const { pieces } = randomModel(seed, family);
  const logged = prepared(pieces, { log: true });
  const end = horizon(logged, seed);
  if (end === undefined) return 0;
  let firings = 0;
  const outcome = (program: typeof logged, drive = (run: Run) => run.advance(end)) => {
    const lines = caught(RunError, () => {
      const run = new Run(program, { seed });
      drive(run);
      const { events, rules } = run.stats();
      firings = events;
      return [...stateLines(run.state()), `${events} events`, ...rules.map(json)];
    });
    // Without a log, an error names only the parts that the rule needed.
    return lines instanceof RunError ? [lines.diagnostic.message.replace(/ \(for .*/, "")] : lines;
  };
  const plain = prepared(pieces);
  const blind = pieces.filter(({ kind }) => kind !== "observable");
  const expected = outcome(plain);
  const ways = {
    "with a log": () => outcome(logged),
    "with a profile": () => outcome(prepared(pieces, { profile: true })),
    "with no observables": () => (blind.length < pieces.length ? outcome(prepared(blind)) : expected),
    "read ahead, as a large world is": () => {
      const large = vi.spyOn(Store.prototype, "outgrowsCache").mockReturnValue(true);
      const lines = outcome(plain);
      large.mockRestore();
      return lines;
    },
    "with code shared, as among many rules": () => {
      const { declareAll } = sharing;
      const shared = vi.spyOn(sharing, "declareAll").mockImplementation((...program) => declareAll(...program, 2));
      const program = prepared(pieces);
      shared.mockRestore();
      return outcome(program);
    },
    "in fits and starts": () => outcome(plain, (run) => fitfully(run, end, new Random(seed))),
    "with a log, in fits and starts": () => outcome(logged, (run) => fitfully(run, end, new Random(seed))),
  };
  for (const [way, go] of Object.entries(ways))
    insistSame(`${textOf(pieces)}\n\nmodel ${seed} ends differently at ${end} ${way}`, go(), expected);
  return firings;
}
