// The steps that a model can take from a state, by the reference semantics: a firing, a round or a block,
// and then the `Immediate` rules and `when` blocks that come before any sample.

import { Fault } from "../model/errors.ts";
import { apply, BOOL, constant, INT, REAL, readsClock } from "../model/expressions.ts";
import type { Creation, Model, Statement } from "../model/model.ts";
import type { Firing, State } from "../model/state.ts";
import { statementsIn } from "../model/statements.ts";
import { fixedDelay, withinStep } from "../model/timers.ts";
import { execute } from "../reference/blocks.ts";
import { type EvalScope, evaluate, randomOf } from "../reference/evaluate.ts";
import { inPolicyOrder, type Ring, round, shuffled } from "../reference/round.ts";
import { enabled, priorityOf, timerValue } from "../reference/rules.ts";

const MOST = { clocks: 8, created: 64, consequences: 200 };

export type TestMove = { readonly rule: number } | { readonly round: readonly number[] } | { readonly block: number };

/** A rule or a block that is to be exercised. */
export interface TestSubject {
  readonly name: string;
  readonly rule?: number;
  readonly block?: number;
  /** Those that start with it. */
  readonly moves: readonly TestMove[];
}

export type MoveEvent = { readonly firings: readonly Firing[] } | { readonly block: number };

export interface MoveResult {
  /** The move itself, and then what it set off. */
  readonly events: readonly MoveEvent[];
  readonly state: State;
}

function limited(creation: Creation): Creation {
  const call = (count: unknown) => {
    if ((count as number) <= MOST.created) return count as number;
    throw new Fault(`it makes ${count} parts, and a test takes at most ${MOST.created}`);
  };
  return creation.count
    ? { ...creation, count: { kind: "function", type: INT, call, args: [creation.count] } }
    : creation;
}

function limitedBody(body: readonly Statement[]): Statement[] {
  return body.map((statement) => {
    if (statement.kind === "create") return { ...statement, creations: statement.creations.map(limited) };
    if (statement.kind === "for") return { ...statement, body: limitedBody(statement.body) };
    if (statement.kind === "if")
      return { ...statement, yes: limitedBody(statement.yes), no: limitedBody(statement.no) };
    return statement;
  });
}

/** The model with no rare chance, and no step that makes a large state. */
export function forTesting(model: Model): Model {
  const half = constant(0.5, REAL);
  const rules = model.rules.map(({ chance, ...rule }) => ({
    ...rule,
    creations: rule.creations.map(limited),
    chance:
      chance &&
      apply("if", REAL, apply(">", BOOL, chance, constant(0, REAL)), apply("max", REAL, chance, half), chance),
  }));
  const blocks = model.blocks.map((block) => ({ ...block, body: limitedBody(block.body) }));
  return { ...model, rules, blocks };
}

function movesOf({ rules, schedule }: Model, rule: number): TestMove[] {
  const delay = fixedDelay(rules[rule].timer);
  const { timer } = rules[rule];
  if (schedule.update === "events") {
    const together = [...rules.keys()].filter((other) => rules[other].timer.kind === "delay");
    const round = together.filter((other) => fixedDelay(rules[other].timer) === delay);
    return timer.kind === "delay" ? [{ rule }, { round }] : [{ rule }];
  }
  const phase = schedule.phases.find((each) => each.rules.includes(rule));
  if (!phase || (phase.update ?? schedule.update) !== "synchronous") return [{ rule }];
  const round = schedule.mode === "by_rule" ? [rule] : phase.rules;
  // One that rings at every step never fires alone.
  return withinStep(delay ?? Infinity, schedule.step) ? [{ round }] : [{ rule }, { round }];
}

/** Builders have no meaning in the reference. */
const isTestable = ({ kind, body }: Model["blocks"][number]) =>
  (kind === "at" || kind === "every" || kind === "when") && statementsIn(body).every(({ kind }) => kind !== "build");

export const blockName = ({ blocks }: Model, block: number): string =>
  `${blocks[block].kind}:${blocks[block].place.line}`;

export function subjectsOf(model: Model): TestSubject[] {
  return [
    ...model.rules.map(({ name }, rule) => ({ name, rule, moves: movesOf(model, rule) })),
    ...model.blocks.flatMap((each, block) =>
      isTestable(each) ? [{ name: blockName(model, block), block, moves: [{ block }] }] : [],
    ),
  ];
}

/** What changes the state and has no move: it can be tested only in whole runs. */
export function leftToRuns(model: Model): string[] {
  const blocks = model.blocks.flatMap((each, block) =>
    each.kind === "init" || isTestable(each) ? [] : [blockName(model, block)],
  );
  return [...model.flows.map(({ name }) => name), ...blocks];
}

