// What gives the colour, and the colour class of each part.
import { links, type Schema, type Value } from "../../algebra/csets/schema.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Model } from "../../model/model.ts";
import { blend, colours, FAINT, PALE_RAMP, PALETTE, RAMP } from "../palette.ts";
import type { StateLayout } from "./layout.ts";
import type { DrawnTables } from "./tables.ts";

export interface ColourSource {
  /** `Object.field`, or `Object` for how many of them sit on each cell or node. */
  readonly name: string;
  readonly object: number;
  readonly field?: number;
  /** The link by which parts of `object` sit on the cells or nodes, unless they are those. */
  readonly link?: number;
  /** In a space, all the objects, whose rows are numbered on from one to the next. */
  readonly among?: readonly number[];
  /** Whether the picture shows it already, as it does a heading. */
  readonly isShown?: boolean;
}

export type Legend =
  /** `labels[k]` names class k + 1. */
  | { readonly kind: "classes"; readonly labels: readonly string[] }
  /** The classes from 1 run evenly from `least` to `greatest`. */
  | { readonly kind: "ramp" };

export interface Layer {
  readonly colouring: ColourSource;
  /** For each row of the cells or nodes: 0 for nothing to draw, or else 1 + an index into `colours`. */
  readonly classes: Uint8Array;
  readonly colours: readonly string[];
  readonly legend: Legend;
  /** The range of the numbers seen so far. */
  readonly least: number;
  readonly greatest: number;
}

/** What decides the colour of a value in a layer: the range of its numbers, or the names of its classes. */
export type ColourScale = Pick<Layer, "legend" | "least" | "greatest"> & { readonly name: string };

/** One scale for each name among the layers, wide enough for all those of that name. */
export function sharedScales(layers: readonly Layer[]): ColourScale[] {
  return [...groupBy(layers, ({ colouring }) => colouring.name)].map(([name, alike]) => {
    const labels = alike.flatMap(({ legend }) => (legend.kind === "classes" ? legend.labels : []));
    return {
      name,
      legend: { kind: "classes", labels: [...new Set(labels)] },
      least: Math.min(...alike.map(({ least }) => least)),
      greatest: Math.max(...alike.map(({ greatest }) => greatest)),
    };
  });
}

/** Where a layer stands among the others. */
export interface LayerPosition {
  /** How many of the palette's colours the layers below have taken. */
  readonly taken: number;
  /** Whether it is the ground, with marks over it. */
  readonly pale: boolean;
}

const RAMP_STEPS = 64;
const MOST_CLASSES = 24;
const [STRONG, PALE] = [RAMP, PALE_RAMP].map((stops) =>
  Array.from({ length: RAMP_STEPS }, (_, k) => blend(stops, k / (RAMP_STEPS - 1))),
);

export function colourings(schema: Schema, layout: StateLayout): ColourSource[] {
  const attributes = (object: number, link?: number): ColourSource[] => {
    const { name, fields } = schema.objects[object];
    return fields.flatMap((one, field) =>
      one.type.kind === "part" ? [] : { name: `${name}.${one.name}`, object, field, link },
    );
  };
  if (layout.kind === "table") return schema.objects.flatMap((_, object) => attributes(object));
  if (layout.kind === "space") {
    const among = layout.objects.map(({ object }) => object);
    return layout.objects.flatMap(({ object, at, heading, radius, velocity }) => [
      ...attributes(object)
        .filter(({ field = -1 }) => !at.includes(field))
        .map((source) => ({ ...source, among, isShown: [heading, radius, ...velocity].includes(source.field) })),
      { name: schema.objects[object].name, object, among },
    ]);
  }
  const axes = layout.kind === "lattice" && "x" in layout.place ? [layout.place.x, layout.place.y] : [];
  const into = links(schema).filter(({ object, target }) => target === layout.object && object !== target);
  const sitters = into.filter((link) => !into.some((other) => other !== link && other.object === link.object));
  return [
    ...attributes(layout.object).filter(({ field = -1 }) => !axes.includes(field)),
    ...sitters.flatMap(({ object, field: link }) => [
      ...attributes(object, link),
      { name: schema.objects[object].name, object, link },
    ]),
  ];
}

