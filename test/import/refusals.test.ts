import { expect, test } from "vitest";
import { InputError } from "../../src/model/errors.ts";
import {
  arc,
  assignmentRule,
  event,
  imported,
  math,
  parameter,
  place,
  pnml,
  RATE_OF,
  rateRule,
  reaction,
  sbml,
  species,
  transition,
} from "./files.ts";

const X = { Species: [species("X", 1)] };
const decay = (law, options) => sbml({ ...X, Reactions: [reaction("r", { X: 1 }, {}, law, options)] });
const loop = `<functionDefinition id="f">${math("<lambda><apply><ci>f</ci></apply></lambda>")}</functionDefinition>`;
const nested = (depth) => `${"<apply><minus/>".repeat(depth)}<cn>1</cn>${"</apply>".repeat(depth)}`;
const json = (tables) => JSON.stringify({ S: [{}], T: [{}], ...tables });

test.each([
  ["", "the file is empty"],
  ["a,b", "neither XML nor a JSON object"],
  ["<html/>", "this is <html>, not <sbml> or <pnml>"],
  ["<sbml>\n<model>", "bad XML"],
  [sbml(X, 'level="1"'), "SBML level 1 has no translation"],
  [sbml(X, 'level="3" comp:required="true"'), 'package "comp"'],
  [sbml({ ...X, Rules: [`<algebraicRule>${math(1)}</algebraicRule>`] }), "<algebraicRule> has no translation"],
  [sbml({ ...X, Gadgets: [] }), '<listOfGadgets> in model "m" has no translation'],
  [sbml({ Species: [species("X", 1), species("X", 2)] }), 'the id "X" is used twice'],
  [sbml({ Species: [species("X", "1,5")] }), '"1,5", not a number'],
  [sbml({ Species: ['<species id="X" compartment="cell"/>'] }), 'species "X" has no "initialAmount"'],
  [
    sbml({ ...X, Parameters: [parameter("p", 1)], Rules: [assignmentRule("X", "p"), assignmentRule("p", "X")] }),
    "itself",
  ],
  [decay(1).replace("<species ", '<species constant="true" '), "is constant, but a reaction changes it"],
  [decay(1).replace(/<kineticLaw>.*<\/kineticLaw>/, ""), 'reaction "r" has no <kineticLaw>'],
  [decay(["times", "X", ["minus", "X", 1]], { flags: "" }), 'reaction "r" is reversible, and its law is not plainly'],
  [sbml({ ...X, Reactions: [reaction("r", {}, { X: 1 }, ["minus", 5, "cell"], { flags: "" })] }), "is reversible"],
  [
    sbml({ ...X, Reactions: [reaction("r", { X: 1 }, {}, 1)], Rules: [rateRule("X", 1)] }),
    "has a rule, but a reaction",
  ],
  [decay(1).replace("<species ", '<species conversionFactor="c" '), 'the model has no parameter "c"'],
  [sbml({ FunctionDefinitions: [loop], ...X, Rules: [assignmentRule("X", ["<ci>f</ci>"])] }), '"f" calls itself'],
  [sbml({ ...X, Rules: [assignmentRule("X", 1), rateRule("cell", [RATE_OF, "X"])] }), "which a formula defines"],
  [sbml({ ...X, Rules: [rateRule("X", [RATE_OF, "X"])] }), "itself"],
  [
    sbml({
      Species: [species("X", 1, "")],
      Parameters: [parameter("p", 1)],
      Rules: [rateRule("X", 1), assignmentRule("cell", "p")],
      Events: [event("e", ["geq", "@t", 1], { p: 2 })],
    }),
    "an event changes its compartment through an assignment rule",
  ],
  [decay(1, { flags: 'fast="true"' }), 'reaction "r" is fast'],
  [
    sbml({
      FunctionDefinitions: [
        `<functionDefinition id="f">${math("<lambda><notanumber/></lambda>")}</functionDefinition>`,
      ],
      ...X,
      Rules: [assignmentRule("X", ["<ci>f</ci>"])],
    }),
    '"f" is only NaN',
  ],
  [decay("k"), 'the model has no value "k"'],
  [decay(["factorial", "X"]), 'the function "factorial"'],
  [decay(['<csymbol definitionURL="http://www.sbml.org/sbml/symbols/delay"/>', "X", 1]), 'the function "delay"'],
  [decay(["divide", 1, 2, 3]), '"divide" of 3 arguments'],
  [decay(`${"<apply><tan/>".repeat(40)}<cn>1</cn>${"</apply>".repeat(40)}`), "too large once written out"],
  [`{"T": [], "S": ${"[".repeat(1e5)}${"]".repeat(1e5)}}`, "nested too deeply"],
  [decay(nested(300)), "may be nested 200 deep"],
  [pnml(place("p"), "<declaration/>"), '<declaration> in net "n" has no translation'],
  [pnml(place("p", "Red,1,Blue,2")), 'a second colour, "Blue"'],
  [pnml(place("p", 1, { tagged: true })), 'place "p" is tagged'],
  [pnml('<place id="p" invariant="&lt;= 5"/>'), 'invariant="<= 5" of place "p" has no translation'],
  [pnml(place("p"), '<transition id="t" urgent="true"/>'), 'urgent="true" of transition "t"'],
  [pnml(place("p"), transition("t"), '<arc source="p" target="t" inscription="[2,inf)"/>'), 'inscription="[2,inf)"'],
  [pnml(place("p", "1,000")), "not a whole number"],
  [pnml(place("p", "1.000")), "not a whole number"],
  [pnml(place("p", 3, { capacity: 2 })), "more tokens than its capacity"],
  [pnml(place("p"), transition("t", { rate: "#(p)*2" })), 'the rate of transition "t" is "#(p)*2"'],
  [pnml(place("p"), transition("t", { delay: 2 })), '<delay> in transition "t" has no translation'],
  [pnml(place("p"), transition("t"), arc("p", "t", 1, "transport")), 'of type "transport"'],
  [pnml(place("p"), transition("t"), arc("t", "p", 1, "inhibitor")), "must start at a place"],
  [pnml(place("p"), place("q"), arc("p", "q")), "joins two places"],
  [pnml(place("p"), '<referencePlace id="r" ref="r"/>', arc("r", "p")), "is no place or transition"],
  ['{"V": []}', "not an AlgebraicPetri net"],
  [json({ I: [{ is: 2, it: 1 }] }), "is of I 1 is 2"],
  [json({ S: [{ concentration: 0.99 }] }), "0.99, not a count of tokens"],
  [json({ T: [{ delay: 1 }] }), '"delay", which is not a field'],
])("refusal %#", (file, message) => {
  expect(() => imported(file)).toThrow(InputError);
  expect(() => imported(file)).toThrow(message);
});
