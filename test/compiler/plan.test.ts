import { expect, test } from "vitest";
import { emit } from "../../src/compiler/emit/index.ts";
import { planModel } from "../../src/compiler/plan/index.ts";
import { walk } from "../../src/compiler/plan/plan.ts";
import { LIBRARY, libraryText } from "../support/library.ts";
import { modelOf } from "../support/models.ts";

const sourceOf = (plan) => {
  const { setup, dynamics, strings } = emit(plan);
  return [setup.source, dynamics.source, strings];
};

test.each(LIBRARY)("the plan of %s is frozen data, and gives the same code each time", (name) => {
  const model = modelOf(libraryText(name));
  for (const options of [{}, { log: true, profile: true, resumed: true }]) {
    const plan = planModel(model, options);
    const unfit = [];
    walk(plan, (node) => {
      const isPlain = Array.isArray(node) || Object.getPrototypeOf(node) === Object.prototype;
      if (!isPlain || !Object.isFrozen(node)) unfit.push(node);
    });
    expect(unfit).toEqual([]);
    const source = sourceOf(plan);
    expect(sourceOf(plan)).toEqual(source);
    expect(sourceOf(structuredClone(plan))).toEqual(source);
    expect(sourceOf(planModel(model, options))).toEqual(source);
  }
});

const planOf = (text) => planModel(modelOf(text)).dynamics;
const structures = ({ watchers }) =>
  watchers.flatMap(({ structure, upkeep }) => (structure ? [`${upkeep} ${structure}`] : []));

test("a well-mixed epidemic is a product of two eager bags, whose members leave only when drawn", () => {
  const plan = planOf(`enum H { S, I, R }  object P { h: H = S }
    rule infect  { keep s: P(h = S), P(h = I)  set s.h = I  timer ContinuousHazard(0.1) }
    rule recover { keep p: P(h = I)  set p.h = R  timer ContinuousHazard(1) }`);
  expect(structures(plan)).toEqual(["eager unindexed bag", "eager unindexed bag"]);
  expect(plan.rules[0].clocks).toMatchObject({
    kind: "direct method",
    mayBeBad: false,
    terms: [
      {
        scale: { value: 0.1 },
        needed: [plan.rules[0].atoms[0].id],
        product: { trees: [{ view: 0 }, { view: 1 }], residual: [] },
      },
    ],
  });
  expect(plan.rules[1].firing.rewrite.writes).toMatchObject([{ old: "I", value: { value: "R" } }]);
});

test("a block that may take any member out of a view has it keep their positions", () => {
  const text =
    "object P { ill: bool = true }  rule heal { keep p: P(ill = true)  set p.ill = false  timer ContinuousHazard(1) }";
  expect(structures(planOf(text))).toEqual(["eager unindexed bag"]);
  expect(structures(planOf(`${text}  at 1 { for 3 of p: P { set p.ill = false } }`))).toEqual(["eager bag"]);
});

test("the inverse of a unique link is a flag until something asks which part it is", () => {
  const inverseIn = (clauses) =>
    planOf(`object P { n: int = 0 }  object Mask { wearer: P unique, good: bool = true }
      rule r { keep p: P  ${clauses}  set p.n += 1  timer ContinuousHazard(1) }`).tables[0].fields[1];
  expect(inverseIn("forbid Mask(wearer = p)")).toMatchObject({ kind: "unique inverse", identified: false });
  expect(inverseIn("forbid Mask(wearer = p, good = true)")).toMatchObject({ kind: "unique inverse", identified: true });
});

test("a completion reaches its roots by a key and along a link, and tests what can fail last", () => {
  const [{ firing }] = planOf(`object P { age: int }  object E { src: P, w: int }
    rule r { per a: P  keep b: P(age = a.age + 1), e: E(src = a)  when 6 % e.w == 0 and e.w > 2  set a.age = 0  timer ContinuousHazard(1) }`).rules;
  expect(firing.completion.join).toMatchObject({
    steps: [
      { atom: { name: "e" }, access: { kind: "hop" }, conditions: [{ op: ">" }] },
      { atom: { name: "b" }, access: { kind: "lookup", values: [{ op: "otherwise" }] } },
    ],
    after: [{ args: [{ kind: "field" }, { op: "+" }] }, { args: [{ op: "%" }, { value: 0 }] }],
  });
});

test("firings claim only what two of them can contend for", () => {
  const resourcesOf = (target) =>
    planOf(`object C { on: bool = false, next: C }
      rule up { keep c: C(on = false)  set ${target}.on = true  ties together  timer DiscreteHazard(1) }
      rule down { keep c: C(on = true)  set c.on = false  ties together  timer DiscreteHazard(1) }`).resources;
  expect(resourcesOf("c")).toEqual([]);
  expect(resourcesOf("c.next")).toEqual(["write 0 0"]);
});
