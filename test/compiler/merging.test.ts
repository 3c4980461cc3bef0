import { expect, test } from "vitest";
import { js, named, print } from "../../src/compiler/emit/js/code.ts";
import { declareAll } from "../../src/compiler/emit/js/merging.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { modelOf, rowsOf } from "../support/models.ts";

const evaluate = (bindings, definitions, result) => {
  const source = print(declareAll(bindings, definitions, 2));
  return { source, value: new Function(`"use strict"; ${source}; return ${result};`)() };
};

test("functions that call each other in a ring are shared but for one", () => {
  const hops = [0, 1, 2].map((i) => ({
    name: named("hop", i),
    parameters: [named("n", i)],
    body: js`return ${named("n", i)} === 0 ? ${10 * i} : ${named("hop", (i + 1) % 3)}(${named("n", i)} - 1);`,
  }));
  const { source, value } = evaluate([], hops, "[0, 1, 2, 3, 4].map((n) => hop0(n))");
  expect(value).toEqual([0, 10, 20, 0, 10]);
  expect(source.match(/^function /gm)).toHaveLength(1);
});

test("a binding that changes, or that names a function, is not passed by its value", () => {
  const bindings = [1, 2].flatMap((i) => [
    { name: named("column", i), value: js`[${i}]`, changes: true },
    { name: named("table", i), value: js`[${named("read", i)}]`, changes: false },
  ]);
  const definitions = [1, 2].flatMap((i) => [
    { name: named("read", i), parameters: [], body: js`return ${named("column", i)}[0];` },
    { name: named("call", i), parameters: [], body: js`return ${named("table", i)}[0]();` },
  ]);
  expect(evaluate(bindings, definitions, "(column1 = [7], [call1(), call2()])").value).toEqual([7, 2]);
});

test("a chain of 200 reactions shares its code, and moves each molecule a Poisson number of steps", () => {
  const species = Array.from({ length: 200 }, (_, k) => `S${k}`);
  const rules = species
    .slice(1)
    .map(
      (next, k) =>
        `rule r${k} { keep m: M(s = S${k})  set m.s = ${next}, m.steps = ${k + 1}  timer ContinuousHazard(1) }`,
    );
  const text = `enum Species { ${species} }  object M { s: Species = S0, steps: int = 0 }  ${rules.join("\n")}
    init { create 2000 of M }
    observe mean = mean(m.steps for m: M)  observe spread = mean((m.steps - 100) ^ 2 for m: M)
    schedule { until 100  sample 100 }`;
  expect(prepare(modelOf(text)).compiled.dynamics.source).not.toContain("function fire");
  const { mean, spread } = rowsOf(text).at(-1);
  expect(Math.abs(mean - 100)).toBeLessThan(4 * Math.sqrt(100 / 2000));
  expect(Math.abs(spread - 100)).toBeLessThan(4 * Math.sqrt((2 * 100 ** 2 + 100) / 2000));
});
