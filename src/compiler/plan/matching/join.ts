// Chooses a join greedily: each step takes the first strategy that reaches one more root.
import { effects, isSpeculable, isTotal } from "../../../model/effects.ts";
import { atomRef, freeVariables, objectOf } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { EvaluationMode, Planner } from "../planner.ts";
import { fieldAt, refOf } from "../storage/storage.ts";
import { baseOf, best, isGlobal, mayOverflow, partition, readsAny, readsOnly, relax, sides } from "../terms.ts";
import type { Join, JoinStep } from "./join-plan.ts";
import { planNear } from "./proximity.ts";
import { isKeyType } from "./roots.ts";

/** What is left of a join. */
interface JoinProblem {
  readonly planner: Planner;
  readonly mode: EvaluationMode;
  /** The roots that are yet to be reached. */
  readonly open: readonly Atom[];
  /** The conditions that are yet to be tested. All are total. */
  readonly pending: readonly Expr[];
  /** Whether the join is run often enough to pay for a view. */
  readonly materialize: boolean;
}

/** The steps that reach one open root, and the pending conditions that they make true; or nothing if it does not apply. */
type JoinStrategy = (
  problem: JoinProblem,
) => { steps: Omit<JoinStep, "conditions">[]; used: readonly Expr[] } | undefined;

/** The conditions that equate a field on a path from an open root with a value that is known. */
function equalities({ open, pending }: JoinProblem) {
  const ids = new Set(open.map(({ id }) => id));
  return pending.flatMap((condition) =>
    sides(condition).flatMap(([path, value]) => {
      const atom = open.find(({ id }) => id === baseOf(path));
      return atom && path.kind === "field" && !readsAny(value, ids) ? [{ condition, atom, path, value }] : [];
    }),
  );
}

/** `x.link == known`: back along the link, and along each link before it in the path. */
const byInverse: JoinStrategy = (problem) => {
  const { layout } = problem.planner;
  const anchors = equalities(problem).filter(
    ({ path, value }) => path.type.kind === "part" && value.kind !== "constant",
  );
  if (anchors.length === 0) return undefined;
  const anchor = best(anchors, ({ path }) => (path.of.kind === "variable" ? 1 : 0));
  const steps: Omit<JoinStep, "conditions">[] = [];
  let from = anchor.value;
  for (let path: Expr = anchor.path; path.kind === "field"; path = path.of) {
    const atom = path.of.kind === "variable" ? anchor.atom : layout.atom(objectOf(path.of));
    steps.push({ atom, access: { kind: "hop", from, via: layout.follow(layout.reverse(refOf(path))) } });
    from = atomRef(atom);
  }
  return { steps, used: [anchor.condition] };
};

/** `x.attribute == known`: a hash index on all such attributes of one root. */
const byKey: JoinStrategy = (problem) => {
  const { layout } = problem.planner;
  const keyed = equalities(problem).filter(
    ({ path, value }) =>
      path.of.kind === "variable" &&
      fieldAt(layout, refOf(path)).kind === "stored" &&
      isKeyType(path) &&
      isKeyType(value) &&
      !isGlobal(value),
  );
  if (keyed.length === 0) return undefined;
  const [{ atom }] = keyed;
  const own = keyed.filter((equality) => equality.atom === atom);
  const key = layout.key(
    atom.object,
    own.map(({ path }) => path.field),
    problem.mode === "observed" ? "observed" : "",
  );
  layout.reverse(key);
  const access = { kind: "lookup", key, values: own.map(({ value }) => value) } as const;
  return { steps: [{ atom, access }], used: own.map(({ condition }) => condition) };
};

/** `distance(x, known) < r`: a grid. It finds a few more than match, so the condition is still tested. */
const byDistance: JoinStrategy = ({ planner, open, pending, mode }) => {
  const ids = new Set(open.map(({ id }) => id));
  for (const atom of open) {
    for (const condition of pending) {
      const access = planNear(planner, condition, atom, ids, mode);
      if (access) return { steps: [{ atom, access }], used: [] };
    }
  }
  return undefined;
};

/** `connected(x, known)`, where it has not become an equality of labels. */
const byComponent: JoinStrategy = ({ open, pending }) => {
  const ids = new Set(open.map(({ id }) => id));
  for (const condition of pending) {
    if (condition.kind !== "connected") continue;
    const ends = [condition.of, condition.to];
    const atom = open.find(({ id }) => ends.some((end) => end.kind === "variable" && end.id === id));
    const from = ends.find((end) => !readsAny(end, ids));
    if (atom && from)
      return { steps: [{ atom, access: { kind: "component", from, through: condition.through } }], used: [] };
  }
  return undefined;
};

/** The root with the most conditions of its own, from a view of the parts that meet them or from all its table. */
const byEnumeration: JoinStrategy = ({ planner, open, pending, materialize }) => {
  const ownOf = (atom: Atom) => pending.filter((c) => freeVariables(c).has(atom.id) && readsOnly(c, atom));
  const atom = best(open, (root) => ownOf(root).length);
  if (!materialize) return { steps: [{ atom, access: { kind: "scan" } }], used: [] };
  const view = planner.view(atom, ownOf(atom)).id;
  planner.drawn.add(view);
  return { steps: [{ atom, access: { kind: "view", view } }], used: ownOf(atom) };
};

/** Most selective first. The last always applies. */
const JOIN_STRATEGIES = [byInverse, byDistance, byComponent, byKey, byEnumeration];

/** The conditions must be lowered. */
export function planJoin(
  planner: Planner,
  roots: readonly Atom[],
  conditions: readonly Expr[],
  mode: EvaluationMode,
  materialize = false,
): Join {
  const unknown = new Set(roots.map(({ id }) => id));
  const relaxed = new Map(conditions.filter(isSpeculable).map((condition) => [relax(condition), condition]));
  let pending = [...relaxed.keys()];
  const ready = () => {
    const [taken, left] = partition(pending, (condition) => !readsAny(condition, unknown));
    pending = left;
    // Once every root is known, testing a relaxed condition would only repeat the test of the original.
    return unknown.size > 0 ? taken : taken.filter((condition) => !mayOverflow(relaxed.get(condition) as Expr));
  };
  const before = ready();
  const steps: JoinStep[] = [];
  while (unknown.size > 0) {
    const problem = { planner, mode, open: roots.filter(({ id }) => unknown.has(id)), pending, materialize };
    const choice = JOIN_STRATEGIES.reduce<ReturnType<JoinStrategy>>((found, next) => found ?? next(problem), undefined);
    pending = pending.filter((condition) => !choice?.used.includes(condition));
    for (const step of choice?.steps ?? []) {
      unknown.delete(step.atom.id);
      // Most parts that a grid finds are too far, which is quicker to see than anything that takes a search.
      const [dear, cheap] = partition(ready(), (each) => step.access.kind === "near" && effects(each).searches);
      steps.push({ ...step, conditions: [...cheap, ...dear] });
    }
  }
  const rule = mode === "observed" ? undefined : planner.subject.rule;
  return { before, steps, after: conditions.filter((condition) => !isTotal(condition)), rule };
}
