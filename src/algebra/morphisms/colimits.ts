// Colimits are taken object by object, as in sets. Attributes that meet are unified.
import { attributeCells, cell, empty, range, showPart, substitute, tabulate, variables } from "../csets/cset.ts";
import { type Bindings, isVariable, sameTerm, showTerm, type Term, variable } from "../csets/terms.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { AlgebraError } from "../errors.ts";
import { arrow, compose, type Homomorphism, requireEqual, requireSameSchema, sameMap } from "./homomorphism.ts";
import { Partition } from "./partition.ts";

/** A limit or colimit of two instances. */
export interface Universal<S extends Spec = Spec> {
  readonly apex: CSet<S>;
  /** The injections of a colimit, or the projections of a limit. */
  readonly legs: readonly [Homomorphism<S>, Homomorphism<S>];
  /** The one map through which another commuting pair of legs factors. */
  universal(h: Homomorphism<S>, k: Homomorphism<S>): Homomorphism<S>;
}

/** The pushout of X ← A → Y where attributes that meet are already equal. X's rows come first, in order. */
export function glue<S extends Spec>(f: Homomorphism<S>, g: Homomorphism<S>): [Homomorphism<S>, Homomorphism<S>] {
  const [X, Y] = [f.codom, g.codom];
  const quotients = X.tables.map(({ size }, object) => {
    const classes = new Partition();
    for (const [a, x] of f.components[object].entries()) classes.join(x, size + g.components[object][a]);
    const sum = range(size + Y.tables[object].size);
    const roots = sum.filter((member) => classes.find(member) === member);
    const rowOf = new Map(roots.map((root, row) => [root, row]));
    const rows = sum.map((member) => rowOf.get(classes.find(member)) as number);
    return { roots, size, sides: [rows.slice(0, size), rows.slice(size)] };
  });
  const members = quotients.map(({ roots, size }) =>
    roots.map((root) => (root < size ? { side: 0, row: root } : { side: 1, row: root - size })),
  );
  const apex = tabulate(X.schema, members, ({ side, row }, object, field, type) => {
    const term = cell(side === 0 ? X : Y, object, field, row);
    return type.kind === "part" ? quotients[type.object].sides[side][term as number] : term;
  });
  const images = (side: number) => quotients.map(({ sides }) => sides[side]);
  return [arrow(X, apex, images(0)), arrow(Y, apex, images(1))];
}

/** Y with its variables renamed, where needed, so that it shares none with X. */
function renamedApart<S extends Spec>(Y: CSet<S>, X: CSet<S>): CSet<S> {
  const taken = new Set([...variables(X), ...variables(Y)]);
  const renaming = variables(X).map((name): [string, Term] => {
    let fresh = name;
    while (taken.has(fresh)) fresh += "'";
    taken.add(fresh);
    return [name, variable(fresh)];
  });
  return substitute(Y, new Map(renaming));
}

/** The most general substitution under which f and g send each attribute of their domain to one term. */
function unifier(f: Homomorphism, g: Homomorphism): Bindings {
  const solved = new Map<string, Term>();
  const resolve = (term: Term): Term => {
    const next = isVariable(term) ? solved.get(term.variable) : undefined;
    return next === undefined ? term : resolve(next);
  };
  for (const { object, field, row } of attributeCells(f.dom)) {
    const [x, y] = [f, g].map(({ codom, components }) => resolve(cell(codom, object, field, components[object][row])));
    if (sameTerm(x, y)) continue;
    if (isVariable(y)) solved.set(y.variable, x);
    else if (isVariable(x)) solved.set(x.variable, y);
    else {
      const { schema } = f.dom;
      const place = `${schema.objects[object].fields[field].name} of ${showPart(schema, { object, row })}`;
      throw new AlgebraError(`no pushout: ${place} would be both ${showTerm(x)} and ${showTerm(y)}`);
    }
  }
  return new Map([...solved].map(([name, term]) => [name, resolve(term)]));
}

/** The pushout of f: A → X and g: A → Y. It does not exist if it would make two values equal. */
export function pushout<S extends Spec>(f: Homomorphism<S>, g: Homomorphism<S>): Universal<S> {
  requireEqual(f.dom, g.dom, "the two maps of a pushout must have the same domain");
  const apart = { ...g, codom: renamedApart(g.codom, f.codom) };
  const solution = unifier(f, apart);
  const solve = (leg: Homomorphism<S>) => ({ ...leg, codom: substitute(leg.codom, solution) });
  const [left, right] = glue(solve(f), solve(apart));
  const apex = left.codom;
  return {
    apex,
    legs: [arrow(f.codom, apex, left.components), arrow(g.codom, apex, right.components)],
    universal(h, k) {
      if (!sameMap(compose(f, h), compose(g, k))) throw new AlgebraError("the two maps do not form a cocone");
      const components = apex.tables.map(({ size }, object) => {
        const images = new Array<number>(size);
        for (const [x, row] of left.components[object].entries()) images[row] = h.components[object][x];
        for (const [y, row] of right.components[object].entries()) images[row] = k.components[object][y];
        return images;
      });
      return arrow(apex, h.codom, components);
    },
  };
}

export function coproduct<S extends Spec>(X: CSet<S>, Y: CSet<S>): Universal<S> {
  requireSameSchema(X, Y);
  const nothing = empty(X.schema);
  const none = X.tables.map(() => []);
  return pushout(arrow(nothing, X, none), arrow(nothing, Y, none));
}
