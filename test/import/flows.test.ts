// SBML as differential equations, against closed forms.
import { expect, test } from "vitest";
import { rowsOf } from "../support/models.ts";
import { assignmentRule, math, parameter, RATE_OF, rateRule, reaction, sbml, species, upTo } from "./files.ts";

/** Each named column is its function of the time, in the rows 0 to 3. */
function expectCourse(lists, truths, units) {
  const rows = rowsOf(upTo(3, sbml(lists, undefined, units), { as: "flows" }));
  expect(rows).toHaveLength(4);
  for (const row of rows) {
    for (const [name, truth] of Object.entries(truths))
      expect(row[name], `${name} at ${row.time}`).toBeCloseTo(truth(row.time), 4);
  }
}

test("a reversible law is a net rate, of amounts, from concentrations", () => {
  const law = ["times", "cell", ["minus", ["times", 2, "A"], "B"]];
  const B = (t) => 1 - Math.exp(-3 * t);
  expectCourse(
    {
      Species: [species("A", 1.5, ""), species("B", 0, "")],
      Reactions: [reaction("r", { A: 1 }, { B: 1 }, law, { flags: "" })],
    },
    { A: (t) => 1.5 - B(t), B, B_concentration: (t) => B(t) / 2 },
  );
});

test("a species' conversion factor comes before the model's", () => {
  expectCourse(
    {
      Species: [species("A", 0), species("B", 0, 'conversionFactor="own"'), species("E", 1)],
      Parameters: [parameter("all", 3), parameter("own", 0.5)],
      Reactions: [reaction("r", { A: 1, E: 1 }, { B: 3, E: 1 }, 1)],
    },
    { A: (t) => -3 * t, B: (t) => 1.5 * t, E: () => 1 },
    'conversionFactor="all"',
  );
});

test("a stoichiometry may have a rate rule", () => {
  const Reactions = [reaction("r", {}, { X: 1 }, 1).replace("<speciesReference ", '<speciesReference id="n" ')];
  expectCourse({ Species: [species("X", 0)], Reactions, Rules: [rateRule("n", 2)] }, { X: (t) => t + t * t });
});

test.each([
  ["fixed", [], () => 2],
  ["growing", [rateRule("cell", 1)], (t) => 2 + t],
  ["given by a formula", [assignmentRule("cell", ["plus", 2, "@t"])], (t) => 2 + t],
])("a rate rule moves a concentration, in a compartment that is %s", (_, rules, size) => {
  expectCourse(
    { Species: [species("X", 4, ""), species("Y", 4, "")], Rules: [rateRule("X", 1), ...rules] },
    { X: (t) => (2 + t) * size(t), Y: () => 4, Y_concentration: (t) => 4 / size(t) },
  );
});

test("rateOf follows reactions and dilution", () => {
  expectCourse(
    {
      Species: [species("X", 0, "")],
      Parameters: [parameter("now", 0), parameter("first", 0)],
      InitialAssignments: [`<initialAssignment symbol="first">${math([RATE_OF, "X"])}</initialAssignment>`],
      Rules: [rateRule("cell", 1), assignmentRule("now", ["divide", [RATE_OF, "X"], "first"])],
      Reactions: [reaction("r", {}, { X: 3 }, 1)],
    },
    { now: (t) => 4 / (2 + t) ** 2 },
  );
});

test("a rule with no formula has no effect", () => {
  expectCourse(
    { Species: [species("X", 1)], Rules: ['<rateRule variable="X"/>'], Events: ["<event/>"] },
    { X: () => 1 },
  );
});
