// Turns free choices into an instance that honours `unique` and the equations. Any choices will do, so fast-check
// can shrink them one by one, with no filter and no chain.
import { range, tabulate } from "../../algebra/csets/cset.ts";
import { links, type Schema } from "../../algebra/csets/schema.ts";
import { sameTerm, type Term } from "../../algebra/csets/terms.ts";
import type { CSet, Spec, TypedSchema } from "../../algebra/csets/types.ts";

/** A part to make, if the constraints allow. */
export interface RequestedPart {
  /** For an attribute its value, and for a link which of its possible targets to try first. */
  readonly cells: readonly Term[];
  /** Whether the links are rows, to be taken as they are. Such parts come first, and are a valid instance. */
  readonly fixed?: boolean;
  /** Which part of some other instance this one lies over. */
  readonly over?: number;
  /** For each link, what its target must lie over. */
  readonly targetsOver?: readonly Term[];
}

/** By object, row and field. */
type OpenCells = (Term | undefined)[][][];

/** The value at the end of a path, and the cell that holds it, as far as the links are known. */
function trace(
  schema: Schema,
  cells: OpenCells,
  object: number,
  row: number,
  path: readonly number[],
): { value?: Term; set?(value: Term): void } {
  if (path.length === 0) return { value: row };
  const [field, ...rest] = path;
  const value = cells[object][row][field];
  const { type } = schema.objects[object].fields[field];
  if (rest.length === 0 || type.kind !== "part")
    return { value, set: (forced) => cells[object][row].splice(field, 1, forced) };
  return value === undefined ? {} : trace(schema, cells, type.object, value as number, rest);
}

/** Fills in what the equations force, and says whether all is still well. */
function settle(schema: Schema, cells: OpenCells): boolean {
  for (let changed = true; changed; ) {
    changed = false;
    for (const { object, left, right } of schema.equations) {
      for (const row of cells[object].keys()) {
        const [a, b] = [left, right].map((path) => trace(schema, cells, object, row, path));
        const [known, other] = a.value === undefined ? [b.value, a] : [a.value, b];
        if (known === undefined) continue;
        if (other.value !== undefined && !sameTerm(known, other.value)) return false;
        if (other.value !== undefined || !other.set) continue;
        other.set(known);
        changed = true;
      }
    }
  }
  return links(schema).every(({ object, field, unique }) => {
    const taken = unique ? cells[object].map((row) => row[field]).filter((target) => target !== undefined) : [];
    return new Set(taken).size === taken.length;
  });
}

/** Each link takes the first target that can do, and a part that has none is dropped. */
export function fill<S extends Spec>(
  schema: TypedSchema<S>,
  requested: readonly (readonly RequestedPart[])[],
): { instance: CSet<S>; granted: readonly (readonly RequestedPart[])[] } {
  let cells: OpenCells = requested.map((rows) =>
    rows.map((request) => request.cells.map((term) => (request.fixed ? term : undefined))),
  );
  const grant = (object: number, row: number, field: number, value: Term) => {
    const tried = cells.map((rows) => rows.map((fields) => [...fields]));
    tried[object][row][field] = value;
    if (!settle(schema, tried)) return false;
    cells = tried;
    return true;
  };
  const options = (request: RequestedPart, field: number, target: number) => {
    const rows = range(requested[target].length).filter(
      (row) => requested[target][row].over === request.targetsOver?.[field],
    );
    return rows.map((_, step) => rows[((request.cells[field] as number) + step) % rows.length]);
  };

  // Links go first, since they decide which attributes the equations tie together. They go part by part, so that
  // the later parts are still free to be what the earlier ones need.
  const places = schema.objects
    .flatMap(({ fields }, object) =>
      requested[object].flatMap((request, row) =>
        fields.map(({ type }, field) => ({ object, row, field, type, request })),
      ),
    )
    .sort((a, b) => Number(b.type.kind === "part") - Number(a.type.kind === "part"));
  for (const { object, row, field, type, request } of places) {
    if (cells[object][row][field] !== undefined) continue;
    const values = type.kind === "part" ? options(request, field, type.object) : [request.cells[field]];
    if (values.some((value) => grant(object, row, field, value))) continue;
    return fill(schema, requested.with(object, requested[object].toSpliced(row, 1)));
  }
  return { instance: tabulate(schema, cells, (row, _, field) => row[field] as Term), granted: requested };
}
