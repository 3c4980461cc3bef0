import { expect, test } from "vitest";
import { SCHEDULE_CHOICES } from "../../src/model/model.ts";
import { STRATEGIES } from "../../src/simulation/prepare.ts";
import { STEPPED } from "./generate/schedule.ts";
import { CHOSEN, seeds } from "./seeds.ts";
import { start } from "./start.ts";
import { batch } from "./trial.ts";

const FAMILIES = [
  ["events", 130],
  ["events, per agent", 20],
  ["stepped", 150],
  ["flows", 45],
  ["rewriting", 35],
  ["space", 35],
] as const;

/** The batches that have run and are large enough to be asked what they reached. */
const batches: ReturnType<typeof batch>[] = [];

test.each(FAMILIES)("the engine follows the reference: %s", { timeout: 0 }, (family, usual) => {
  const { first, count } = seeds(usual);
  const done = batch(start, first, count, family);
  const { tally } = done;
  const counts = [...tally.counts].map(([what, times]) => `${what}: ${times}`);
  if (CHOSEN) console.log(counts.sort().join("\n"));
  expect(tally.unfair()).toEqual([]);
  expect(tally.count("ended by a near tie")).toBeLessThan(1 + count / 20);
  if (count >= usual) batches.push(done);
});

const { mode, rule_order, streams } = SCHEDULE_CHOICES;
const IN_TURNS = [
  ...STEPPED.flatMap((update) =>
    [...mode, ...rule_order.map((order) => `rule_order ${order}`), ...streams].map((each) => `${update}, ${each}`),
  ),
  "a deleted agent loses its turn",
  "a due clock is dropped within its turn",
  "a new part takes a place",
  "an Immediate firing within a pass",
  "rules compete",
  "several delays in a turn",
  "a delay takes another rule's place",
  "a delay keeps its period",
  "an exponential delay follows its rate",
  "a rate clock fires in turn",
];

const WITH_FLOWS = [
  "a crossing is at its time",
  "a rate that follows flows rings",
  ...["split", "euler", "adaptive, in a phase", "euler, in a phase"].map((how) => `flows advance by ${how}`),
];

const REWRITES = [
  "a clone copies what points at it",
  "algebra: a clone is its rewrite",
  "algebra: a merge is its rewrite",
];

test("the random models reach every form, outcome and strategy", (context) => {
  if (batches.length < FAMILIES.length) context.skip();
  const wanted = new Set([
    ...batches.flatMap(({ unreached }) => unreached),
    ...[...STRATEGIES].map((strategy) => `strategy: ${strategy}`),
    ...IN_TURNS,
    ...WITH_FLOWS,
    ...REWRITES,
  ]);
  expect([...wanted].filter((what) => batches.every(({ tally }) => tally.count(what) === 0))).toEqual([]);
});
