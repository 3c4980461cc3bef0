// Small SBML and PNML files, written briefly.
import { expect } from "vitest";
import { importText } from "../../src/cli/commands/import.ts";
import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";

/** The imported text, which must check with no warnings. */
export function imported(file, options) {
  const text = importText(file, "in.xml", options);
  expect(check(parse(text, "m.rules")).warnings).toEqual([]);
  return text;
}

/** The model, run only up to `until`. */
export const upTo = (until, file, options) => imported(file, options).replace("until 100", `until ${until}`);

/** MathML from nested lists: `["times", "k", 2]`. `"@t"` is the time, and a string that starts with `<` is kept. */
export function node(x) {
  if (typeof x === "number") return `<cn>${x}</cn>`;
  if (x === "@t") return '<csymbol definitionURL="http://www.sbml.org/sbml/symbols/time">t</csymbol>';
  if (typeof x === "string") return x.startsWith("<") ? x : `<ci> ${x} </ci>`;
  return `<apply>${x[0].startsWith("<") ? x[0] : `<${x[0]}/>`}${x.slice(1).map(node).join("")}</apply>`;
}

export const math = (x) => `<math xmlns="http://www.w3.org/1998/Math/MathML">${node(x)}</math>`;

const list = (name, items) => `<listOf${name}>${items.join("\n")}</listOf${name}>`;

/** `units` are the attributes of the model. */
export function sbml(lists, root = 'level="3" version="1"', units = 'substanceUnits="item"') {
  const all = { Compartments: ['<compartment id="cell" size="2"/>'], ...lists };
  const body = Object.entries(all).map(([name, items]) => list(name, items));
  return `<sbml ${root}>\n<model id="m" ${units}>\n${body.join("\n")}\n</model></sbml>`;
}

export const species = (id, amount, more = 'hasOnlySubstanceUnits="true"') =>
  `<species id="${id}" compartment="cell" initialAmount="${amount}" ${more}/>`;

export const parameter = (id, value) => `<parameter id="${id}" value="${value}"/>`;

export const assignmentRule = (id, x) => `<assignmentRule variable="${id}">${math(x)}</assignmentRule>`;

export const rateRule = (id, x) => `<rateRule variable="${id}">${math(x)}</rateRule>`;

export function reaction(id, from, to, law, { inLaw = "", flags = 'reversible="false"' } = {}) {
  const side = (name, counts) =>
    list(
      name,
      Object.entries(counts).map(([s, n]) => `<speciesReference species="${s}" stoichiometry="${n}"/>`),
    );
  return `<reaction id="${id}" ${flags}>${side("Reactants", from)}${side("Products", to)}
    <kineticLaw>${math(law)}${inLaw}</kineticLaw></reaction>`;
}

export function event(id, trigger, sets, { initial = false, persistent = true, early = true, ...timing } = {}) {
  const assignments = Object.entries(sets).map(
    ([v, x]) => `<eventAssignment variable="${v}">${math(x)}</eventAssignment>`,
  );
  return `<event id="${id}" useValuesFromTriggerTime="${early}">
    <trigger initialValue="${initial}" persistent="${persistent}">${math(trigger)}</trigger>
    ${Object.entries(timing)
      .map(([tag, x]) => `<${tag}>${math(x)}</${tag}>`)
      .join("")}
    ${list("EventAssignments", assignments)}</event>`;
}

const labels = (given) =>
  Object.entries(given)
    .map(([tag, text]) => `<${tag}><value>${text}</value></${tag}>`)
    .join("");

export const pnml = (...items) => `<pnml><net id="n">\n${items.join("\n")}\n</net></pnml>`;
export const place = (id, tokens = 0, more = {}) =>
  `<place id="${id}">${labels({ initialMarking: tokens, ...more })}</place>`;
export const transition = (id, given = {}) => `<transition id="${id}">${labels(given)}</transition>`;
export const arc = (source, target, inscription = "Default,1", type = "normal") =>
  `<arc id="${source} ${target}" source="${source}" target="${target}">${labels({ inscription })}<type value="${type}"/></arc>`;

export const RATE_OF = '<csymbol definitionURL="http://www.sbml.org/sbml/symbols/rateOf"/>';
