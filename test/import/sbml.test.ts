import { describe, expect, test } from "vitest";
import { rowsOf, runnerOf } from "../support/models.ts";
import { assignmentRule, event, imported, math, node, parameter, reaction, sbml, species, upTo } from "./files.ts";

const column = (name, until, lists) => rowsOf(upTo(until, sbml(lists))).map((row) => row[name]);

/** The mean of X at time 1 is within four standard errors of the truth. */
function expectMean(file, mean, variance) {
  const run = runnerOf(upTo(1, file));
  const values = Array.from({ length: 2000 }, (_, k) => run({ run: k + 1 })[1].X);
  expect(Math.abs(values.reduce((a, b) => a + b) / 2000 - mean)).toBeLessThan(4 * Math.sqrt(variance / 2000));
}

describe("reactions", () => {
  test("a rate law reads a concentration and a local parameter", () => {
    const inLaw = '<listOfLocalParameters><localParameter id="k" value="3"/></listOfLocalParameters>';
    const file = sbml({
      Species: [species("X", 50, "")],
      Parameters: [parameter("k", 100)],
      Reactions: [reaction("decay", { X: 1 }, {}, ["times", "k", "X"], { inLaw })],
    });
    const p = Math.exp(-3 / 2);
    expectMean(file, 50 * p, 50 * p * (1 - p));
  });

  test("a boundary species is never used up, and a law may read the time", () => {
    const file = sbml({
      Species: [species("X", 0), species("S", 0, 'boundaryCondition="true"')],
      Reactions: [reaction("burst", { S: 1 }, { X: 3 }, ["times", 8, "@t"])],
    });
    expectMean(file, 3 * 4, 9 * 4);
  });

  test("a reaction waits rather than go below zero", () => {
    const lists = { Species: [species("X", 7)], Reactions: [reaction("r", { X: 3 }, { X: 1 }, 1000)] };
    expect(column("X", 1, lists)).toEqual([7, 1]);
  });

  test.each([
    ["a difference", ["minus", ["times", 2, "A"], "X"]],
    ["a sum with a negative term", ["plus", ["times", -1, "X"], ["times", 2, "A"]]],
    ["a shared factor", ["divide", ["times", "cell", ["minus", ["times", 4, "A"], ["times", 2, "X"]]], 4]],
    ["a function", ["times", 0.5, "cell", ["<ci>net</ci>", "A", "X"]]],
  ])("a reversible law that is %s fires both ways", (_, law) => {
    const lambda = `<lambda><bvar>${node("s")}</bvar><bvar>${node("p")}</bvar>${node(["minus", ["times", 2, "s"], "p"])}</lambda>`;
    const file = sbml({
      FunctionDefinitions: [`<functionDefinition id="net">${math(lambda)}</functionDefinition>`],
      Species: [species("A", 6), species("X", 0)],
      Reactions: [reaction("r", { A: 1 }, { X: 1 }, law, { flags: 'reversible="true"' })],
    });
    const p = (2 / 3) * (1 - Math.exp(-3));
    expectMean(file, 6 * p, 6 * p * (1 - p));
  });

  test("a reactant that is never there is a placeholder, but one that is made is waited for", () => {
    const Species = [species("Source", 0), species("Q", 0), species("X", 0)];
    const Reactions = [reaction("arrive", { Source: 1 }, { Q: 1 }, 3), reaction("serve", { Q: 1 }, { X: 1 }, 1e9)];
    expectMean(sbml({ Species, Reactions }), 3, 3);
  });

  test("a conversion factor scales a firing, and the last molecule is not lost to rounding", () => {
    const lists = {
      Species: [species("A", 3), species("X", 87, 'conversionFactor="c"')],
      Parameters: [parameter("c", 100)],
      Reactions: [reaction("r", { A: 1, X: 0.29 }, {}, 1000)],
    };
    expect(column("X", 1, lists)).toEqual([87, 0]);
  });

  test("level 2 has its defaults, stoichiometryMath and local parameters", () => {
    const file = sbml(
      {
        Species: [species("A", 4), species("X", 0)],
        Reactions: [
          `<reaction id="r"><listOfReactants><speciesReference species="A"/></listOfReactants><listOfProducts>
          <speciesReference species="X"><stoichiometryMath>${math("A")}</stoichiometryMath></speciesReference>
          </listOfProducts><kineticLaw>${math("k")}<listOfParameters>${parameter("k", 1000)}</listOfParameters>
          </kineticLaw></reaction>`,
        ],
      },
      'level="2" version="4"',
    );
    expect(rowsOf(upTo(1, file))[1]).toEqual({ time: 1, A: 0, X: 4 + 3 + 2 + 1 });
  });
});