/** For each object, its first enum or bool, or else its first number, or else its presence. One that a rule sets comes first. */
export function defaultColourings({ schema, rules }: Model, choices: readonly ColourSource[]): ColourSource[] {
  const rank = ({ object, field, among = [], isShown }: ColourSource) => {
    if (field === undefined) return 3;
    const { name, type } = schema.objects[object].fields[field];
    if (type.kind === "string" || name === "id" || isShown) return 0;
    // Two objects that are shaded by numbers could not be told apart in a space.
    return type.kind === "enum" || type.kind === "bool" ? 1 : among.length > 1 ? 4 : 2;
  };
  const targets = rules.flatMap(({ assignments }) => assignments.map(({ target }) => target));
  const isSet = ({ object, field }: ColourSource) =>
    Number(targets.some((target) => target.kind === "field" && target.object === object && target.field === field));
  return [...new Set(choices.map(({ object }) => object))].flatMap((object) =>
    choices
      .filter((choice) => choice.object === object && rank(choice) > 0)
      .sort((a, b) => rank(a) - rank(b) || isSet(b) - isSet(a))
      .slice(0, 1),
  );
}

function hues(count: number, { taken }: LayerPosition): string[] {
  if (count > PALETTE.length) return colours(count);
  return Array.from({ length: count }, (_, k) => PALETTE[(taken + k) % PALETTE.length]);
}

/** The values to colour by, and the cell or node of each. Without `sites`, value k belongs to row k. */
function source(schema: Schema, { object, field, link, among }: ColourSource, tables: DrawnTables) {
  const { size, columns } = tables[object];
  const { fields } = schema.objects[object];
  const type = link === undefined ? undefined : fields[link].type;
  const sizeOf = (objects: readonly number[]) => objects.reduce((sum, each) => sum + tables[each].size, 0);
  const rows = sizeOf(among ?? [type?.kind === "part" ? type.object : object]);
  const first = among ? sizeOf(among.slice(0, among.indexOf(object))) : 0;
  const sites = among
    ? Int32Array.from({ length: size }, (_, row) => first + row)
    : (columns[link ?? -1] as ArrayLike<number> | undefined);
  if (field !== undefined) return { rows, size, sites, values: columns[field], type: fields[field].type };
  const counts = new Float32Array(rows);
  for (let row = 0; sites && row < size; row++) counts[sites[row]]++;
  for (let row = 0; row < rows; row++) counts[row] ||= Number.NaN;
  return { rows, size: rows, values: counts };
}

/** Given the layer of the frame before, this reuses its array and only ever widens its legend. */
export function layer(
  schema: Schema,
  colouring: ColourSource,
  tables: DrawnTables,
  position: LayerPosition,
  before?: Layer,
): Layer {
  const { rows, size, sites, values, type } = source(schema, colouring, tables);
  const classes = before?.classes.length === rows ? before.classes.fill(0) : new Uint8Array(rows);
  let { least, greatest } = before ?? { least: Number.POSITIVE_INFINITY, greatest: Number.NEGATIVE_INFINITY };
  const classify = (classOf: (value: Value) => number) => {
    for (let row = 0; row < size; row++) classes[sites ? sites[row] : row] = classOf(values[row]);
  };
  const labelled = (labels: readonly string[], colours = hues(labels.length, position)): Layer => {
    return { colouring, classes, colours, legend: { kind: "classes", labels }, least, greatest };
  };

  if (type?.kind === "bool") {
    classify((value) => (value ? 2 : 1));
    return labelled(["false", "true"], sites ? hues(2, position) : [FAINT, ...hues(1, position)]);
  }
  if (type?.kind === "enum" || type?.kind === "string") {
    const seen = before?.legend.kind === "classes" ? before.legend.labels : [];
    const names = type.kind === "enum" ? type.values : seen;
    const room = type.kind === "enum" ? MOST_CLASSES : PALETTE.length - 1;
    const known = new Map(names.slice(0, room).map((name, k) => [name, k + 1]));
    let others = names.length > room;
    classify((value) => {
      const name = typeof value === "number" && type.kind === "enum" ? names[value] : String(value);
      if (known.size < room && !known.has(name)) known.set(name, known.size + 1);
      others ||= !known.has(name);
      return known.get(name) ?? room + 1;
    });
    return others
      ? labelled([...known.keys(), "other"], [...hues(room, position), FAINT])
      : labelled([...known.keys()]);
  }

  for (let row = 0; row < size; row++) {
    const value = Number(values[row]);
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  const range = greatest - least;
  // A ground of amounts, or a count of more than one, reads better as a ramp.
  const few = type ? type.kind === "int" && !position.pale && range < PALETTE.length - 2 : greatest <= 1;
  if (few || range < 0) {
    classify((value) => Number(value) - least + 1);
    const labels = Array.from({ length: Math.max(0, range + 1) }, (_, k) => String(least + k));
    return labelled(type ? labels : ["present"]);
  }
  const scale = (RAMP_STEPS - 1) / (range || 1);
  // NaN stays NaN, which the array stores as 0.
  classify((value) => 1.5 + (Math.min(Math.max(Number(value), least), greatest) - least) * scale);
  return { colouring, classes, colours: position.pale ? PALE : STRONG, legend: { kind: "ramp" }, least, greatest };
}
