// All that a painter needs to draw a state. The geometry is worked out once, and `recoloured` follows a run.
import type { Schema } from "../../algebra/csets/schema.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { channels, EMPTY, FAINT } from "../palette.ts";
import { type ColourScale, type ColourSource, colourings, defaultColourings, type Layer, layer } from "./colouring.ts";
import { type LatticeGeometry, lattice, layouts, type StateLayout } from "./layout.ts";
import { type NetworkGeometry, network } from "./network.ts";
import { points, type SpaceGeometry } from "./points.ts";
import type { DrawnTables } from "./tables.ts";
import { type Tally, tally } from "./tally.ts";

export interface Scene {
  readonly schema: Schema;
  readonly layout: StateLayout;
  readonly geometry: SpaceGeometry | LatticeGeometry | NetworkGeometry | Tally;
  /** All that could give the colour in this layout. */
  readonly choices: readonly ColourSource[];
  /** The first fills each cell or node, and each later one is a smaller mark over it. In a space or a table, each colours its object. */
  readonly layers: readonly Layer[];
}

export interface SceneOptions {
  /** Default: the first that fits. */
  readonly layout?: StateLayout["kind"];
  /** Names of `choices`, or of their fields alone. Default: one for the cells or nodes, and one for each object on them. */
  readonly colour?: readonly string[];
  /** The most components of a network to draw. Default: all. */
  readonly components?: number;
}

const NEEDS = {
  space: "a model with a space",
  lattice: "parts of an object with int fields x and y",
  network: "parts of an object at which another object has two links",
  table: "nothing",
};

function chosen(name: string, choices: readonly ColourSource[], { kind }: StateLayout): ColourSource {
  const names = choices.map((choice) => choice.name);
  const exact = choices.filter((choice) => choice.name === name);
  const found = exact.length ? exact : choices.filter((choice) => choice.name.endsWith(`.${name}`));
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    throw new InputError({
      message: `"${name}" could be ${found.map((choice) => choice.name).join(" or ")}`,
      mend: "give its object too",
    });
  }
  throw new InputError({
    message: `"${name}" cannot give the colour of this ${kind}`,
    mend: didYouMean(name, names, names.length ? `the choices are ${names.join(", ")}` : "it has nothing to colour by"),
  });
}

function layered(
  schema: Schema,
  layout: StateLayout,
  shown: readonly ColourSource[],
  tables: DrawnTables,
  before: readonly Layer[] = [],
) {
  let taken = 0;
  return shown.map((colouring, k) => {
    const pale =
      layout.kind !== "table" && layout.kind !== "space" && k === 0 && shown.length > 1 && colouring.link === undefined;
    const made = layer(schema, colouring, tables, { taken, pale }, before[k]);
    if (made.legend.kind === "classes") taken += made.colours.filter((colour) => colour !== FAINT).length;
    return made;
  });
}

function geometryOf(schema: Schema, layout: StateLayout, tables: DrawnTables, components?: number): Scene["geometry"] {
  switch (layout.kind) {
    case "space":
      return points(layout, tables);
    case "lattice":
      return lattice(layout, tables);
    case "network":
      return network(layout, tables, components);
    case "table":
      return tally(schema, tables);
  }
}

export function scene(
  model: Model,
  tables: DrawnTables,
  { layout: kind, colour, components }: SceneOptions = {},
): Scene {
  const { schema } = model;
  const layout = layouts(model, tables).find((one) => kind === undefined || one.kind === kind);
  if (!layout)
    throw new InputError({ message: `this state is no ${kind}`, mend: `a ${kind} needs ${NEEDS[kind ?? "table"]}` });
  const choices = colourings(schema, layout);
  const shown = colour?.map((name) => chosen(name, choices, layout)) ?? defaultColourings(model, choices);
  return {
    schema,
    layout,
    geometry: geometryOf(schema, layout, tables, components),
    choices,
    layers: layered(schema, layout, shown, tables),
  };
}

/**
 * The scene of a later state in a space, or with the same cells, or the same nodes and edges. It takes over the arrays of
 * `before`. `shown` changes what gives the colour.
 */
export function recoloured(before: Scene, tables: DrawnTables, shown?: readonly ColourSource[]): Scene {
  const { schema, layout, layers } = before;
  return {
    ...before,
    geometry:
      layout.kind === "table"
        ? tally(schema, tables)
        : layout.kind === "space"
          ? points(layout, tables, before.geometry as SpaceGeometry)
          : before.geometry,
    layers: layered(schema, layout, shown ?? layers.map(({ colouring }) => colouring), tables, shown ? [] : layers),
  };
}

/** The same scene, coloured on scales that it shares with another. */
export function rescaled(before: Scene, tables: DrawnTables, scales: readonly ColourScale[]): Scene {
  const layers = before.layers.map((layer) => {
    const { legend, least, greatest } = scales.find(({ name }) => name === layer.colouring.name) ?? layer;
    return { ...layer, legend, least, greatest };
  });
  return recoloured({ ...before, layers }, tables);
}

/** Fills `rgba`, the data of an ImageData, with a pixel for each cell: the colour of its top layer. */
export function paintPixels({ cells }: LatticeGeometry, layers: readonly Layer[], rgba: Uint8ClampedArray): void {
  const words = (colours: readonly string[]) =>
    new Uint32Array(Uint8Array.from(colours.flatMap((colour) => [...channels(colour), 255])).buffer);
  const pixels = new Uint32Array(rgba.buffer, rgba.byteOffset, cells.length);
  const [empty] = words([EMPTY]);
  for (let cell = 0; cell < cells.length; cell++) pixels[cell] = cells[cell] < 0 ? 0 : empty;
  for (const { classes, colours } of layers) {
    const table = words(colours);
    for (let cell = 0; cell < cells.length; cell++) {
      const found = cells[cell] < 0 ? 0 : classes[cells[cell]];
      if (found) pixels[cell] = table[found - 1];
    }
  }
}