describe("values", () => {
  test("initial assignments read the state at time 0, and rules the state now", () => {
    const lists = {
      Species: [species("X", 0, ""), species("A", 5), species("Y", 0, "")],
      Parameters: ['<parameter id="twice"/>'],
      InitialAssignments: [`<initialAssignment symbol="X">${math(["plus", "twice", "@t"])}</initialAssignment>`],
      Rules: [assignmentRule("twice", ["times", 2, "A"]), assignmentRule("Y", ["plus", "twice", 1])],
      Reactions: [reaction("r", { A: 1 }, { X: 1 }, 1000)],
    };
    expect(rowsOf(upTo(1, sbml(lists)))).toEqual([
      { time: 0, X: 20, A: 5, Y: 22 },
      { time: 1, X: 25, A: 0, Y: 2 },
    ]);
  });

  test("a concentration that is a whole amount but for rounding is that amount", () => {
    const lists = {
      Compartments: ['<compartment id="cell" size="100"/>'],
      Species: ['<species id="X" compartment="cell" initialConcentration="0.29"/>'],
      Reactions: [reaction("r", { X: 1 }, {}, 1000)],
    };
    expect(column("X", 1, lists)).toEqual([29, 0]);
  });

  test.each([
    [["minus", 5, ["minus", 2]], 7],
    [["times", ["times"], ["plus"]], 0],
    [["times", 1e9, 1e9], 1e18],
    [["power", ["minus", 2], 2], 4],
    [["root", `<degree>${node(3)}</degree>`, 27], 3],
    [["log", 1000], 3],
    [["log", `<logbase>${node(2)}</logbase>`, 8], 3],
    [["ln", "<exponentiale/>"], 1],
    [["quotient", -7, 2], -3],
    [["rem", -7, 2], -1],
    [["max", 1, 5, 3], 5],
    [["tan", 1], Math.tan(1)],
    [["sinh", 1], Math.sinh(1)],
    [["sech", 1], 1 / Math.cosh(1)],
    [["csch", 1], 1 / Math.sinh(1)],
    [["coth", 1], 1 / Math.tanh(1)],
    [["arcsinh", -1e9], Math.asinh(-1e9)],
    [["arccosh", 2], Math.acosh(2)],
    [["arctanh", 0.5], Math.atanh(0.5)],
    [["arccsch", 2], Math.asinh(0.5)],
    [["arcsech", 0.5], Math.acosh(2)],
    [["arccoth", 2], Math.atanh(0.5)],
    [["plus", ["lt", 1, 2], ["and", 3, 0], "<true/>"], 2],
    [["<ci>exp</ci>", 5, ["not", 0]], 4],
    ['<cn type="e-notation"> 2.5 <sep/> -1 </cn>', 0.25],
    ['<cn type="rational">1<sep/>8</cn>', 0.125],
    [`<piecewise><piece>${node(1)}${node(["lt", 1, 3, 2])}</piece><otherwise>${node(2)}</otherwise></piecewise>`, 2],
    [`<piecewise><piece>${node(1)}${node(["xor", "<true/>", "<true/>", "<true/>"])}</piece></piecewise>`, 1],
    [["<ci>exp</ci>", 5, ["exp", 0]], 4],
  ])("the formula %j is %d", (formula, value) => {
    const lambda = `<lambda><bvar>${node("X")}</bvar><bvar>${node("if")}</bvar>${node(["minus", "X", "if"])}</lambda>`;
    const [result] = column("X", 1, {
      FunctionDefinitions: [`<functionDefinition id="exp">${math(lambda)}</functionDefinition>`],
      Species: [species("X", 0)],
      Rules: [assignmentRule("X", formula)],
    });
    expect(result).toBeCloseTo(value, 12);
  });

  test("a column has its species' id unless that is a reserved word", () => {
    const ids = ["time", "time_", "pi", "count", "delete", "Immediate", "__proto__", "real", "set"];
    const file = sbml({
      Species: ids.map((id, k) => species(id, k)),
      Reactions: ids.map((id) => reaction(`r${id}`, { [id]: 1 }, {}, id)),
    });
    const columns = ["time_2", ...ids.slice(1)];
    expect(Object.entries(rowsOf(upTo(1, file))[0])).toEqual([["time", 0], ...columns.map((name, k) => [name, k])]);
  });
});

