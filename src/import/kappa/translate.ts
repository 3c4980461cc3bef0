// A Kappa 4 file as a model, with the meaning that KaSim gives it.
import type { Source } from "../../formats/data.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Name } from "../../model/syntax.ts";
import { assign, declare, int, type Translation } from "../build.ts";
import type { Names } from "../names.ts";
import { counterLimits } from "../site-graphs/counters.ts";
import { Encoding } from "../site-graphs/encoding.ts";
import { contactOf, contactsIn } from "../site-graphs/graph.ts";
import { ruleSections } from "../site-graphs/rules.ts";
import { asWord, FormulaTranslator } from "./formulas.ts";
import { Interventions } from "./interventions.ts";
import { graphOf, type ResolvedRewrite, rewriteOf } from "./mixtures.ts";
import { parseKappa } from "./parse.ts";
import { ruleNames, siteRule } from "./rules.ts";
import { Signature } from "./signature.ts";
import { type KappaEffect, type KappaRewrite, refuse } from "./syntax.ts";
import { KappaVariables } from "./variables.ts";

/** By its name, or by a directive or a rule's rate. */
export const isKappa = ({ path, text }: Source) => /\.ka(\.gz)?$/i.test(path) || /^[ \t]*%\w+:|\)[-+]?\s*@/m.test(text);

/** With no declarations at all, the tokens are those that the file changes. */
function impliedTokens(effects: readonly KappaEffect[], rewrites: readonly KappaRewrite[]): Name[] {
  const names = [
    ...effects.flatMap((effect) => (effect.kind === "token" ? [effect.name] : [])),
    ...rewrites.flatMap(({ left, right }) => [...left.tokens, ...(right?.tokens ?? [])].map(({ token }) => token)),
  ];
  return [...new Map(names.map((name) => [name.text, name])).values()];
}

function leftOut(ignored: readonly Name[], unused: readonly string[]): string[] {
  const outputs = [...groupBy(ignored, ({ text }) => text)].map(([text, all]) => {
    const lines = [...new Set(all.map(({ place }) => place.line))];
    return `${text} (line${lines.length > 1 ? "s" : ""} ${lines.join(", ")})`;
  });
  return [
    ...(outputs.length > 0
      ? [`Left out, as they only concern KaSim's own running and output: ${outputs.join(", ")}.`]
      : []),
    ...(unused.length > 0
      ? [`Left out, as nothing here reads them: ${unused.map((name) => `'${name}'`).join(", ")}.`]
      : []),
  ];
}

export function translateKappa(source: Source, names: Names): Translation {
  const file = parseKappa(source);
  const effects = [...file.inits.map(({ effect }) => effect), ...file.interventions.flatMap(({ effects }) => effects)];
  const written = [...file.rules, ...effects.filter((effect) => effect.kind === "apply")].map(({ rewrite }) => rewrite);
  const mixtures = written.flatMap(({ left, right }) => [left.mixture, right?.mixture ?? []]);
  const signature = new Signature(
    file.signatures,
    [...mixtures, ...file.counted].flat().filter((agent) => agent !== undefined),
  );
  const tokens = signature.implicit && file.tokens.length === 0 ? impliedTokens(effects, written) : file.tokens;
  if (signature.types.length + tokens.length + file.columns.length === 0) {
    refuse(
      source.placeAt(0),
      "this Kappa file has no agents, tokens or observables",
      "join the files of a model into one",
    );
  }

  const rewrites = new Map(written.map((rewrite) => [rewrite, rewriteOf(signature, rewrite)]));
  const contacts = [
    ...[...rewrites.values()].flatMap(({ left, bound }) => [...bound.map(contactOf), ...contactsIn(left)]),
    ...file.counted.flatMap((mixture) => contactsIn(graphOf(signature, mixture))),
  ];
  const encoding = new Encoding(signature.types, contacts, names);
  const formulas = new FormulaTranslator(
    new KappaVariables(file.variables, effects, tokens),
    { ...file, tokens },
    signature,
    encoding,
  );

  const resolved = file.rules.map(({ rewrite }) => rewrites.get(rewrite) as ResolvedRewrite);
  const rules = ruleNames(file.rules, resolved).map((name, k) =>
    siteRule(encoding, formulas, name, file.rules[k], resolved[k]),
  );
  const immediates = rules.some(({ paces, unary }) => [...paces, ...(unary?.paces ?? [])].some(({ rate }) => !rate));
  const interventions = new Interventions(encoding, formulas, rewrites, immediates);
  const blocks = [
    interventions.firstState(file.inits),
    ...file.interventions.map((each) => interventions.section(each)),
  ];
  const values = formulas.columns(file.columns.map(({ value }) => value));
  const { columns, comment } = names.columns(file.columns.map(({ text }) => asWord(text)));
  const shown = file.columns.flatMap(({ value }) => (value.kind === "variable" ? [value.name] : []));
  const { globals, lets, unused, labels } = formulas.finish(new Set(shown));

  const counting = formulas.eventCount ? [assign(formulas.eventCount, "+=", int(1))] : [];
  const timed = ruleSections(
    encoding,
    rules.map((rule) => ({ ...rule, assignments: [...rule.assignments, ...counting] })),
    interventions.triggers,
  );
  const applied = effects.flatMap((effect) => (effect.kind === "apply" && rewrites.get(effect.rewrite)) || []);
  const limits = counterLimits(encoding, [...rules.map(({ rewrite }) => rewrite), ...applied]);
  const observables = {
    ...(comment && { comment }),
    declarations: columns.map((name, k) => declare("observe", name, values[k])),
  };
  const filled = (sections: Translation["sections"]) => sections.filter(({ declarations }) => declarations.length > 0);
  return {
    origin: "a Kappa model",
    notes: [
      "As in KaSim, a rule has its rate for each embedding of its left side, with no division by symmetry.",
      ...leftOut(file.ignored, unused),
    ],
    sections: [
      ...filled([...globals, ...encoding.sections(), { declarations: lets }]),
      ...timed,
      ...filled([...blocks, limits, observables, interventions.schedule()]),
    ],
    labels,
  };
}
