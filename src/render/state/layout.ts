// How a state can be laid out, and where that puts its parts.
import { links, type Value } from "../../algebra/csets/schema.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model, Statement } from "../../model/model.ts";
import { grouped } from "../text.ts";
import { type SpaceLayout, spaceLayout } from "./points.ts";
import type { DrawnTables } from "./tables.ts";

export interface LatticeLayout {
  readonly kind: "lattice";
  readonly object: number;
  /** The fields `x` and `y`, or else the size of the `grid` that made the cells row by row. */
  readonly place: { readonly x: number; readonly y: number } | { readonly width: number; readonly height: number };
}

export interface NetworkLayout {
  readonly kind: "network";
  readonly object: number;
  readonly edges: readonly { readonly object: number; readonly src: number; readonly tgt: number }[];
}

export type StateLayout = SpaceLayout | LatticeLayout | NetworkLayout | { readonly kind: "table" };

export interface LatticeGeometry {
  readonly kind: "lattice";
  readonly width: number;
  readonly height: number;
  /** The row of the part in each cell, line by line from the least y; -1 for none. */
  readonly cells: Int32Array;
}

function grids(body: readonly Statement[]): LatticeLayout[] {
  return body.flatMap((statement): LatticeLayout[] => {
    if (statement.kind !== "build" || statement.builder.name !== "grid") return [];
    const { graph, args } = statement.builder;
    const [width, height] = args;
    if (width.kind !== "constant" || height.kind !== "constant") return [];
    return [
      { kind: "lattice", object: graph.vertex, place: { width: Number(width.value), height: Number(height.value) } },
    ];
  });
}

/** The layouts that suit a state, best first. The last is the table, which suits any. */
export function layouts(model: Model, tables: DrawnTables): StateLayout[] {
  const { schema, blocks } = model;
  const space = spaceLayout(model);
  const placed = schema.objects.flatMap(({ fields }, object): LatticeLayout[] => {
    const [x, y] = ["x", "y"].map((axis) => fields.findIndex(({ name, type }) => name === axis && type.kind === "int"));
    return x < 0 || y < 0 ? [] : [{ kind: "lattice", object, place: { x, y } }];
  });
  const built = blocks
    .flatMap(({ body }) => grids(body))
    .filter(({ object, place }) => "width" in place && tables[object].size === place.width * place.height);
  const all = links(schema);
  const networks = [...new Set(all.map(({ target }) => target))].flatMap((vertex): NetworkLayout[] => {
    const into = all.filter(({ target }) => target === vertex);
    const edges = [...new Set(into.map(({ object }) => object))].flatMap((object) => {
      const [src, tgt] = into.filter((link) => link.object === object);
      return tgt && object !== vertex ? { object, src: src.field, tgt: tgt.field } : [];
    });
    return edges.length ? [{ kind: "network", object: vertex, edges }] : [];
  });
  return [
    ...(space ? [space] : []),
    ...[...placed, ...built, ...networks].filter(({ object }) => tables[object].size > 0),
    { kind: "table" },
  ];
}

function extent(column: ArrayLike<Value>, size: number): [least: number, length: number] {
  let [least, greatest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let row = 0; row < size; row++) {
    least = Math.min(least, Number(column[row]));
    greatest = Math.max(greatest, Number(column[row]));
  }
  return [least, greatest - least + 1];
}

function emptyLattice(width: number, height: number): LatticeGeometry {
  if (width * height > LIMITS.drawnCells) {
    throw new InputError({
      message: `a lattice of ${grouped(width)} × ${grouped(height)} is too large to draw: the limit is ${grouped(LIMITS.drawnCells)} cells`,
      mend: "draw a smaller one, or use the table layout",
    });
  }
  return { kind: "lattice", width, height, cells: new Int32Array(width * height).fill(-1) };
}

export function lattice({ object, place }: LatticeLayout, tables: DrawnTables): LatticeGeometry {
  if ("width" in place) {
    const made = emptyLattice(place.width, place.height);
    return { ...made, cells: made.cells.map((_, row) => row) };
  }
  const { size, columns } = tables[object];
  const [xs, ys] = [columns[place.x], columns[place.y]];
  const [[left, width], [top, height]] = [extent(xs, size), extent(ys, size)];
  const made = emptyLattice(width, height);
  for (let row = 0; row < size; row++) made.cells[(Number(ys[row]) - top) * width + (Number(xs[row]) - left)] = row;
  return made;
}
