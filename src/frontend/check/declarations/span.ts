// The two ways to write a rule's span, read as one: which atoms are matched, which go, change or are new.
import type { Place } from "../../../model/errors.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { listed, type Report, refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import { ofKind } from "../symbols.ts";

export interface Span {
  /** L, with the atoms of `per` first. */
  readonly atoms: readonly Syntax.Atom[];
  readonly basis?: number;
  readonly deleted: ReadonlySet<Syntax.Atom>;
  /** Atoms of L, each as R restates it. */
  readonly changed: readonly (readonly [matched: Syntax.Atom, restated: Syntax.Atom])[];
  readonly creations: readonly Syntax.Creation[];
}

const byName = (atoms: readonly Syntax.Atom[]) =>
  new Map(atoms.flatMap((a) => (a.name ? [[a.name.text, a] as const] : [])));

/** Splits a clause's atoms into those that it declares and its references to atoms of `others`. */
function references(atoms: readonly Syntax.Atom[], others: readonly Syntax.Atom[], scope: NameScope) {
  const named = byName(others);
  const referred = new Set<Syntax.Atom>();
  const own = atoms.filter(({ name, object: { text, place }, fields }) => {
    const other = name || scope.symbols.globals.has(text) ? undefined : named.get(text);
    if (!other) return true;
    if (referred.has(other)) scope.report.fault(place, `"${text}" is listed twice`, "remove one");
    if (fields.length > 0)
      scope.report.fault(place, `"${text}" takes no fields here`, "state them where it is declared");
    referred.add(other);
    return false;
  });
  return { own, referred };
}

function restatements(
  clauses: readonly Syntax.Clause[],
  kept: ReadonlySet<Syntax.Atom>,
  all: readonly Syntax.Atom[],
  report: Report,
) {
  const named = byName(all);
  const changed = new Map<Syntax.Atom, Syntax.Atom>();
  const creations = ofKind(clauses, "R")
    .flatMap((clause) => clause.creations)
    .filter(({ count, atom }) => {
      const { text, place } = atom.name ?? atom.object;
      const matched = named.get(text);
      if (!matched) return true;
      if (!kept.has(matched))
        report.fault(place, `"${text}" is in L and R but not in I`, "list it in I, or give the new part another name");
      else if (changed.has(matched) || count) report.fault(place, `"${text}" is in R more than once`, "list it once");
      else if (atom.name && atom.object.text !== matched.object.text) {
        const message = `"${text}" is a part of ${matched.object.text} in L, and a part that stays keeps its object`;
        report.fault(
          atom.object.place,
          message,
          `write "${text}: ${matched.object.text}", or leave it out of I and create a new part`,
        );
      }
      changed.set(matched, atom);
      return false;
    });
  return { changed, creations };
}

function writtenSpan(
  clauses: readonly Syntax.Clause[],
  per: readonly Syntax.Atom[],
  place: Place,
  scope: NameScope,
): Span {
  const { report } = scope;
  const [mixed] = ofKind(clauses, "keep", "delete", "create");
  if (mixed)
    refuse(mixed.place, `a rule with L, I and R takes no "${mixed.kind}"`, "write the span one way or the other");
  const absent = (["L", "I", "R"] as const).filter((kind) => ofKind(clauses, kind).length === 0);
  if (absent.length > 0) refuse(place, `the span lacks ${listed(absent)}`, `write "${absent[0]} { }" if it is empty`);

  // An atom of the basis is declared in `per` or in L, and the other may name it.
  const left = ofKind(clauses, "L").flatMap(({ pattern }) => pattern.atoms);
  const inLeft = references(left, per, scope);
  const inPer = references(per, left, scope);
  const named = byName([...left, ...per]);
  const basis = new Set(per.map((atom) => (inPer.own.includes(atom) ? atom : (named.get(atom.object.text) ?? atom))));
  const atoms = [...new Set([...basis, ...inLeft.own])];

  const inner = ofKind(clauses, "I").flatMap(({ names }) => names);
  const listedInI = report.each(inner, ({ text, place }, i) => {
    if (inner.findIndex((other) => other.text === text) < i) refuse(place, `"${text}" is in I twice`, "remove one");
    return (
      named.get(text) ??
      refuse(place, `L has no atom "${text}"`, didYouMean(text, named.keys(), `name it in L, as in "${text}: Object"`))
    );
  });
  const deleted = new Set([...inLeft.own, ...inLeft.referred].filter((atom) => !listedInI.includes(atom)));
  const { changed, creations } = restatements(
    clauses,
    new Set(atoms.filter((atom) => !deleted.has(atom))),
    atoms,
    report,
  );
  for (const [i, { text, place }] of inner.entries()) {
    if (!changed.has(listedInI[i]))
      report.fault(place, `"${text}" is in I but not in R`, "list it in R, or take it out of I to delete it");
  }
  return { atoms, ...(per.length > 0 && { basis: basis.size }), deleted, changed: [...changed], creations };
}

export function span(clauses: readonly Syntax.Clause[], place: Place, scope: NameScope): Span {
  const atomsOf = (...kinds: ("per" | "keep" | "delete")[]) =>
    ofKind(clauses, ...kinds).flatMap(({ pattern }) => pattern.atoms);
  const per = atomsOf("per");
  if (ofKind(clauses, "L", "I", "R").length > 0) return writtenSpan(clauses, per, place, scope);
  const kept = references(atomsOf("delete"), atomsOf("keep"), scope);
  for (const { name } of kept.referred) {
    scope.report.fault(
      name?.place ?? place,
      `"${name?.text}" is both kept and deleted`,
      'write the atom once, under "delete"',
    );
  }
  const { own, referred } = references(kept.own, per, scope);
  const matched = new Set([...atomsOf("keep"), ...own]);
  return {
    atoms: [...per, ...atomsOf("keep", "delete").filter((atom) => matched.has(atom))],
    ...(per.length > 0 && { basis: per.length }),
    deleted: new Set([...referred, ...own]),
    changed: [],
    creations: ofKind(clauses, "create").flatMap((clause) => clause.creations),
  };
}
