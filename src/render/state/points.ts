// The parts that live in a space, as points. The second axis runs upwards, and a third is seen from above.
import type { Value } from "../../algebra/csets/schema.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import type { DrawnTables } from "./tables.ts";

/** An object in the space, with its fields that say where a part is, how large and which way it faces. */
interface Inhabitant {
  readonly object: number;
  readonly at: readonly number[];
  readonly radius?: number;
  /** An angle, or else a velocity along each axis. */
  readonly heading?: number;
  readonly velocity: readonly number[];
}

export interface SpaceLayout {
  readonly kind: "space";
  /** Infinity for an open axis. */
  readonly lengths: readonly number[];
  /** Their rows are numbered on from one object to the next. */
  readonly objects: readonly Inhabitant[];
}

type Range = readonly [least: number, greatest: number];

export interface SpaceGeometry {
  readonly kind: "space";
  /** The longer of the two is 1. */
  readonly width: number;
  readonly height: number;
  /** What is shown of each of the first two axes. */
  readonly ranges: readonly Range[];
  /** The row of each point drawn, its place and its radius, and the angle of its heading in the picture, or NaN. */
  readonly rows: Int32Array;
  readonly x: Float32Array;
  readonly y: Float32Array;
  readonly radii: Float32Array;
  readonly angles: Float32Array;
  readonly total: number;
}

export function spaceLayout({ space, schema }: Model): SpaceLayout | undefined {
  if (!space) return undefined;
  const objects = space.coordinates.flatMap((at, object): Inhabitant[] => {
    const real = (wanted: string) =>
      [...schema.objects[object].fields.entries()].find(
        ([, { name, type }]) => name === wanted && type.kind === "real",
      )?.[0];
    const velocity = space.axes.flatMap(({ name }) => real(`v${name}`) ?? []);
    const own = { object, radius: real("radius"), heading: real("heading") };
    return at ? [{ ...own, at, velocity: velocity.length === at.length ? velocity : [] }] : [];
  });
  const lengths = space.axes.map(({ length }) => (length?.kind === "constant" ? Number(length.value) : Infinity));
  return { kind: "space", lengths, objects };
}

/** An open axis shows all its points, to round numbers, and no less than it did `before`. */
function rangeOf(length: number, edges: readonly number[], before?: Range): Range {
  if (length < Infinity) return [0, length];
  const least = edges.reduce((a, b) => Math.min(a, b), Infinity);
  const greatest = edges.reduce((a, b) => Math.max(a, b), -Infinity);
  if (edges.length === 0 || (before && least > before[0] && greatest < before[1])) return before ?? [-1, 1];
  const unit = 10 ** Math.round(Math.log10((greatest - least || 1) / 10));
  const [from, to] = [unit * (Math.ceil(least / unit) - 1), unit * (Math.floor(greatest / unit) + 1)];
  return [Math.min(from, before?.[0] ?? from), Math.max(to, before?.[1] ?? to)];
}

export function points({ lengths, objects }: SpaceLayout, tables: DrawnTables, before?: SpaceGeometry): SpaceGeometry {
  const found: { row: number; at: number[]; radius: number; angle: number }[] = [];
  let total = 0;
  for (const { object, at, radius, heading, velocity } of objects) {
    const { size, columns } = tables[object];
    for (let row = 0; row < Math.min(size, LIMITS.drawnPoints / objects.length); row++) {
      const read = (field: number | undefined) => Number((columns[field ?? -1] as ArrayLike<Value> | undefined)?.[row]);
      const [vx, vy = 0] = velocity.map(read);
      const angle = heading !== undefined ? read(heading) : vx || vy ? Math.atan2(vy, vx) : Number.NaN;
      const point = { row: total + row, at: at.slice(0, 2).map(read), radius: Math.abs(read(radius)), angle };
      if (point.at.every(Number.isFinite)) found.push(point);
    }
    total += size;
  }
  const own = (radius: number) => (radius < Infinity ? radius : 0);
  // The large go under the small.
  found.sort((a, b) => own(b.radius) - own(a.radius));
  const ranges = lengths.slice(0, 2).map((length, axis) => {
    const edges =
      length < Infinity ? [] : found.flatMap(({ at, radius }) => [at[axis] - own(radius), at[axis] + own(radius)]);
    return rangeOf(length, edges, before?.ranges[axis]);
  });
  const [across, up = 0] = ranges.map(([least, greatest]) => greatest - least);
  const scale = 1 / Math.max(across, up);
  // A line, or a space that is nearly one, is drawn in the middle of a band.
  const [width, height] = [across, up].map((length) => Math.max(0.08, length * scale));
  const usual = Math.min(0.012, Math.max(0.0015, 0.2 * Math.sqrt((width * height) / (found.length + 1))));
  const middle = (axis: number) => (ranges[axis] ? (ranges[axis][0] + ranges[axis][1]) / 2 : 0);
  return {
    ...{ kind: "space", width, height, ranges, total },
    rows: Int32Array.from(found, ({ row }) => row),
    x: Float32Array.from(found, ({ at }) => width / 2 + (at[0] - middle(0)) * scale),
    y: Float32Array.from(found, ({ at }) => height / 2 - ((at[1] ?? 0) - middle(1)) * scale),
    radii: Float32Array.from(found, ({ radius }) => own(radius) * scale || usual),
    angles: Float32Array.from(found, ({ angle }) => -angle),
  };
}

/** The corners of the arrowhead that a point with a heading is drawn as. */
export function arrowhead(
  { x, y, radii, angles }: SpaceGeometry,
  point: number,
  scale: number,
): [number, number][] | undefined {
  if (!Number.isFinite(angles[point])) return undefined;
  const corner = (turn: number, reach: number): [number, number] => [
    (x[point] + reach * radii[point] * Math.cos(angles[point] + turn)) * scale,
    (y[point] + reach * radii[point] * Math.sin(angles[point] + turn)) * scale,
  ];
  return [corner(0, 1.7), corner(2.45, 1.3), corner(Math.PI, 0.45), corner(-2.45, 1.3)];
}
