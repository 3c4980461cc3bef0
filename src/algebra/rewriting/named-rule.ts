// A rule from two patterns. I and both legs follow from the names that L and R share.
import { cell, tabulate } from "../csets/cset.ts";
import { openTables } from "../csets/partial.ts";
import { type NamedPattern, withNames } from "../csets/patterns.ts";
import { sameTerm, type Term } from "../csets/terms.ts";
import type { Naming, Open, PartName, Parts, Spec } from "../csets/types.ts";
import { AlgebraError, requireOptions } from "../errors.ts";
import { requireSameSchema } from "../morphisms/homomorphism.ts";
import { byName } from "../morphisms/maps.ts";
import { exists, forbid } from "./conditions.ts";
import { type Rule, type RuleOptions, rule } from "./rule.ts";

/** A rule that knows the names of L's parts. */
export interface NamedRule<S extends Spec = Spec, N extends PartName = PartName> extends Rule<S>, Naming<N> {}

export interface SpanOptions<S extends Spec, L extends PartName = PartName, R extends PartName = PartName>
  extends Pick<RuleOptions<Open<S>>, "ac" | "semantics"> {
  /** Patterns that extend L, each of which the match must extend to. */
  readonly require?: readonly NamedPattern<S>[];
  /** Patterns that extend L, none of which the match may extend to. */
  readonly forbid?: readonly NamedPattern<S>[];
  /** For each clone, the part of L that it copies. The semantics is then SqPO. */
  readonly clone?: { readonly [Name in R[1]]?: L[1] };
  /** For each part of L that is merged, the part of R that it becomes. */
  readonly merge?: { readonly [Name in L[1]]?: R[1] };
  readonly monic?: boolean | Parts<S, L>;
}

const OPTIONS = ["ac", "semantics", "require", "forbid", "clone", "merge", "monic"];

/** The rule that deletes the parts that only L names, and creates those that only R names. A field is kept unless R changes it. */
export function span<S extends Spec, L extends PartName, R extends PartName>(
  L: NamedPattern<S, L>,
  R: NamedPattern<NoInfer<S>, R>,
  options?: NoInfer<SpanOptions<S, L, R>>,
): NamedRule<Open<S>, L>;
export function span(L: NamedPattern, R: NamedPattern, options: SpanOptions<Spec> = {}): Rule {
  requireOptions("a span", options, OPTIONS);
  requireSameSchema(L, R);
  if (!L.names || !R.names) throw new AlgebraError("a span takes two patterns: give other instances to rule");
  const { ac = [], clone = {}, merge = {}, monic } = options;
  const [before, after] = [openTables(L), openTables(R)];
  const [originals, mergers] = [new Map(Object.entries(clone)), new Map(Object.entries(merge))];
  for (const [made, from] of originals) requirePair("clone", L, from, R, made);
  for (const [from, into] of mergers) requirePair("merge", L, from, R, into);

  // The parts of I, each with its rows in L and R.
  const kept = L.names.map((names, object) =>
    [...names, ...R.names[object].filter((name) => originals.has(name))]
      .map((name) => ({
        name,
        left: names.indexOf(originals.get(name) ?? name),
        right: R.names[object].indexOf(mergers.get(name) ?? name),
      }))
      .filter(({ right }) => right >= 0),
  );
  const shared = tabulate(before.schema, kept, ({ left, right }, object, field, type): Term | undefined => {
    const [was, is] = [cell(before, object, field, left), cell(after, object, field, right)];
    if (was === undefined) return undefined;
    if (type.kind !== "part") return is === undefined || sameTerm(was, is) ? was : undefined;
    const row = kept[type.object].findIndex((to) => to.left === was && (is === undefined || to.right === is));
    return row < 0 ? undefined : row;
  });
  const filled = tabulate(
    after.schema,
    R.names.map((names) => [...names.keys()]),
    (row, object, field, type) => {
      const terms = kept[object].flatMap(({ right }, i) =>
        right === row ? (cell(shared, object, field, i) ?? []) : [],
      );
      const [term, ...others] = type.kind === "part" ? terms.map((to) => kept[type.object][to as number].right) : terms;
      const stated = cell(after, object, field, row);
      if (stated !== undefined || others.every((other) => sameTerm(term, other))) return stated ?? term;
      const { name } = after.schema.objects[object].fields[field];
      throw new AlgebraError(`the parts that merge into "${R.names[object][row]}" differ in ${name}: state it in R`);
    },
  );
  const I = withNames(
    shared,
    kept.map((all) => all.map(({ name }) => name)),
  );
  return rule(byName(I, L, clone), byName(I, withNames(filled, R.names), merge), {
    semantics: options.semantics ?? (originals.size > 0 ? "SqPO" : "DPO"),
    monic,
    ac: [
      ...(options.require ?? []).map((N) => exists(byName(L, N))),
      ...(options.forbid ?? []).map((N) => forbid(byName(L, N))),
      ...[ac].flat(),
    ],
  });
}

/** The two names of a clone or a merge are of one object, and the one that comes or goes is on its own side alone. */
function requirePair(kind: "clone" | "merge", L: NamedPattern, left = "", R: NamedPattern, right = ""): void {
  const objectOf = ({ names }: NamedPattern, name: string) => names.findIndex((all) => all.includes(name));
  const refuse = (why: string) => {
    throw new AlgebraError(`cannot ${kind} "${left}" ${kind === "clone" ? "as" : "into"} "${right}": ${why}`);
  };
  if (objectOf(L, left) < 0) refuse(`L has no "${left}"`);
  if (objectOf(R, right) < 0) refuse(`R has no "${right}"`);
  if (objectOf(L, left) !== objectOf(R, right)) refuse("they are of different objects");
  if (kind === "clone" && objectOf(L, right) >= 0) refuse(`L has a "${right}" already`);
  if (kind === "merge" && objectOf(R, left) >= 0) refuse(`R still has "${left}"`);
}
