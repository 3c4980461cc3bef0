// SBML as differential equations, against closed forms.
import { describe, expect, test } from "vitest";
import { rowsOf } from "../support/models.ts";
import { assignmentRule, event, math, parameter, RATE_OF, rateRule, reaction, sbml, species, upTo } from "./files.ts";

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

describe("events", () => {
  const Parameters = [parameter("x", 0), parameter("y", 0)];
  const rising = (...Events) => ({ Parameters, Rules: [rateRule("x", 1)], Events });
  const stamp = { y: ["plus", "@t", 10] };
  const from = (start, value) => (t) => (t > start ? value : 0);

  test.each([
    ["a crossing", [event("e", ["gt", "x", 1.25], stamp)], from(1.25, 11.25)],
    ["a crossing at the start", [event("e", ["gt", "x", 0], stamp, { initial: true })], from(0, 10)],
    ["true before the start", [event("e", ["geq", "x", 0], stamp, { initial: true })], () => 0],
    ["a function of the time", [event("e", ["lt", ["cos", "@t"], 0], stamp)], from(1.5, 10 + Math.PI / 2)],
    ["a delay", [event("e", ["gt", "x", 0.3], { y: "x" }, { delay: 1.2 })], from(1.5, 0.3)],
    [
      "a delay with late values",
      [event("e", ["gt", "x", 0.3], { y: "x" }, { delay: 1.2, early: false })],
      from(1.5, 1.5),
    ],
    [
      "a window shorter than the delay",
      [event("e", ["lt", 0.3, "x", 0.4], stamp, { delay: 0.2, persistent: false })],
      () => 0,
    ],
    [
      "two at one crossing, by priorities that read the time",
      [
        event("e", ["gt", "x", 1.5], { y: 1 }, { priority: "@t" }),
        event("f", ["gt", "x", 1.5], { y: 2 }, { priority: 1 }),
      ],
      from(1.5, 2),
    ],
    [
      "doses that set their own next time",
      [event("e", ["geq", "@t", ["plus", "y", 0.7]], { y: "@t" })],
      (t) => 0.7 * Math.floor(t / 0.7),
    ],
  ])("%s", (_, events, y) => {
    expectCourse(rising(...events), { y });
  });

  test("a reset makes a sawtooth", () => {
    expectCourse(rising(event("e", ["geq", "x", 0.7], { x: 0 })), { x: (t) => t % 0.7 });
  });

  test("a change of volume keeps the amount of a concentration that has a rate rule", () => {
    const lists = { Species: [species("X", 0, "")], Rules: [rateRule("X", 1)] };
    expectCourse(
      { ...lists, Events: [event("e", ["geq", "@t", 1.5], { cell: 4 })] },
      { X: (t) => (t < 1.5 ? 2 * t : 3 + 4 * (t - 1.5)) },
    );
  });

  test("as rules, rate rules flow between the firings", () => {
    const lists = { ...rising(event("e", ["gt", "x", 1.5], { X: 5 })), Species: [species("X", 0), species("Y", 0)] };
    const file = sbml({ ...lists, Reactions: [reaction("r", { X: 1 }, { Y: 1 }, ["times", 1000, "x", "X"])] });
    expect(rowsOf(upTo(2, file, { as: "rules" })).map(({ Y }) => Y)).toEqual([0, 0, 5]);
  });
});
