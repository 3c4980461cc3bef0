// Rewrites of site graphs as timed rules. A rule has a clock for each embedding of its left side.
import { printAssignment, printCreation, printExpression } from "../../frontend/language/print-expression.ts";
import { InputError, type Place } from "../../model/errors.ts";
import type { Assignment, Atom, Clause, Declaration, Expr } from "../../model/syntax.ts";
import { atRate, IMMEDIATE, named, not, place, type Section, set, when } from "../build.ts";
import { inOneComplex, type TypedAgent, walksFrom } from "./complexes.ts";
import type { Encoding } from "./encoding.ts";
import { breaks, componentsOf, type SiteRewrite } from "./graph.ts";
import type { AgentVariables } from "./patterns.ts";
import { type SideEffectCase, sideEffectCases } from "./side-effects.ts";
import { atom, create, lines, pattern } from "./syntax.ts";

/** Rules that the side effects of one rewrite may take. */
const MOST_CASES = 200;
/** A horizon is tested by writing out the walks within it, whose number grows exponentially. */
const LONGEST_HORIZON = 20;
const MOST_WALKS = 5000;

/** One way in which a rule fires: while the conditions hold, at `rate`, or with no rate at once. */
export interface Pace {
  readonly conditions: readonly Expr[];
  readonly rate?: Expr;
}

export interface SiteRule {
  readonly name: string;
  readonly comment: string;
  readonly place: Place;
  readonly rewrite: SiteRewrite;
  /** Those of `variablesOf(rewrite)`, which the paces may read. */
  readonly variables: AgentVariables;
  /** What else a firing changes. */
  readonly assignments: readonly Assignment[];
  readonly paces: readonly Pace[];
  /** These take the place of `paces` where the left side's two components are in one complex. */
  readonly unary?: { readonly paces: readonly Pace[]; readonly horizon?: number };
}

const atomLines = (atoms: readonly Atom[]) => lines(atoms, (atom) => printCreation({ atom }));

const matching = (kind: "keep" | "delete" | "per", atoms: readonly Atom[]) =>
  atomLines(atoms).map((line): Clause => ({ kind, pattern: pattern(line), place }));

function clausesOf(encoding: Encoding, rule: SiteRule, { rewrite, halfBonds }: SideEffectCase, pace: Pace): Clause[] {
  const { variables } = rule;
  const { left, deleted } = rewrite;
  const keptBonds = left.bonds.filter((bond) => !breaks(rewrite, bond)).map((bond) => variables.bond(bond)[0]);
  const brokenBonds = [
    ...left.bonds.filter((bond) => breaks(rewrite, bond)).flatMap(variables.bond),
    ...halfBonds.flatMap(({ agent, type, to }) => encoding.bondAtoms(type, to, variables.agent(agent))),
  ];
  const conditions = [...variables.conditions(left.tests), ...pace.conditions];
  const assignments = [...variables.assignments(rewrite), ...rule.assignments];
  const created = variables.created(rewrite);
  const agents = variables.matched(left);
  const cascades = deleted.some((agent) => left.agents[agent].sites.some((site) => encoding.endsAt(site).length > 0));
  return [
    ...matching("keep", [...agents.filter((_, agent) => !deleted.includes(agent)), ...keptBonds]),
    ...matching("delete", [...deleted.map((agent) => agents[agent]), ...brokenBonds]),
    ...lines(conditions, printExpression).flatMap((line) => when(...line)),
    ...atomLines(created).map((line) => create(line)),
    ...lines(assignments, printAssignment).flatMap(set),
    ...(cascades ? [{ kind: "dangling", policy: named("cascade"), place } as const] : []),
    pace.rate ? atRate(pace.rate) : IMMEDIATE,
  ];
}

