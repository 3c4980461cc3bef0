import fc from "fast-check";
import { expect, test } from "vitest";
import {
  abmRule,
  and,
  ContinuousHazard,
  count,
  matches,
  model,
  not,
  or,
  parseModel,
  printModel,
  pushout,
  rule,
  spanOf,
  Uniform,
} from "../../../src/index.ts";
import { arbitraryRuleAtMatch, arbitrarySchema } from "../../../src/testing/arbitraries/index.ts";
import { compare, rewritten, spanSteps, stateOf } from "./firings.ts";

const SCALE = Number(process.env.PUSHOUT_SCALE ?? 1);
const timer = ContinuousHazard(Uniform({ min: 1, max: 2 }));

const spans = (options) =>
  arbitrarySchema({ equations: false, maxObjects: 3 }).chain((schema) =>
    fc.tuple(fc.constant(schema), arbitraryRuleAtMatch(schema, { maxConditions: 2, ...options })),
  );

/** Compares the span with its rule, and that rule with its own span. */
function agree(schema, span, given) {
  const built = model(schema)
    .rules([abmRule("r", span, timer)])
    .build();
  const state = stateOf({ ...given, schema: built.schema });
  const steps = [...matches(span, given)].map((match) => ({
    matched: state.births.flatMap((births, object) => match.components[object].map((row) => births[row])),
    result: () => rewritten(span, given, match),
  }));
  const back = spanOf(built, "r");
  const isWhole = back.assignments.length === 0;
  if (isWhole) compare(parseModel(printModel(built)), state, spanSteps(built, "r", state), [3]);
  return compare(built, state, steps);
}

test.each([
  ["DPO", undefined],
  ["DPO", "set"],
  ["SPO", "set"],
  ["SqPO", undefined],
])("a random %s span (may %s) fires in the engine as it rewrites", (semantics, may) => {
  let fired = 0;
  fc.assert(
    fc.property(spans({ semantics, may }), ([schema, { rule: span, state }]) => {
      fired += agree(schema, span, state);
    }),
    { seed: 1, numRuns: 45 * SCALE },
  );
  expect(fired).toBeGreaterThan(15 * SCALE);
});

test("so does one whose matches and extensions may overlap, and whose conditions nest", () => {
  const monic = fc.constantFrom(true, false, "new");
  const choices = fc.record({ outer: monic, inner: monic, match: fc.boolean(), form: fc.nat(3) });
  let fired = 0;
  fc.assert(
    fc.property(spans({ may: undefined, maxParts: 2 }), choices, ([schema, { rule: drawn, state }], chosen) => {
      const [a, b = a] = drawn.ac;
      const again = ({ morphism, min, max }, options) => count(morphism, { min, max }, options);
      const forms = [
        () => again(a, { monic: chosen.outer }),
        () => or(again(a, { monic: chosen.outer }), not(again(b, { monic: chosen.inner }))),
        () => not(and(again(a, { monic: chosen.outer }), b)),
        () => {
          const [further] = pushout(a.morphism, b.morphism).legs;
          return again(a, { monic: chosen.outer, where: again({ ...b, morphism: further }, { monic: chosen.inner }) });
        },
      ];
      const span = rule(drawn.left, drawn.right, { monic: chosen.match, ac: a ? forms[chosen.form]() : [] });
      fired += agree(schema, span, state);
    }),
    { seed: 2, numRuns: 100 * SCALE },
  );
  expect(fired).toBeGreaterThan(30 * SCALE);
});