export const involves = ({ events }: MoveResult, { rule, block }: TestSubject): boolean =>
  events.some((each) => ("block" in each ? each.block === block : each.firings.some((f) => f.rule === rule)));

/** The clocks of a rule that can ring. */
function clocksOf({ rules }: Model, rule: number, scope: EvalScope): Ring[] {
  const { timer } = rules[rule];
  const isSteady = timer.kind === "rate" && !readsClock(timer.rate);
  return enabled(rules[rule], scope)
    .filter((matched) => !isSteady || timerValue(rules[rule], matched, scope) > 0)
    .map((matched) => ({ rule, matched }));
}

/** The `Immediate` matches of highest priority, in random order. */
function urgent(model: Model, scope: EvalScope): Ring[] {
  const ready = model.rules.flatMap(({ timer }, rule) =>
    timer.kind === "immediate" ? clocksOf(model, rule, scope) : [],
  );
  const priorities = ready.map(({ rule, matched }) => priorityOf(model.rules[rule], matched, scope));
  const highest = priorities.reduce((a, b) => Math.max(a, b), -Infinity);
  const tied = ready.filter((_, i) => priorities[i] === highest);
  return shuffled(tied, randomOf(scope));
}

/** All the rules' clocks, but only one rate clock for each agent. */
function together(model: Model, rules: readonly number[], scope: EvalScope): Ring[] {
  const all = rules.flatMap((rule) => clocksOf(model, rule, scope));
  const rated = all.filter(({ rule }) => model.rules[rule].timer.kind === "rate");
  const winners = new Map(shuffled(rated, randomOf(scope)).map((ring) => [ring.matched[0], ring]));
  return all.filter((ring) => !rated.includes(ring) || winners.get(ring.matched[0]) === ring);
}

const turnedOn = ({ blocks }: Model, scope: EvalScope) =>
  blocks.map((block) => block.kind === "when" && isTestable(block) && evaluate(block.condition, scope) === true);

/** `inTurn` have rung too, and fire one by one for as long as their matches stay enabled. */
function settled(
  model: Model,
  before: EvalScope,
  first: MoveEvent,
  state: State,
  inTurn: readonly Ring[] = [],
): MoveResult {
  const events = "firings" in first && first.firings.length === 0 ? [] : [first];
  const held = turnedOn(model, before);
  let waiting = [...inTurn];
  for (let scope = { ...before, state }; events.length <= MOST.consequences + inTurn.length; ) {
    waiting = waiting.filter(({ rule, matched }) => enabled(model.rules[rule], scope, matched).length > 0);
    const ring = urgent(model, scope).at(0) ?? waiting.shift();
    if (ring) {
      const { firings, state } = round(model, [ring], scope);
      if (firings.length > 0) events.push({ firings });
      scope = { ...scope, state };
      continue;
    }
    const now = turnedOn(model, scope);
    const block = now.findIndex((holds, i) => holds && !held[i]);
    if (block < 0) return { events, state: scope.state };
    for (const i of now.keys()) held[i] = now[i] && (held[i] || i === block);
    events.push({ block });
    scope = { ...scope, state: execute(model, model.blocks[block].body, scope).state };
  }
  throw new Fault(`its Immediate rules and "when" blocks have not ended after ${MOST.consequences} steps`);
}

/** Some of the ways in which the move can go. While an `Immediate` rule is enabled, nothing else moves. */
export function outcomes(model: Model, move: TestMove, scope: EvalScope): MoveResult[] {
  const ring = (rings: readonly Ring[]) => {
    const inTurn = rings.filter(({ rule }) => rings.length > 1 && model.rules[rule].ties === "in_turn");
    const { firings, state } = round(
      model,
      rings.filter((each) => !inTurn.includes(each)),
      scope,
    );
    if (firings.length + inTurn.length === 0) return [];
    const result = settled(
      model,
      scope,
      { firings },
      state,
      inPolicyOrder(model, shuffled(inTurn, randomOf(scope)), scope),
    );
    return result.events.length > 0 ? [result] : [];
  };
  const singly = (rings: readonly Ring[]) => rings.slice(0, MOST.clocks).flatMap((one) => ring([one]));
  const pressing = urgent(model, scope);
  if (pressing.length > 0) return singly(pressing.filter(({ rule }) => "rule" in move && rule === move.rule));
  if ("rule" in move) return singly(shuffled(clocksOf(model, move.rule, scope), randomOf(scope)));
  if ("round" in move) return ring(together(model, move.round, scope));
  const block = model.blocks[move.block];
  if (block.kind === "when" && !evaluate(block.condition, scope)) return [];
  return [settled(model, scope, move, execute(model, block.body, scope).state)];
}
