// An SBML reaction network as a model: a rule with an empty L for each reaction, whose rate law is its propensity.

import { quoted } from "../../formats/data.ts";
import { check } from "../../frontend/check/check.ts";
import type { Declaration, Expr } from "../../model/syntax.ts";
import { assign, atRate, call, chain, declare, int, number, ref, rule, set, type Translation, when } from "../build.ts";
import type { Names } from "../names.ts";
import { type Element, tagOf, title, type XmlFile } from "../xml.ts";
import { listed, SbmlDocument } from "./document.ts";
import { translateEvents } from "./events.ts";
import { SbmlSymbols } from "./symbols.ts";

function stoichiometry(reference: Element, document: SbmlDocument, symbols: SbmlSymbols): Expr {
  const { file, rules, initialAssignments, level } = document;
  const math = file.child(reference, "stoichiometryMath");
  if (math) return symbols.translate(document.formula(math));
  const { id } = reference.attributes;
  if (document.varies(id) || rules.has(id) || initialAssignments.has(id)) return ref(symbols.nameOf(reference));
  const text = reference.attributes.stoichiometry ?? (level === "2" ? "1" : file.attribute(reference, "stoichiometry"));
  return number(file.number(reference, text, `the stoichiometry of ${quoted(reference.attributes.species)}`));
}

function checkOneWay(reaction: Element, document: SbmlDocument): void {
  const { file } = document;
  if (file.flag(reaction, "fast", false)) {
    file.refuse(reaction, `${title(reaction)} is fast, which has no translation`, "give it a rate law of its own");
  }
  if (!file.flag(reaction, "reversible", true)) return;
  // Level 2 calls every reaction reversible unless told otherwise; a law that subtracts nothing runs one way.
  const { elements } = document.reach([document.formula(file.needChild(reaction, "kineticLaw"))]);
  if ([...elements].some((part) => tagOf(part) === "minus" || (tagOf(part) === "cn" && /^\s*-/.test(part.text)))) {
    file.refuse(
      reaction,
      `${title(reaction)} is reversible, and a net rate does not say how often each direction fires`,
      'split it into two reactions, or set reversible="false" if its law is never negative',
    );
  }
}

function reactionRule(name: string, reaction: Element, document: SbmlDocument, symbols: SbmlSymbols): Declaration {
  checkOneWay(reaction, document);
  const terms = new Map<string, { sign: number; amount: Expr }[]>();
  for (const [list, sign] of [
    ["Reactants", -1],
    ["Products", 1],
  ] as const) {
    for (const reference of listed(reaction, list)) {
      const id = document.file.attribute(reference, "species");
      if (!document.reacting.has(id)) continue;
      terms.set(id, [...(terms.get(id) ?? []), { sign, amount: stoichiometry(reference, document, symbols) }]);
    }
  }
  const changes = [...terms].flatMap(([id, parts]) => {
    const species = symbols.nameOf(symbols.symbol(id));
    const net = parts.reduce(
      (sum, { sign, amount }) => sum + sign * (amount.kind === "number" ? amount.value : Number.NaN),
      0,
    );
    if (net === 0) return [];
    if (net > 0) return [{ change: assign(species, "+=", number(net)), guard: [] }];
    if (net < 0)
      return [{ change: assign(species, "-=", number(-net)), guard: [chain(">=", ref(species), number(-net))] }];
    const after = parts.reduce((sum, { sign, amount }) => chain(sign < 0 ? "-" : "+", sum, amount), ref(species));
    return [{ change: assign(species, "=", after), guard: [chain(">=", after, int(0))] }];
  });
  return rule(name, [
    ...when(...changes.flatMap(({ guard }) => guard)),
    ...set(changes.map(({ change }) => change)),
    atRate(symbols.rateOf(reaction)),
  ]);
}

/** The params that hold whole amounts but for rounding error. Any other fraction of a molecule is refused. */
function nearlyWhole(declarations: readonly Declaration[], document: SbmlDocument, symbols: SbmlSymbols): Set<string> {
  const values = new Map(check(declarations).params.map(({ name, value }) => [name, value as number]));
  const found = new Set<string>();
  for (const id of document.reacting) {
    const species = symbols.symbol(id);
    const name = symbols.nameOf(species, "initial");
    const amount = values.get(name) as number;
    if (!(Math.abs(amount - Math.round(amount)) <= 1e-12 * amount && Number.isSafeInteger(Math.round(amount)))) {
      document.file.refuse(
        species,
        `${title(species)} starts at an amount of ${amount}, which is not a count of molecules`,
        "a reaction moves whole molecules: convert the amounts and the rate laws to items",
      );
    }
    if (!Number.isInteger(amount)) found.add(name);
  }
  return found;
}

export function translateSbml(file: XmlFile, names: Names): Translation {
  const document = new SbmlDocument(file);
  const { model } = document;
  const symbols = new SbmlSymbols(document, names.globals);
  const reactions = listed(model, "Reactions");
  const ruleNames = names.rules.freshAll(reactions.map((reaction) => file.attribute(reaction, "id")));
  const rules = reactions.map((reaction, i) => reactionRule(ruleNames[i], reaction, document, symbols));
  const events = translateEvents(document, symbols, names);
  const invariants = listed(model, "Constraints").map((constraint): Declaration => {
    return {
      kind: "invariant",
      value: symbols.translate(document.formula(constraint)),
      place: file.placeOf(constraint),
    };
  });
  const species = listed(model, "Species");
  if (species.length === 0) file.refuse(model, `${title(model)} has no species`);
  const { columns, comment } = names.columns(species.map((one) => file.attribute(one, "id")));
  const observables = species.map((one, i) => declare("observe", columns[i], ref(symbols.nameOf(one))));
  const dynamics = [
    { declarations: rules },
    ...events,
    { declarations: invariants },
    { comment, declarations: observables },
  ];

  const { declarations, unread } = symbols.finish();
  const inexact = nearlyWhole(
    [...declarations, ...dynamics.flatMap((section) => section.declarations)],
    document,
    symbols,
  );
  const values = declarations.map((one) =>
    one.kind === "param" && inexact.has(one.name.text) ? { ...one, value: call("round", one.value) } : one,
  );
  const label = model.attributes.name ?? model.attributes.id;
  return {
    origin: `the SBML level ${document.level} model${label ? ` ${quoted(label)}` : ""}`,
    notes: [
      "A species is an amount, counted in molecules, and a rate law is its reaction's propensity. Units are not converted.",
      "A reaction waits while it would take a species below zero.",
      ...(unread.length > 0 ? [`Nothing reads these, so they are not declared: ${unread.join(", ")}.`] : []),
    ],
    sections: [
      ...["param", "var", "let"].map((kind) => ({ declarations: values.filter((one) => one.kind === kind) })),
      ...dynamics,
    ],
  };
}
