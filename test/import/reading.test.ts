// The choice between rules and flows, and the columns that follow from it.
import { expect, test } from "vitest";
import { modelOf } from "../support/models.ts";
import { imported, parameter, place, pnml, rateRule, reaction, sbml, species } from "./files.ts";

const [LEVEL_2, LEVEL_3] = ['level="2" version="4"', 'level="3" version="1"'];
const unit = (attributes) => [
  `<unitDefinition id="substance"><listOfUnits><unit ${attributes}/></listOfUnits></unitDefinition>`,
];

const decay = ({ units = "", level = LEVEL_3, amount = 4, taken = 1, more = "", ...lists } = {}) =>
  sbml(
    { Species: [species("X", amount, more)], Reactions: [reaction("r", { X: taken }, {}, "X")], ...lists },
    level,
    units,
  );

const reading = (file, as) => (modelOf(imported(file, { as })).rules.length > 0 ? "rules" : "flows");
const columns = (file, options) => modelOf(imported(file, options)).observables.map(({ name }) => name);

const ITEMS = 'substanceUnits="item"';
const GROWING = { Parameters: [parameter("p", 0)], Rules: [rateRule("p", 1)] };

test.each([
  ["items", { units: ITEMS }, "rules"],
  ["items on the species, over the model's moles", { units: 'substanceUnits="mole"', more: ITEMS }, "rules"],
  ["level 2's substance as items", { level: LEVEL_2, UnitDefinitions: unit('kind="item"') }, "rules"],
  ["thousands of items", { level: LEVEL_2, UnitDefinitions: unit('kind="item" scale="3"') }, "flows"],
  ["millimoles", { level: LEVEL_2, UnitDefinitions: unit('kind="mole" scale="-3"') }, "flows"],
  ["grams", { units: 'substanceUnits="gram"' }, "flows"],
  ["an extent in moles", { units: `${ITEMS} extentUnits="mole"` }, "flows"],
  ["a fractional amount", { amount: 0.5 }, "flows"],
  ["a fractional stoichiometry", { taken: 0.5 }, "flows"],
  ["a rate rule", GROWING, "flows"],
])("%s", (_, file, as) => {
  expect(reading(decay(file))).toBe(as);
});

test.each([{}, { level: LEVEL_2 }, { units: 'substanceUnits="dimensionless"' }])("%j leaves it open", (file) => {
  expect(() => imported(decay(file))).toThrow(/molecules, or continuous\?.*\n.*--as rules.*--as flows/);
  expect(["rules", "flows"].map((as) => reading(decay(file), as))).toEqual(["rules", "flows"]);
});

test("the flag overrules the units, but makes no molecules of fractions", () => {
  expect(reading(decay({ units: ITEMS }), "flows")).toBe("flows");
  expect(imported(decay({ units: 'substanceUnits="mole"' }), { as: "rules" })).toContain("taken as one molecule");
  expect(() => reading(decay({ amount: 1.5e-15 }), "rules")).toThrow("1.5e-15, which is not a count of molecules");
  expect(() => reading(decay({ amount: -1 }), "rules")).toThrow("-1, which is not a count of molecules");
  expect(() => reading(decay({ taken: 0.5 }), "rules")).toThrow('reaction "r" changes "X" by -0.5');
  expect(() => reading(pnml(place("p")), "flows")).toThrow("--as flows is for SBML");
});

test("flows also show concentrations and what changes, and any id can be asked for", () => {
  expect(columns(decay(GROWING), { as: "rules" })).toEqual(["X"]);
  expect(columns(decay(GROWING))).toEqual(["X", "p", "X_concentration"]);
  expect(columns(decay(), { as: "rules", observe: ["r", "cell", "X"] })).toEqual(["X", "r", "cell"]);
  expect(() => columns(decay(GROWING), { observe: ["cel"] })).toThrow('did you mean "cell"?');
});

test("names in words are comments, and stay so", () => {
  const text = imported(decay({ units: ITEMS, more: 'name="free enzyme&#10;stop }"' }));
  expect(text).toContain("var X = X_0  # free enzyme stop }\n");
});
