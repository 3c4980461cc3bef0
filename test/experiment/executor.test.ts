import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { traceOf } from "../../src/experiment/audit/traces.ts";
import { modelOf } from "../../src/experiment/design.ts";
import { summarise } from "../../src/experiment/sweep/summary.ts";
import { execute } from "../../src/experiment/workers/executor.ts";
import { Pool, share } from "../../src/experiment/workers/pool.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";

const DECAY = `param k = 1.0  param least = 0  object A
rule decay { delete A  timer ContinuousHazard(k) }
init { create 50 of A }
invariant count(A) >= least
schedule { until 2 }`;

const designOf = (rest) => ({
  declarations: parse(DECAY, "m"),
  data: new Map(),
  seed: 3,
  runs: 5,
  settings: [{}, { set: ["k=0.5"], update: "uniform" }],
  ...rest,
});

async function all(design, options) {
  const results = [];
  for await (const { seconds: _, ...result } of execute(design, options)) results.push(result);
  return results;
}

test("each result is the run of that number, made by itself", async () => {
  const design = designOf({ firings: true });
  const results = await all(design);
  expect(results.map(({ setting, run }) => `${setting}.${run}`).join()).toBe("0.1,0.2,0.3,0.4,0.5,1.1,1.2,1.3,1.4,1.5");
  for (const { setting, run, times, columns, firings } of results) {
    const alone = new Run(prepare(modelOf(design.declarations, design.settings[setting])), { seed: 3, run });
    const left = [...alone.rows()].map(({ values }) => values[0]);
    expect([times, columns, firings]).toEqual([[0, 1, 2], [left], [left.map((n) => 50 - n)]]);
  }
});

test("shards part the runs, and go on after those that are done", async () => {
  const whole = await all(designOf());
  expect(await all(designOf(), { shard: { index: 2, of: 3 } })).toEqual([whole[1], whole[4], whole[7]]);
  expect(await all(designOf(), { shard: { index: 1, of: 3 }, skip: 2 })).toEqual([whole[6], whole[9]]);
  expect(await all(designOf(), { shard: { index: 11, of: 12 } })).toEqual([]);
});

test("a failure keeps its rows and stops no other run", async () => {
  const results = await all(designOf({ runs: 1, settings: [{ set: ["least=50"] }, { set: ["nope=1"] }, {}] }));
  expect(results).toMatchObject([
    { times: [0], failure: { message: expect.stringContaining("invariant") }, stats: { ended: "error" } },
    { times: [], failure: { message: expect.stringContaining("nope") } },
    { times: [0, 1, 2], stats: { ended: "until" } },
  ]);
});

test("an abort stops a run that would never end", async () => {
  const declarations = parse("var n = 0  rule r { set n += 1  timer ContinuousHazard(1) }", "m");
  const design = designOf({ declarations, settings: [{ until: "1e15", sample: "1e15" }] });
  await expect(all(design, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ name: "TimeoutError" });
});

test("batches that come back late and short are put in order, and few are done ahead of a slow one", async () => {
  let [calls, callsBehindFirst, closed] = [0, 0, false];
  const backend = async () => ({
    batchSeconds: 1,
    capacity: () => 3,
    async perform({ first, count }) {
      calls++;
      await setTimeout(first === 0 ? 200 : first % 3);
      if (first === 0) callsBehindFirst = calls;
      const length = Math.min(count, 1 + (first % 7));
      return Array.from({ length }, (_, k) => ({ run: first + k + 1, seconds: { setup: 0, run: 0.1 } }));
    },
    async close() {
      closed = true;
    },
  });
  const results = await all(designOf({ settings: [{}], runs: 1000 }), { backend });
  expect(results.map(({ run }) => run)).toEqual(Array.from({ length: 1000 }, (_, k) => k + 1));
  expect(callsBehindFirst).toBeLessThan(30);
  expect(closed).toBe(true);
});

test("threads start from the sources too, and give the same runs", async () => {
  const design = designOf({ runs: 2 });
  const pool = new Pool(1);
  const results = await pool.perform(share(design), { first: 0, stride: 1, count: 4, seconds: 60 });
  await pool.close();
  expect(results.map(({ seconds: _, ...result }) => result)).toEqual(await all(design));
});

test("after a stop a delta is 0, so a summary's deltas add up to the total", async () => {
  const text = `var cases = 0  rule r { set cases += 1  timer ContinuousHazard(4) }  when cases == 10 { stop }
    observe fresh = delta(cases)  observe mixed = cases + 2 * delta(cases)  schedule { until 100 }`;
  const runs = await all(designOf({ declarations: parse(text, "m"), settings: [{}], runs: 30 }));
  expect(new Set(runs.map(({ times }) => times.length)).size).toBeGreaterThan(2);
  expect(runs.map(({ afterStop }) => afterStop)).toEqual(Array(30).fill([0, 10]));
  const means = [...summarise(runs)].flatMap(({ observable, statistics: [mean] }) => (observable === 0 ? mean : []));
  expect(means.reduce((sum, mean) => sum + mean)).toBeCloseTo(10, 12);
  const rows = [...Array(101).keys()];
  expect(traceOf(runs[0], { rows, times: rows }).columns[0].reduce((sum, fresh) => sum + fresh)).toBe(10);
});
