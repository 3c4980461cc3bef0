// The two sides of the comparison: firings in the compiled engine, and rewrites along a span.
import { expect } from "vitest";
import { ConstraintError, isIsomorphic, matches, rewrite, spanOf, toData } from "../../../src/index.ts";
import { evaluate } from "../../../src/reference/evaluate.ts";
import { prepare } from "../../../src/simulation/prepare.ts";
import { Run } from "../../../src/simulation/run.ts";

export function stateOf(instance, vars = []) {
  let born = 0;
  const births = instance.tables.map(({ size }) => Array.from({ length: size }, () => ++born));
  return { instance, births, born, vars };
}

/** The result of a rewrite, or nothing if it would break `unique`. */
export function rewritten(span, instance, match, values) {
  try {
    return rewrite(span, instance, match, values).result;
  } catch (error) {
    if (error instanceof ConstraintError) return undefined;
    throw error;
  }
}

/** Each match of a rule's span that meets its guards, as the births of the rule's atoms, with what it rewrites to. */
export function spanSteps(model, name, state) {
  const { span, atoms, guards, lets, values } = spanOf(model, name);
  return [...matches(span, state.instance)].flatMap((match) => {
    const matched = atoms.map(({ object, row }) => state.births[object][match.components[object][row]]);
    const scope = { state, time: 0, bound: new Map(atoms.map(({ id }, i) => [id, matched[i]])) };
    if (!guards.every((guard) => evaluate(guard, scope))) return [];
    const result = () => {
      for (const { variable, value } of lets) scope.bound.set(variable.id, evaluate(value, scope));
      const given = Object.fromEntries([...values].map(([name, value]) => [name, evaluate(value, scope)]));
      return rewritten(span, state.instance, match, given);
    };
    return [{ matched, result }];
  });
}

/**
 * Holds a model of one rule, with a clock for each match, to `steps`: the same matches, and on each seed the same
 * first firing. Gives how many firings were compared.
 */
export function compare(model, state, steps, seeds = [1, 2]) {
  const prepared = prepare(model, new Map(), { log: true });
  const expected = new Map(steps.map(({ matched, result }) => [String(matched), result]));
  expect(expected.size).toBe(steps.length);
  let fired = 0;
  for (const seed of seeds) {
    const run = new Run(prepared, { seed, state });
    const clocks = run.clocks(0).map(({ match }) => String(match));
    expect(clocks.sort()).toEqual([...expected.keys()].sort());
    if (clocks.length === 0) break;
    const { firings, rejected } = run.step(1e6);
    const result = expected.get(String([...firings, ...rejected][0].matched))();
    if (firings.length === 0) {
      // Only the algebra lets a cascade free a unique target.
      if (model.rules[0].dangling !== "cascade") expect(result).toBeUndefined();
      continue;
    }
    const { instance } = run.state();
    expect(result).toBeDefined();
    if (!isIsomorphic(instance, result)) expect(toData(instance)).toEqual(toData(result));
    fired++;
  }
  return fired;
}

/** Every match has a clock of its own, and no two ring together. */
export const EACH_ALONE = "ContinuousHazard(Uniform(min = 1, max = 2))";