/** The rule's paces, each with what its name gains. */
function pacesOf(encoding: Encoding, { name, place, rewrite, variables, paces, unary }: SiteRule) {
  const label = (all: readonly Pace[], suffix: string, ...conditions: Expr[]) =>
    all.map((pace) => ({
      ...pace,
      conditions: [...conditions, ...pace.conditions],
      suffix: `${suffix}${all.length > 1 && !pace.rate ? "_at_once" : ""}`,
    }));
  if (!unary) return label(paces, "");
  const components = componentsOf(rewrite.left);
  if (components.length < 2) return label(unary.paces, "");
  if (components.length > 2) {
    const message = `rule ${name} has a unary rate, but its left side has ${components.length} components`;
    throw new InputError({ place, message, mend: "a unary rate is for two" });
  }
  // Without a horizon any agent stands for its component.
  const ends = components.map((agents) =>
    agents
      .slice(0, unary.horizon === undefined ? 1 : undefined)
      .map((agent): TypedAgent => [variables.agent(agent), rewrite.left.agents[agent].name]),
  );
  const { horizon = 0 } = unary;
  const walks = () => ends[0].reduce((sum, [, type]) => sum + walksFrom(encoding, type, horizon), 0) * ends[1].length;
  if (horizon > LONGEST_HORIZON || walks() > MOST_WALKS) {
    const message = `the horizon of rule ${name} is too far: it may span ${LONGEST_HORIZON} bonds and ${MOST_WALKS} kinds of path`;
    throw new InputError({ place, message, mend: "shorten it, or leave it out" });
  }
  const together = inOneComplex(encoding, ends, unary.horizon);
  return [...label(paces, "", not(together)), ...label(unary.paces, paces.length > 0 ? "_unary" : "", together)];
}

function casesOf(encoding: Encoding, { name, place, rewrite }: SiteRule): SideEffectCase[] {
  const cases: SideEffectCase[] = [];
  for (const each of sideEffectCases(encoding, rewrite)) {
    if (cases.push(each) <= MOST_CASES) continue;
    const message = `the sites that rule ${name} frees can be bound in more than ${MOST_CASES} ways`;
    throw new InputError({ place, message, mend: "say what some of them are bound to" });
  }
  return cases;
}

const soleInstance = (object: string): Section => ({
  comment:
    "There is one of these. It gives a rule that fires at once one chance to go next, however many matches it has.",
  declarations: [
    { kind: "object", name: named(object), fields: [], place },
    { kind: "init", body: [create([atom(object)])], place },
  ],
});

/**
 * A section for each rule. Of the rules that fire at once, each is as likely to go next, whatever its embeddings, and
 * none goes while one of `pauses` holds.
 */
export function ruleSections(encoding: Encoding, rules: readonly SiteRule[], pauses: readonly Expr[] = []): Section[] {
  const expanded = rules.map((rule) => {
    const cases = casesOf(encoding, rule);
    return pacesOf(encoding, rule).flatMap((pace) =>
      cases.map((each, k) => ({
        each,
        pace,
        name: `${rule.name}${pace.suffix}${cases.length > 1 ? `_${k + 1}` : ""}`,
      })),
    );
  });
  const compete = expanded.flat().filter(({ pace }) => !pace.rate).length > 1;
  const mixture = compete ? encoding.name("Mixture") : undefined;
  const sections = rules.map((rule, k) => {
    const declarations = expanded[k].map(({ each, pace, name }): Declaration => {
      const basis = mixture && !pace.rate ? matching("per", [atom(mixture)]) : [];
      const conditions = [...pace.conditions, ...(pace.rate ? [] : pauses.map(not))];
      const clauses = [...basis, ...clausesOf(encoding, rule, each, { ...pace, conditions })];
      return { kind: "rule", name: named(encoding.names.rules.fresh(name)), clauses, place: rule.place };
    });
    return { comment: declarations.length > 0 ? rule.comment : `This can never fire: ${rule.comment}`, declarations };
  });
  return mixture ? [soleInstance(mixture), ...sections] : sections;
}
