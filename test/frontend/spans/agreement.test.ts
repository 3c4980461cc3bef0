import fc from "fast-check";
import { expect, test } from "vitest";
import { cell, rowNumbers, tabulate } from "../../../src/algebra/csets/cset.ts";
import {
  abmRule,
  and,
  ContinuousHazard,
  count,
  fromComponents,
  isMonic,
  matches,
  model,
  not,
  or,
  parseModel,
  printModel,
  pushout,
  rewrite,
  rule,
  spanOf,
  toPartial,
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

/** A timed rule has no clock where the parts to merge differ in a field that R leaves open. */
function canMerge(span, state, match) {
  try {
    return isMonic(span.right) || Boolean(rewrite(span, state, match));
  } catch (error) {
    return !error.message.includes("has two values");
  }
}

/** Compares the span with its rule, and that rule with its own span. */
function agree(schema, span, given) {
  const built = model(schema)
    .rules([abmRule("r", span, timer)])
    .build();
  const state = stateOf({ ...given, schema: built.schema });
  const steps = [...matches(span, given)]
    .filter((match) => canMerge(span, given, match))
    .map((match) => ({
      matched: state.births.flatMap((births, object) => match.components[object].map((row) => births[row])),
      result: () => rewritten(span, given, match),
    }));
  const back = spanOf(built, "r");
  const isWhole = back.assignments.length + back.exceptions.length === 0;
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

/** The span on partial instances, in which some fields are open throughout. New parts state them all. */
function opened({ left, right, semantics }, isOpen) {
  const [L, I, R] = [left.codom, left.dom, right.codom].map((X, side) =>
    toPartial(
      tabulate(X.schema, rowNumbers(X), (row, object, field) => {
        const isNew = side === 2 && !right.components[object].includes(row);
        return isOpen(object, field) && !isNew ? undefined : cell(X, object, field, row);
      }),
    ),
  );
  return rule(fromComponents(I, L, left.components), fromComponents(I, R, right.components), { semantics });
}

test.each([
  ["merge", true],
  ["clone", false],
])("a random span that may %s, total or partial, fires in the engine as it rewrites", (may, cycles) => {
  const drawn = arbitrarySchema({ equations: false, maxObjects: 3, maxFields: 2, cycles }).chain((schema) =>
    fc.tuple(fc.constant(schema), arbitraryRuleAtMatch(schema, { may, maxConditions: 0 }), fc.nat(127)),
  );
  // Matches multiply with the size of L, and only a leg that is not monic is of interest here.
  const wanted = ([
    ,
    {
      rule: { left, right },
    },
  ]) => !(isMonic(left) && isMonic(right)) && left.codom.tables.reduce((sum, { size }) => sum + size, 0) <= 4;
  let fired = 0;
  for (const [schema, { rule: span, state }, bits] of fc.sample(drawn.filter(wanted), {
    seed: 1,
    numRuns: 20 * SCALE,
  })) {
    fired += agree(
      schema,
      bits % 2 ? opened(span, (object, field) => (bits >> (1 + 2 * object + field)) & 1) : span,
      state,
    );
  }
  expect(fired).toBeGreaterThan(12 * SCALE);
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