describe("events", () => {
  const from = (t) => ["geq", "@t", t];
  const add = (n) => ({ X: ["plus", "X", n] });
  const Species = [species("X", 1), species("Y", 2), species("C", 0, "")];

  test.each([
    ["at a time", [event("e", from(2), add(1))], [1, 1, 2, 2]],
    ["just after a time", [event("e", ["lt", 2, "@t"], add(1))], [1, 1, 1, 2]],
    ["true from the start", [event("e", from(0), add(1))], [2, 2, 2, 2]],
    ["true before the start", [event("e", from(0), add(1), { initial: true })], [1, 1, 1, 1]],
    ["just after the start", [event("e", ["gt", "@t", 0], add(1), { initial: true })], [1, 2, 2, 2]],
    ["a state true before the start", [event("e", ["gt", "X", 0], add(1), { initial: true })], [1, 1, 1, 1]],
    ["a window and a state", [event("e", ["and", from(1), ["lt", "@t", 2], ["gt", "Y", 0]], add(1))], [1, 2, 2, 2]],
    ["a swap", [event("e", from(1), { Y: "X", X: "Y" })], [1, 2, 2, 2]],
    [
      "a swap by two",
      [
        event("e", from(1), { Y: "X" }, { priority: 2 }),
        event("f", from(1), { X: "Y" }, { priority: 1 }),
        event("g", from(2), { X: "Y" }),
      ],
      [1, 2, 1, 1],
    ],
    [
      "priorities",
      [event("e", from(1), add(1), { priority: 1, early: false }), event("f", from(1), { X: 10 }, { priority: 2 })],
      [1, 11, 11, 11],
    ],
    ["a cascade", [event("e", ["gt", "Y", 5], add(1)), event("f", from(2), { Y: 6 })], [1, 1, 2, 2]],
    [
      "a delay with early values",
      [event("e", from(1), { X: "@t" }, { delay: 1.5 }), event("f", from(0), { X: 0 })],
      [0, 0, 0, 1],
    ],
    ["a delay with late values", [event("e", from(1), { X: "@t" }, { delay: 1.5, early: false })], [1, 1, 1, 2.5]],
    [
      "a persistent trigger",
      [event("e", ["gt", "Y", 0], add(1), { delay: 2 }), event("f", from(1), { Y: 0 })],
      [1, 1, 2, 2],
    ],
    [
      "a cancelled one",
      [event("e", ["gt", "Y", 0], add(1), { delay: 2, persistent: false }), event("f", from(1), { Y: 0 })],
      [1, 1, 1, 1],
    ],
  ])("%s", (_, Events, values) => {
    expect(column("X", 3, { Species, Events })).toEqual(values);
  });

  test("a concentration is set as one, and the amount outlasts a change of volume", () => {
    const Events = [event("e", from(1), { C: 4 }), event("f", from(2), { cell: 8 }), event("g", from(3), { X: "C" })];
    expect(rowsOf(upTo(3, sbml({ Species, Events })))[3]).toEqual({ time: 3, X: 1, Y: 2, C: 8 });
  });

  test("a state trigger sees every firing", () => {
    const values = column("X", 50, {
      Species,
      Reactions: [reaction("r", {}, { X: 1 }, 20)],
      Events: [event("e", ["gt", "X", 3], { X: 1 })],
    });
    expect(new Set(values)).toEqual(new Set([1, 2, 3]));
  });

  test("priorities order an event whose delay ends and one whose time comes", () => {
    const Events = (priority) => [
      event("e", from(1), { X: 5 }, { delay: 1, priority }),
      event("f", from(2), { X: 7 }, { priority: 2 }),
    ];
    expect([1, 3].map((priority) => column("X", 2, { Species, Events: Events(priority) })[2])).toEqual([5, 7]);
  });

  test("an event that halves an odd count fails the run by name", () => {
    const halved = (start) =>
      column("X", 1, {
        Species: [species("X", start)],
        Reactions: [reaction("r", { X: 1 }, {}, 0)],
        Events: [event("halve", from(1), { X: ["divide", "X", 2] })],
      });
    expect(halved(6)).toEqual([6, 3]);
    expect(() => halved(5)).toThrow("halve_leaves_whole_molecules");
  });

  test("the run is long enough for the last timed event", () => {
    const rows = rowsOf(imported(sbml({ Species, Events: [event("e", from(3600), add(1))] })));
    expect([rows.length, rows[100].time, rows[100].X]).toEqual([101, 10000, 2]);
  });

  test("a broken constraint fails the run", () => {
    const Constraints = [`<constraint>${math(["lt", "X", 2])}</constraint>`];
    expect(() => column("X", 3, { Species, Constraints, Events: [event("e", from(1), add(1))] })).toThrow("invariant");
  });
});
