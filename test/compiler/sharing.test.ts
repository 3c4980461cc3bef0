import { expect, test } from "vitest";
import { print } from "../../src/compiler/emit/js/code.ts";
import { declareAll } from "../../src/compiler/emit/js/sharing.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { modelOf, rowsOf } from "../support/models.ts";

const evaluate = (bindings, definitions, result) => {
  const source = print(declareAll(bindings, definitions, 2));
  return { source, value: new Function(`"use strict"; ${source}; return ${result};`)() };
};

test("functions that call each other in a ring are shared but for one", () => {
  const hops = [0, 1, 2].map((i) => ({
    name: `hop${i}`,
    parameters: [`n${i}`],
    body: `return n${i} === 0 ? ${10 * i} : hop${(i + 1) % 3}(n${i} - 1);`,
  }));
  const { source, value } = evaluate([], hops, "[0, 1, 2, 3, 4].map((n) => hop0(n))");
  expect(value).toEqual([0, 10, 20, 0, 10]);
  expect(source.match(/^function /gm)).toHaveLength(1);
});

test("a binding that changes, or that names a function, is not passed by its value", () => {
  const bindings = [
    { name: "column_1", value: "[1]", changes: true },
    { name: "column_2", value: "[2]", changes: true },
    { name: "table_1", value: "[read1]", changes: false },
    { name: "table_2", value: "[read2]", changes: false },
  ];
  const definitions = [1, 2].flatMap((i) => [
    { name: `read${i}`, parameters: [], body: `return column_${i}[0];` },
    { name: `call${i}`, parameters: [], body: `return table_${i}[0]();` },
  ]);
  expect(evaluate(bindings, definitions, "(column_1 = [7], [call1(), call2()])").value).toEqual([7, 2]);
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
