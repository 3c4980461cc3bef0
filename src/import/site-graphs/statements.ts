// Rewrites of site graphs as statements of a block, for a first state or an intervention.
import { printCreation } from "../../frontend/language/print-expression.ts";
import type { Assignment, Atom, Expr, Statement } from "../../model/syntax.ts";
import { int, named, ref, set } from "../build.ts";
import type { Encoding } from "./encoding.ts";
import { breaks, looseSites, type SiteRewrite } from "./graph.ts";
import { variablesOf } from "./patterns.ts";
import { create, lines, loop, pattern, remove } from "./syntax.ts";

function repeated(times: Expr, body: readonly Statement[]): readonly Statement[] {
  // The names of new parts need a loop's scope, even for one round.
  const declares = body.some((each) => each.kind === "create" && each.creations.some(({ atom }) => atom.name));
  if (times.kind === "number" && times.value === 1 && !declares) return body;
  return [loop(pattern([]), body, times)];
}

/** Applies the rewrite `times` times, each at an embedding drawn from those that there are then, if any. */
export function applications(
  encoding: Encoding,
  rewrite: SiteRewrite,
  times: Expr,
  assignments: readonly Assignment[] = [],
): readonly Statement[] {
  const { left, deleted, bound } = rewrite;
  const variables = variablesOf(encoding, rewrite);
  const created = lines(variables.created(rewrite), (atom) => printCreation({ atom }));
  if (left.agents.length === 0) {
    if (bound.length === 0 && assignments.length === 0) return created.map((line) => create(line, times));
    return repeated(times, [...set(assignments), ...created.map((line) => create(line))]);
  }

  let serial = 0;
  const withName = (part: Atom) => ({ ...part, name: named(encoding.name(`bond${++serial}`)) });
  const kept = left.bonds.filter((bond) => !breaks(rewrite, bond)).map((bond) => variables.bond(bond)[0]);
  const broken = left.bonds
    .filter((bond) => breaks(rewrite, bond))
    .flatMap(variables.bond)
    .map(withName);
  const loose = looseSites(rewrite).flatMap(({ agent, type }) =>
    encoding.endsAt(type).flatMap(({ far }) => encoding.bondAtoms(type, far, variables.agent(agent)).map(withName)),
  );
  const body = [
    ...set([...variables.assignments(rewrite), ...assignments]),
    ...broken.map(({ name }) => remove(ref(name.text))),
    ...loose.map((part) => loop(pattern([part]), [remove(ref(part.name.text))])),
    ...deleted.map((agent) => remove(variables.agent(agent), true)),
    ...created.map((line) => create(line)),
  ];
  const conditions = variables.conditions(left.tests);
  const matched = pattern([...variables.matched(left), ...kept, ...broken], conditions);
  // Deleting a lone agent, whatever it is bound to, neither makes nor spoils another embedding.
  const independent = matched.atoms.length === 1 && deleted.length === 1 && !matched.where && created.length === 0;
  return independent ? [loop(matched, body, times)] : repeated(times, [loop(matched, body, int(1))]);
}
