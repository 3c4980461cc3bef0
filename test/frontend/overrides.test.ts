import { expect, test } from "vitest";
import { check } from "../../src/frontend/check/check.ts";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { checked, faults, said } from "./checked.ts";

const TEXT = `enum E { A, B }
  param n = 20  param twice = 2 * n  param share = 0.5  param exact: int = 1  param label = "x"  param e = A
  param tick = DiscreteHazard(1)  param wait = Uniform(min = 0, max = n)  var level = share`;

const summary = ({ params }) =>
  Object.fromEntries(params.map(({ name, sort, value }) => [name, `${sort.kind} ${value}`]));

test.each([
  [["n=1e1"], { n: "int 10", twice: "int 20", wait: "distribution Uniform(min = 0, max = 10)" }],
  [["n=5/2"], { n: "real 2.5", twice: "real 5" }],
  [["exact=4/2"], { exact: "int 2" }],
  [["share=1"], { share: "real 1" }],
  [["twice=3", "n=twice + 1"], { n: "int 4", twice: "int 3" }],
  [['label=a "b" = 1'], { label: 'string a "b" = 1' }],
  [["e=B"], { e: "enum B" }],
  [["tick=ContinuousHazard(2*share)", "share=3"], { tick: "timer ContinuousHazard(6)" }],
  [["tick=Immediate"], { tick: "timer Immediate" }],
])("--set %j", (set, expected) => {
  const model = checked(TEXT, { set });
  expect(summary(model)).toMatchObject(expected);
  expect(check(model.declarations)).toEqual(model);
});

test.each([
  ["shar=1", 'did you mean "share"?'],
  ["level=1", "only a param"],
  ["exact=2.5", "must be an int"],
  ["n=true", "must be an int"],
  ["share=true", "must be a number"],
  ["e=1", "A, B"],
  ["tick=2", "must be a timer"],
  ["wait=DiscreteHazard(1)", "must be a distribution"],
  ["n=twice", "itself"],
  ["n=1 +", "expected"],
])("--set %s is refused", (set, words) => {
  expect(faults(TEXT, { set: [set] }).map(said)).toEqual([expect.stringContaining(words)]);
});

test("the model is checked with the value given", () => {
  expect(faults("param n = 2  object A  init { create n of A }", { set: ["n=5/2"] })[0].message).toContain(
    "must be an int",
  );
});

test("types hold through further overrides", () => {
  const { declarations } = checked(TEXT, { set: ["n=1e1", "share=1"] });
  expect(summary(check(declarations, parseOverrides({ set: ["n=3", "share=2"] })))).toMatchObject({
    n: "int 3",
    share: "real 2",
  });
});

test("a path is relative to the file of its literal, or as given from outside", () => {
  const declarations = [
    ...parse('param data = "../data/a.csv"  param big = false', "study/lib/params.rules"),
    ...parse(
      'param file = if big then "/srv/b.csv" else data  object X  init { table(X, file)  table(X, "./c.csv") }',
      "study/m.rules",
    ),
  ];
  const paths = ({ blocks }) => blocks[0].body.map(({ builder }) => builder.file.path);
  const set = (setting) => check(declarations, parseOverrides({ set: [setting] }));
  expect(paths(check(declarations))).toEqual(["study/data/a.csv", "study/c.csv"]);
  expect(paths(set("big=true"))[0]).toBe("/srv/b.csv");
  expect(paths(set("data=./mine.csv"))[0]).toBe("./mine.csv");
  expect(paths(check(set("data=mine.csv").declarations))[0]).toBe("mine.csv");
});

test("a flag replaces its schedule entry, and phases replace all phases", () => {
  const text = `param end = 5  rule a { timer DiscreteHazard(1) }  rule b { timer DiscreteHazard(1) }
    schedule { until end  sample 2  update ordered  phase a  phase b }`;
  const model = checked(text, { until: "9", update: "uniform", phase: ["b, a"] });
  expect(model.schedule).toMatchObject({ until: 9, sample: 2, update: "uniform", phases: [{ rules: [1, 0] }] });
  expect(model.warnings).toEqual([]);
  expect(check(model.declarations).schedule).toEqual(model.schedule);
});
