// An SBML model as rules that fire at random, or as flows.

import { quoted } from "../../formats/data.ts";
import type { Declaration } from "../../model/syntax.ts";
import { call, declare, flow, type ImportOptions, int, real, type Section, type Translation } from "../build.ts";
import type { Names } from "../names.ts";
import { children, type Element, type XmlFile } from "../xml.ts";
import { columnsOf } from "./columns.ts";
import { Counts, startingAmounts } from "./counts.ts";
import { hasMath, listed, SbmlDocument } from "./document.ts";
import { translateEvents } from "./events.ts";
import { rateRuleFlows, reactionFlow } from "./flows.ts";
import { Propensities } from "./propensities.ts";
import { chooseReading } from "./reading.ts";
import { captionOf, SbmlSymbols } from "./symbols.ts";

const MEANINGS = {
  rules: [
    "A species is an amount, counted in molecules, and a rate law is its reaction's propensity. Units are not converted.",
    "A reaction waits while it would take a species below zero.",
  ],
  flows: ["A species is an amount, and a rate law is an amount per unit of time. Units are not converted."],
};

/** `binding: A + 2 B -> C` */
function equationOf(reaction: Element, document: SbmlDocument): string {
  const term = (reference: Element) => {
    const { id, species, stoichiometry = "1" } = reference.attributes;
    if (document.computes(id) || children(reference, "stoichiometryMath").length > 0) return `${id ?? "n"} ${species}`;
    return Number(stoichiometry) === 1 ? species : `${stoichiometry} ${species}`;
  };
  const side = (list: string) => listed(reaction, list).map(term).join(" + ") || "nothing";
  const arrow = document.file.flag(reaction, "reversible", true) ? "<->" : "->";
  return `${captionOf(reaction, reaction.attributes.id)}: ${side("Reactants")} ${arrow} ${side("Products")}`;
}

function clockOf({ clock }: SbmlSymbols, { rules }: Names): Section {
  if (!clock) return { declarations: [] };
  return {
    comment: "The time, as conditions read it.",
    declarations: [declare("var", clock, real(0)), flow(rules.fresh(clock), [[clock, int(1)]])],
  };
}

export function translateSbml(file: XmlFile, names: Names, options: ImportOptions): Translation {
  const document = new SbmlDocument(file);
  const { model } = document;
  const start = options.as === "flows" ? { inexact: [] } : startingAmounts(document, names.globals);
  const { as, note } = chooseReading(document, start, options.as);
  const symbols = new SbmlSymbols(document, names.globals);
  const counts = as === "rules" ? new Counts(document, names.globals) : undefined;
  const propensities = counts && new Propensities(document, symbols, counts, names.rules);

  const reactions = [...document.reactions.keys()];
  const ruleNames = names.rules.freshAll(reactions.map((reaction) => file.attribute(reaction, "id")));
  const network = reactions.map(
    (reaction, i) =>
      propensities?.rules(ruleNames[i], reaction) ?? reactionFlow(ruleNames[i], reaction, document, symbols),
  );
  const invariants = listed(model, "Constraints")
    .filter(hasMath)
    .map(
      (constraint): Declaration => ({
        kind: "invariant",
        value: symbols.translate(document.formula(constraint), "truth"),
        place: file.placeOf(constraint),
      }),
    );
  const rest = [
    rateRuleFlows(document, symbols, names.rules),
    ...translateEvents(document, symbols, names, counts),
    ...(counts ? [counts.section()] : []),
    { declarations: invariants },
    columnsOf(document, symbols, names, as === "flows", options.observe ?? []),
  ];

  const inexact = new Set(counts ? start.inexact : []);
  const { declared, labels, unread } = symbols.finish();
  const values: Declaration[] = [];
  const rates = new Map(reactions.map((reaction) => [reaction, [] as Declaration[]]));
  for (const { symbol, declaration } of declared) {
    const rounded = declaration.kind === "param" && inexact.has(symbol);
    (rates.get(symbol) ?? values).push(
      rounded ? { ...declaration, value: call("round", declaration.value) } : declaration,
    );
  }
  const placeholders = [...(propensities?.placeholders ?? [])];
  const label = model.attributes.name ?? model.attributes.id;
  return {
    origin: `the SBML level ${document.level} model${label ? ` ${quoted(label)}` : ""}`,
    notes: [
      ...(note ? [note] : []),
      ...MEANINGS[as],
      ...(placeholders.length > 0
        ? [`These reactants are placeholders, and are never used up: ${placeholders.join(", ")}.`]
        : []),
      ...(unread.length > 0 ? [`Nothing reads these, so they are not declared: ${unread.join(", ")}.`] : []),
    ],
    labels,
    sections: [
      ...["param", "var", "let"].map((kind) => ({ declarations: values.filter((one) => one.kind === kind) })),
      clockOf(symbols, names),
      ...reactions.map((reaction, i) => ({
        comment: equationOf(reaction, document),
        declarations: [...(rates.get(reaction) ?? []), ...network[i]],
      })),
      ...rest,
    ],
  };
}
