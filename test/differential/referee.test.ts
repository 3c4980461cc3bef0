// The differential test is only as good as its models and its referee, so both are tested too.
import { expect, test } from "vitest";
import { apply, constant, mapChildren, mapPattern, REAL } from "../../src/model/expressions.ts";
import { StandIn } from "./stand-in.ts";
import { start } from "./start.ts";
import { batch, firstFailure } from "./trial.ts";

test("random models pass the checker, and most of their rules fire", () => {
  const { tally } = batch((model, seed) => new StandIn(model, seed), 1, 40);
  expect(tally.count("rules that fired") / tally.count("rules")).toBeGreaterThan(0.5);
  expect(tally.count("steps") / 40).toBeGreaterThan(20);
  expect(tally.unfair().filter((wager) => !wager.includes("read the time"))).toEqual([]);
});

const eachRule = (change) => (model) => ({
  ...model,
  rules: model.rules.map((rule) => ({ ...rule, ...change(rule) })),
});

const MISREADINGS = {
  "lets atoms overlap": eachRule(({ pattern }) => ({ pattern: { ...pattern, overlap: true } })),
  "cascades where it should block": eachRule(() => ({ dangling: "cascade" })),
  "drops an assignment": eachRule(({ assignments }) => ({ assignments: assignments.slice(0, 1) })),
  "ignores prefer and weight": eachRule(() => ({ choice: undefined })),
  "fires together what should fire in turn": eachRule(() => ({ ties: "together" })),
  "ignores priority": eachRule(() => ({ priority: undefined })),
  "settles every conflict at random": (model) => ({ ...model, schedule: { ...model.schedule, conflict: "random" } }),
  "runs no when block": (model) => ({
    ...model,
    blocks: model.blocks.map((block) => (block.kind === "when" ? { ...block, kind: "at", time: Infinity } : block)),
  }),
};

test.each(Object.entries(MISREADINGS))("the referee catches an engine that %s", (_, misread) => {
  expect(firstFailure((model, seed) => new StandIn(misread(model), seed), 1, 300, "events").failure).toBeDefined();
});

test("the referee catches an engine that starts its delays afresh at each step", () => {
  const forgetful = (model, seed) => {
    const run = new StandIn(model, seed);
    run.ledger.clockOf = () => undefined;
    return run;
  };
  expect(() => batch(forgetful, 1, 300)).toThrow(/the reference has started/);
});

const rescheduled = (change) => (model) => ({ ...model, schedule: { ...model.schedule, ...change(model.schedule) } });
const mistaking = (entry, right, wrong) =>
  rescheduled((schedule) => (schedule[entry] === right ? { [entry]: wrong } : {}));

const STEPPED_MISREADINGS = {
  "goes oldest first when it should go newest first": mistaking("update", "reversed", "ordered"),
  "shuffles an order that should hold": mistaking("update", "fixed_random", "uniform"),
  "ignores incentives": mistaking("update", "incentive", "uniform"),
  "takes turns when they should be one round": mistaking("update", "synchronous", "uniform"),
  "goes by agent when it should go by rule": mistaking("mode", "by_rule", "by_agent"),
  "ignores the order of rules": mistaking("rule_order", "reversed", "declared"),
  "ignores the regime of a phase": rescheduled(({ phases }) => ({
    phases: phases.map(({ rules, flows }) => ({ rules, flows })),
  })),
};

/** The compiled engine, given another model than the referee has. */
const misled = (misread) => (model, seed, reached) => start(misread(model), seed, reached);

test.each(Object.entries(STEPPED_MISREADINGS))("the referee catches a stepped engine that %s", (_, misread) => {
  expect(firstFailure(misled(misread), 1, 300, "stepped").failure?.complaint).toMatch(
    /the engine gave|cannot take|differ/,
  );
});

test("the referee catches a stepped engine whose rates are wrong", () => {
  const doubled = eachRule(({ timer }) =>
    timer.kind === "rate" ? { timer: { ...timer, rate: apply("*", REAL, timer.rate, constant(2, REAL)) } } : {},
  );
  expect(firstFailure(misled(doubled), 1, 300, "stepped").failure?.complaint).toMatch(/with the total rate/);
});

test("the wagers catch a stepped engine that does not shuffle", () => {
  const { tally } = batch(misled(mistaking("update", "uniform", "ordered")), 1, 50, "stepped");
  expect(tally.unfair().join()).toMatch(/uniform, against age/);
});

/** Moves each threshold of a flowing value, which the generator ends with a 7 in the fifth place. */
const shifted = (by) => {
  const shift = (expr) =>
    expr.kind === "constant" && /\.\d{4}7$/.test(String(expr.value))
      ? { ...expr, value: expr.value + by }
      : mapChildren(expr, shift);
  return eachRule(({ pattern }) => ({ pattern: mapPattern(pattern, shift) }));
};

const FLOW_MISREADINGS = {
  "flows a thousandth too fast": (model) => ({
    ...model,
    flows: model.flows.map((flow) => ({
      ...flow,
      changes: flow.changes.map(({ target, by }) => ({ target, by: apply("*", REAL, by, constant(1.001, REAL)) })),
    })),
  }),
  "has its thresholds a thousandth too high": shifted(0.001),
  "has its thresholds a thousandth too low": shifted(-0.001),
  "advances flows once a step": mistaking("integrator", "adaptive", "split"),
};

test.each(Object.entries(FLOW_MISREADINGS))("the referee catches an engine that %s", (_, misread) => {
  expect(firstFailure(misled(misread), 1, 60, "flows").failure?.complaint).toMatch(/differ|turns at|the engine gave/);
});
