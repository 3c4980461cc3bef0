// What a rule's clones copy along with their originals.
import { representable } from "../../algebra/csets/representable.ts";
import { links, type Schema } from "../../algebra/csets/schema.ts";
import { copiedBy, linksAmongClones, objectOfAtom, objectsPointingAt, withLinks } from "../../model/cloning.ts";
import type { Atom, Clone, Expr, Rule } from "../../model/model.ts";
import type { CopyShape, ObjectPaths } from "../../runtime/copier.ts";
import { flatten } from "./matching/roots.ts";
import type { Planner } from "./planner.ts";
import { type FieldRef, refOf } from "./storage/storage.ts";

export interface CopyPlan {
  readonly shape: CopyShape;
  /** For each clone: the links of its own that may lead to copies, and the parts that it leaves out. */
  readonly clones: readonly {
    readonly follows: readonly number[];
    readonly except: readonly { readonly atom: Atom; readonly conditions: readonly Expr[] }[];
  }[];
  /** The links that are walked backwards to find the parts to copy. */
  readonly sources: readonly FieldRef[];
}

/** The paths out of an object in the order of a breadth-first search, and the path that each link extends each to. */
function pathsFrom(schema: Schema, object: number) {
  const { tables } = representable(schema, schema.objects[object].name);
  const paths = [{ object, row: 0, from: 0, field: 0 }];
  const extended: number[][] = [];
  for (const [from, path] of paths.entries()) {
    extended.push([]);
    for (const { field, target } of links(schema).filter((link) => link.object === path.object)) {
      const row = tables[path.object].columns[field][path.row] as number;
      const known = paths.findIndex((other) => other.object === target && other.row === row);
      extended[from][field] = known >= 0 ? known : paths.push({ object: target, row, from, field }) - 1;
    }
  }
  return { paths, extended };
}

function pathsOf(schema: Schema, cloned: readonly number[], copied: readonly number[]): (ObjectPaths | undefined)[] {
  // An object that is left out still counts, since equations may tie its paths to others; but not if it has endless ones.
  const endless = [...schema.objects.keys()].filter(
    (object) => !copied.includes(object) && objectsPointingAt(schema, [object]).has(object),
  );
  const leading = objectsPointingAt(schema, cloned, endless);
  const counts = (object: number) => leading.has(object) || cloned.includes(object);
  const within = withLinks(schema, (source, target) => leading.has(source) && counts(target));
  const found = schema.objects.map((_, object) => (counts(object) ? pathsFrom(within, object) : undefined));
  return found.map((own, object) => {
    if (!own) return undefined;
    const outgoing = links(schema).filter((link) => link.object === object);
    const after = (first: number | undefined, target: number) => {
      if (first === undefined) return [];
      const paths: number[] = [];
      for (const path of found[target]?.paths ?? [])
        paths.push(paths.length === 0 ? first : own.extended[paths[path.from]][path.field]);
      return paths;
    };
    return {
      paths: own.paths.map((path, index) => ({ ...path, onward: after(index, path.object) })),
      links: outgoing.map(({ field, target }) => ({ field, target, paths: after(own.extended[0][field], target) })),
    };
  });
}

/** Nothing if there is nothing to copy. */
export function planCopies(planner: Planner, rule: Rule): CopyPlan | undefined {
  const { layout } = planner;
  const { schema } = layout.model;
  const { clones = [], creations } = rule;
  const copied = copiedBy(schema, rule);
  if (copied.length === 0) return undefined;
  const cloned = clones.map(({ of }) => objectOfAtom(rule, of));
  const objects = pathsOf(schema, cloned, copied);
  const sources = links(schema)
    .filter(({ object, target }) => copied.includes(object) && [...copied, ...cloned].includes(target))
    .map(refOf);
  for (const link of sources) layout.follow(layout.reverse(link));
  const planClone = ({ given, except }: Clone, i: number) => ({
    follows: (objects[cloned[i]]?.links ?? []).flatMap(({ field, paths }) =>
      paths.length > 0 && !given.includes(field) ? [field] : [],
    ),
    except: except
      .map((pattern) => flatten(layout, pattern))
      .map(({ atoms, conditions }) => ({
        atom: atoms[0],
        conditions: conditions.map((c) => planner.lower(c, "firing")),
      })),
  });
  const places = clones.map(({ as }, i) => ({
    object: cloned[i],
    creation: creations.findIndex(({ atom }) => atom.id === as),
  }));
  return {
    shape: { objects, clones: places, stated: linksAmongClones(schema, rule), written: creations.length, copied },
    clones: clones.map(planClone),
    sources,
  };
}
