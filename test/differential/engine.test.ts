import { expect, test } from "vitest";
import { SCHEDULE_CHOICES } from "../../src/model/model.ts";
import { STRATEGIES } from "../../src/simulation/prepare.ts";
import { STEPPED } from "./generate/schedule.ts";
import { CHOSEN, seeds } from "./seeds.ts";
import { start } from "./start.ts";
import { batch } from "./trial.ts";

/** Gives the batch only if it is large enough to be asked what it reached. */
function follow(family, usual) {
  const { first, count } = seeds(usual);
  const done = batch(start, first, count, family);
  const counts = [...done.tally.counts].map(([what, times]) => `${what}: ${times}`);
  if (CHOSEN) console.log(counts.sort().join("\n"));
  expect(done.tally.unfair()).toEqual([]);
  return count < usual ? undefined : done;
}

const OF_FLOWS = ["flows for each part", "coupled flows"];

test("the engine follows the reference under events", { timeout: 0 }, () => {
  const done = follow("events", 300);
  if (!done) return;
  expect(done.unreached).toEqual([]);
  expect(
    [...STRATEGIES].filter(
      (strategy) => !OF_FLOWS.includes(strategy) && done.tally.count(`strategy: ${strategy}`) === 0,
    ),
  ).toEqual([]);
});

test("the engine follows the reference under events, with a stream for each agent", { timeout: 0 }, () => {
  follow("events, per agent", 50);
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

test("the engine follows the reference under the stepped regimes", { timeout: 0 }, () => {
  const done = follow("stepped", 250);
  if (done) expect([...done.unreached, ...IN_TURNS.filter((what) => done.tally.count(what) === 0)]).toEqual([]);
});

const WITH_FLOWS = [
  "a crossing is at its time",
  "a rate that follows flows rings",
  "model: a tank",
  ...OF_FLOWS.map((strategy) => `strategy: ${strategy}`),
  "model: a reset at a threshold",
  ...["split", "euler", "adaptive, in a phase", "euler, in a phase"].map((how) => `flows advance by ${how}`),
];

test("the engine follows the reference with flows, under every regime", { timeout: 0 }, () => {
  const done = follow("flows", 80);
  if (!done) return;
  const { tally, unreached } = done;
  expect(unreached.filter((form) => /^(flow|term|jump)/.test(form))).toEqual([]);
  expect(WITH_FLOWS.filter((what) => tally.count(what) === 0)).toEqual([]);
  expect(tally.count("ended by a near tie")).toBeLessThan(tally.count("models with flows in play") / 15);
});
