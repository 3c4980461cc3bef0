// The representable y(c) has one part for each path out of c, up to the equations. It is found by coset
// enumeration (Todd and Coxeter): make what each path needs, and join what the equations make equal.

import { AlgebraError } from "../errors.ts";
import type { Homomorphism } from "../morphisms/homomorphism.ts";
import { Partition } from "../morphisms/partition.ts";
import { search } from "../morphisms/search.ts";
import { objectNamed, type Part, range, tabulate } from "./cset.ts";
import type { Type } from "./schema.ts";
import { variableSupply } from "./terms.ts";
import type { CSet, ObjectName, Spec, TypedSchema } from "./types.ts";

/** Whether a presented category is finite cannot be decided, so the enumeration stops here. */
const PATHS = 20_000;

/** The free instance on one part of an object, which is that object's row 0. Its attributes are variables. */
export function representable<S extends Spec>(schema: TypedSchema<S>, name: ObjectName<S>): CSet<S> {
  const paths: { type: Type; next: number[] }[] = [
    { type: { kind: "part", object: objectNamed(schema, name) }, next: [] },
  ];
  const equal = new Partition();
  const objectOf = (path: number) => (paths[path].type.kind === "part" ? paths[path].type.object : -1);

  function step(from: number, field: number): number {
    const path = equal.find(from);
    const { name: object, fields } = schema.objects[objectOf(path)];
    if (paths.length > PATHS) {
      throw new AlgebraError(
        `the representable of ${name} is infinite, or needs more than ${PATHS} paths: ` +
          `no equation brings those through ${object}.${fields[field].name} to an end`,
      );
    }
    paths[path].next[field] ??= paths.push({ type: fields[field].type, next: [] }) - 1;
    return equal.find(paths[path].next[field]);
  }

  function identify(a: number, b: number): void {
    const pending = [[a, b]];
    for (const pair of pending) {
      const [kept, lost] = pair.map((path) => equal.find(path)).sort((x, y) => x - y);
      if (kept === lost) continue;
      equal.join(kept, lost);
      paths[lost].next.forEach((path, field) => {
        paths[kept].next[field] ??= path;
        pending.push([paths[kept].next[field], path]);
      });
    }
  }

  for (const path of paths.keys()) {
    const object = objectOf(path);
    if (object < 0 || equal.find(path) !== path) continue;
    for (const { left, right } of schema.equations.filter((equation) => equation.object === object)) {
      identify(left.reduce(step, path), right.reduce(step, path));
    }
    for (const field of schema.objects[object].fields.keys()) step(path, field);
  }

  const live = range(paths.length).filter((path) => equal.find(path) === path);
  const rows = schema.objects.map((_, object) => live.filter((path) => objectOf(path) === object));
  const fresh = variableSupply();
  return tabulate(schema, rows, (path, _, field, type) =>
    type.kind === "part" ? rows[type.object].indexOf(step(path, field)) : fresh(step(path, field)),
  );
}

/** The Yoneda lemma: the one map from the representable y of a part's object that picks out the part. */
export function yoneda<S extends Spec>(y: CSet<S>, X: CSet<S>, { object, row }: Part): Homomorphism<S> {
  const [map] = search(y, X, { initial: [[{ object, row: 0 }, row]] });
  if (!map) throw new AlgebraError("the instance breaks an equation of its schema");
  return map;
}
