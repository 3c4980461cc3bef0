// Kappa's rules: their names, rates, tokens and the bounds of their counters.
import { groupBy } from "../../model/group-by.ts";
import type { Assignment } from "../../model/syntax.ts";
import { assign, chain, withoutMinus } from "../build.ts";
import type { Encoding } from "../site-graphs/encoding.ts";
import { type SiteRewrite, type SiteTest, sameSite } from "../site-graphs/graph.ts";
import { variablesOf } from "../site-graphs/patterns.ts";
import type { Pace, SiteRule } from "../site-graphs/rules.ts";
import { asWord, type FormulaContext, type FormulaTranslator } from "./formulas.ts";
import type { ResolvedRewrite } from "./mixtures.ts";
import { type KappaFormula, type KappaRewrite, type KappaRule, type RuleSide, refuse } from "./syntax.ts";
import { isNamed, partsOf } from "./variables.ts";

export function tokenChanges(
  formulas: FormulaTranslator,
  { left, right }: KappaRewrite,
  context: FormulaContext,
): Assignment[] {
  const changes = ({ tokens }: RuleSide, gained: boolean) =>
    tokens.map(({ amount, token }) => {
      const value = formulas.expression(amount, context);
      const opposite = withoutMinus(value);
      return assign(formulas.token(token), gained === !opposite ? "+=" : "-=", opposite ?? value);
    });
  return right ? [...changes(left, false), ...changes(right, true)] : changes(left, true);
}

/** As in KaSim, a rule waits rather than take a counter below its range, or above it if the rate reads that counter. */
export function withinRanges(rewrite: ResolvedRewrite, rates: readonly KappaFormula[] = []): SiteRewrite {
  const { left, changes, counters } = rewrite;
  const read = rates.flatMap(partsOf).flatMap((part) => (isNamed(part) && counters.get(part.name)) || []);
  const bounds = changes.flatMap(({ agent, type, value }): SiteTest[] => {
    if (!type.counter || typeof value !== "number" || agent >= left.agents.length) return [];
    const site = { agent, type, kind: "counter" } as const;
    if (value > 0) {
      const limited = type.counter.max < Infinity && read.some((other) => sameSite(other, site));
      return limited ? [{ ...site, op: "<=", value: type.counter.max - value }] : [];
    }
    const least = type.counter.min - value;
    const ensured = left.tests.some(
      (test) => test.kind === "counter" && sameSite(test, site) && test.op !== "<=" && test.value >= least,
    );
    return ensured ? [] : [{ ...site, op: ">=", value: least }];
  });
  return { ...rewrite, left: { ...left, tests: [...left.tests, ...bounds] } };
}

/** What a rule does first, and to what. */
function describe({ left, deleted, created, freed, bound, changes }: SiteRewrite): string[] {
  const broken = left.bonds.find((bond) => bond.some((end) => freed.some((site) => sameSite(site, end))));
  if (created.length > 0) return ["create", created[0].name];
  if (deleted.length > 0) return ["delete", left.agents[deleted[0]].name];
  if (bound.length > 0) return ["bind", ...bound[0].map(({ type }) => type.agent)];
  if (broken) return ["unbind", ...broken.map(({ type }) => type.agent)];
  const [site] = [...changes, ...freed];
  return site ? [changes.length > 0 ? "change" : "free", site.type.agent, site.type.name] : ["react"];
}

/** Labels often differ only in their marks, as `A.B` and `A/B` do. Such rules' names also say what they do. */
export function ruleNames(rules: readonly KappaRule[], rewrites: readonly SiteRewrite[]): string[] {
  const words = rules.map(({ label, reversed }) => label && `${asWord(label)}${reversed ? "_op" : ""}`);
  const alike = groupBy(words, (word) => word);
  return words.map((word, k) => {
    const action = describe(rewrites[k]);
    if (!word) return action.join("_");
    return alike.get(word)?.length === 1 ? word : `${word}_${action[0]}`;
  });
}

export function siteRule(
  encoding: Encoding,
  formulas: FormulaTranslator,
  name: string,
  rule: KappaRule,
  resolved: ResolvedRewrite,
): SiteRule {
  const { reversed, guard, rate } = rule;
  const rewrite = withinRanges(resolved, rate.unary ? [rate.binary, rate.unary] : [rate.binary]);
  const variables = variablesOf(encoding, rewrite);
  const counters = new Map([...resolved.counters].map(([name, site]) => [name, () => variables.value(site)]));
  const guards = guard ? [formulas.expression(guard)] : [];

  const paces = (formula: KappaFormula): Pace[] => {
    const literal = formula.kind === "number" ? formula.value : undefined;
    if (literal === Infinity) return [{ conditions: guards }];
    if (literal === 0 && rate.unary) return [];
    const timed = formulas.expression(formula, { counters });
    if (!formulas.variables.mayBeInfinite(formula)) return [{ conditions: guards, rate: timed }];
    const tested = formulas.expression(formula, { counters, time: "condition" });
    return [
      // Both read the time in one way, so that the rate is never infinite while the first is enabled.
      { conditions: [...guards, chain("<", tested, formulas.infinity())], rate: tested },
      { conditions: [...guards, chain("==", tested, formulas.infinity())] },
    ];
  };

  const horizon = (formula: KappaFormula) => {
    const bonds =
      formulas.variables.literal(formula) ??
      refuse(formula.place, "the horizon of a unary rate must be a fixed number");
    return bonds === Infinity ? {} : { horizon: Math.floor(bonds) };
  };

  return {
    name,
    comment: reversed ? "Its reverse." : rule.text,
    place: rule.rewrite.place,
    rewrite,
    variables,
    assignments: tokenChanges(formulas, rule.rewrite, { counters }),
    paces: paces(rate.binary),
    ...(rate.unary && { unary: { paces: paces(rate.unary), ...(rate.horizon && horizon(rate.horizon)) } }),
  };
}
