// A model that is compiled once for many settings runs just as if each had been set and compiled alone.
import { expect, test } from "vitest";
import { parametric } from "../../src/simulation/parametric.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { withSettings } from "../../src/simulation/settings.ts";
import { randomModel, textOf } from "../differential/generate/models.ts";
import { seeds } from "../differential/seeds.ts";
import { modelOf } from "../support/models.ts";

function outcome(prepared) {
  try {
    const run = new Run(prepared(), { seed: 1, maxEvents: 2000 });
    return { rows: [...run.rows(3)], state: run.state(), params: run.portable().params };
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

/** Gives how many times the model was compiled. */
function compare(text, names, settings) {
  const model = modelOf(text);
  const under = parametric(model, new Map(), names);
  const compiled = new Set();
  for (const values of settings) {
    const params = Object.fromEntries(names.map((name, i) => [name, values[i]]));
    const shared = outcome(() => {
      const prepared = under(values);
      compiled.add(prepared.compiled);
      return prepared;
    });
    expect(shared, `${text}\n${values}`).toEqual(outcome(() => prepare(withSettings(model, { params }))));
  }
  return compiled.size;
}

const EPIDEMIC = `
  param n = 50
  param beta = 2.5
  param period = 0.7
  param immune = 0.3
  param gamma = 1 / period
  param illness = ContinuousHazard(Gamma(mean = period, sd = period / 3))
  var stock = n / 7
  enum Health { S, I, R }
  object Person { state: Health = S, frailty: real = beta * random() }
  rule infect { keep s: Person(state = S), Person(state = I)  set s.state = I  timer ContinuousHazard(beta / n) }
  rule recover { keep p: Person(state = I)  set p.state = R  timer illness }
  rule treat { keep p: Person(state = I)  when stock > gamma  set p.state = R, stock -= 1  timer ContinuousHazard(gamma * p.frailty) }
  rule wane { keep p: Person(state = R)  set p.state = S  timer DiscreteHazard(immune) }
  init { create n of Person  for floor(n / 9) of p: Person { set p.state = I } }
  observe share = count(Person(state = I)) / n`;

test("rates, delays, sizes and first values vary with no new compilation", () => {
  const settings = Array.from({ length: 12 }, (_, i) => [101 + 63 * i, 2.21 + i / 7, 0.611 + i / 13, 0.1311 + i / 17]);
  expect(compare(EPIDEMIC, ["n", "beta", "period", "immune"], settings)).toBe(1);
});

test("values that are refused, that fail the run or that equal others do so as they would alone", () => {
  const settings = [
    [50, 2.5, 0.7, 0.3],
    [50.5, 2.5, 0.7, 0.3],
    [50, -1, 0.7, 0.3],
    [50, 2.5, 0, 0.3],
    [0, 0, 1, 0],
    [50, 0.7, 0.7, 0.7],
    [50, 2.5, 0.7, -0.3],
    [50, Number.NaN, 0.7, 0.3],
    [50, 2.5, 0.7, 0.3],
  ];
  compare(EPIDEMIC, ["n", "beta", "period", "immune"], settings);
});

test("a value that decides a branch or a time is compiled for again, and each form only once", () => {
  const text = `
    param p = 0.2
    param later = 1.5
    object A
    init { if p > 0.5 { create 3 of A } else { create A } }
    at later { create floor(10 * p) of A }`;
  const settings = [0.21, 0.72, 0.33, 0.84].map((p) => [p, 1.5]);
  expect(compare(text, ["p", "later"], settings)).toBe(2);
  expect(compare(text, ["p", "later"], [...settings, [0.21, 2.5]])).toBe(3);
});

test("random models, with each fraction in a rule made a param", () => {
  const { first, count } = seeds(12);
  let [settings, compiled] = [0, 0];
  for (let seed = first; seed < first + count; seed++) {
    const values = [];
    const text = textOf(randomModel(seed, seed % 2 ? "events" : "stepped").pieces).replace(
      /^(rule|flow) [\s\S]*?\}/gm,
      (rule) => rule.replace(/(?<![\w.])\d+\.\d+(?![\w.])/g, (number) => `varied${values.push(Number(number)) - 1}`),
    );
    const names = values.map((_, i) => `varied${i}`);
    const scaled = [1.03, 0.91, 0.77].map((scale) => values.map((value, i) => value * scale ** (1 + i / 10)));
    const params = names.map((name) => `param ${name} = 0.5\n`).join("");
    compiled += compare(params + text, names, [...scaled, values]);
    settings += 4;
  }
  expect(compiled).toBeLessThan(0.85 * settings);
});
