// Pictures of a run as it goes. The geometry is worked out again only when the parts that it places have changed.
import type { Value } from "../../algebra/csets/schema.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Layer } from "../../render/state/colouring.ts";
import { type Lattice, type Layout, layouts } from "../../render/state/layout.ts";
import { legible } from "../../render/state/legible.ts";
import type { Network } from "../../render/state/network.ts";
import { sceneSvg } from "../../render/state/paint.ts";
import { recoloured, type Scene, type SceneOptions, scene } from "../../render/state/scene.ts";
import { rounded } from "../../render/text.ts";
import type { Run } from "../../simulation/run.ts";
import { ring } from "./ring.ts";
import { summaries, type TableSummary } from "./state-tables.ts";
import { type LiveTable, tablesOf, valueText } from "./tables.ts";

export type Look = Pick<SceneOptions, "layout" | "colour">;

/** A lattice or a network, and the birth number of each of its rows. */
export type Shape = (Lattice | Network) & { readonly parts: Float64Array };

export interface Picture {
  readonly layout: Layout["kind"];
  readonly layouts: readonly Layout["kind"][];
  readonly choices: readonly string[];
  /** Absent if it is that of the picture before. */
  readonly shape?: Shape;
  readonly summaries?: readonly TableSummary[];
  readonly layers: readonly Layer[];
  readonly vars: readonly (readonly [name: string, value: string])[];
  /** Why this is not the look that was asked for. */
  readonly note?: string;
}

/** Milliseconds for which a network keeps its shape while its edges change, or it would only flicker. */
const STEADY = 600;
/** A changing network of at most this many nodes stands on a ring. */
const RING = 64;

function same(a: readonly ArrayLike<Value>[], b: readonly ArrayLike<Value>[]): boolean {
  const equal = (column: ArrayLike<Value>, other: ArrayLike<Value>) => {
    for (let row = 0; row < column.length; row++) if (column[row] !== other[row]) return false;
    return column.length === other.length;
  };
  return a.length === b.length && a.every((column, k) => equal(column, b[k]));
}

/** The columns that decide a geometry. The first says which parts it places. */
function skeleton(layout: Layout, tables: readonly LiveTable[]): ArrayLike<Value>[] {
  if (layout.kind === "table") return [];
  const own = tables[layout.object];
  if (layout.kind === "lattice")
    return [own.births, ...("x" in layout.place ? [own.columns[layout.place.x], own.columns[layout.place.y]] : [])];
  return [
    own.births,
    ...layout.edges.flatMap(({ object, src, tgt }) => [src, tgt].map((end) => tables[object].columns[end])),
  ];
}

/** The tables, with those that are too large to draw taken as empty. `left` is told of each that is read. */
function drawable(tables: readonly LiveTable[], left: Set<number>): LiveTable[] {
  return tables.map((table, object) => {
    const fits = () => table.size <= LIMITS.drawnCells || !left.add(object);
    return {
      get size() {
        return fits() ? table.size : 0;
      },
      get births() {
        return fits() ? table.births : new Float64Array();
      },
      get columns() {
        return fits() ? table.columns : Array(table.fields).fill([]);
      },
      fields: table.fields,
    };
  });
}

interface Shot {
  readonly scene: Scene;
  readonly note?: string;
  readonly fitting: string;
  readonly skeleton: readonly ArrayLike<Value>[];
  readonly steadyUntil: number;
}

export class Camera {
  private shot: Shot | undefined;

  constructor(
    private readonly run: Run,
    private look: Look,
  ) {}

  aim(look: Look): void {
    this.look = look;
    this.shot = undefined;
  }

  picture(atRest: boolean): Picture {
    const { model } = this.run.prepared;
    const left = new Set<number>();
    const whole = tablesOf(this.run);
    const tables = drawable(whole, left);
    const kinds = [...new Set(layouts(model, tables).map(({ kind }) => kind))];
    const before = this.shot;
    const kept = before?.fitting === String(kinds) && this.holds(before, tables, atRest);
    const shot = kept ? { ...before, scene: recoloured(before.scene, tables) } : this.compose(tables, String(kinds));
    this.shot = shot;
    const { layout, geometry, choices, layers } = legible(shot.scene);
    const undrawn = [...left].map((object) => model.schema.objects[object].name).join(", ");
    return {
      layout: layout.kind,
      layouts: kinds,
      choices: choices.map(({ name }) => name),
      ...(geometry.kind === "table"
        ? {
            summaries: summaries(shot.scene, geometry, whole),
            layers: layers.map((one) => ({ ...one, classes: new Uint8Array() })),
          }
        : { shape: kept ? undefined : { ...geometry, parts: shot.skeleton[0] as Float64Array }, layers }),
      vars: this.vars().map(({ name, type, value }) => [name, valueText(model.schema, type, value)]),
      note: undrawn ? `too many parts to draw: ${undrawn}` : shot.note,
    };
  }

  svg(): string {
    const { scene } = this.compose(drawable(tablesOf(this.run), new Set()), "");
    return sceneSvg(scene, { title: `time ${rounded(this.run.time)}`, vars: this.vars() });
  }

  private vars() {
    const values = this.run.vars();
    return this.run.prepared.model.vars.map((variable, k) => ({ ...variable, value: values[k] }));
  }

  private holds(shot: Shot, tables: readonly LiveTable[], atRest: boolean): boolean {
    const { layout } = shot.scene;
    const resting = layout.kind === "network" && !atRest && performance.now() < shot.steadyUntil;
    if (resting) return same(shot.skeleton.slice(0, 1), [tables[layout.object].births]);
    return same(shot.skeleton, skeleton(layout, tables));
  }

  /** The look that was asked for, or else as much of it as suits the state. */
  private compose(tables: readonly LiveTable[], fitting: string): Shot {
    const { look } = this;
    const { model } = this.run.prepared;
    const start = performance.now();
    const asked = { ...model.view, ...look };
    const refusals: string[] = [];
    const attempt = (options: Look) => {
      try {
        return scene(model, tables, options);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refusals.push(error.diagnostics[0].message);
        return undefined;
      }
    };
    const made =
      attempt(asked) ?? attempt({ layout: asked.layout }) ?? attempt({}) ?? scene(model, tables, { layout: "table" });
    const end = performance.now();
    const { geometry, layout } = made;
    const changing =
      geometry.kind === "network" && (geometry.lines.length === 0 || this.shot?.scene.layout.kind === "network");
    const ringed = changing && geometry.rows.length <= RING;
    return {
      scene: ringed ? { ...made, geometry: ring(geometry) } : made,
      // The view's colours need not suit a layout that was chosen by hand.
      note: refusals[look.layout && !look.colour ? 1 : 0],
      fitting,
      skeleton: skeleton(layout, tables),
      steadyUntil: ringed ? 0 : end + Math.max(STEADY, 3 * (end - start)),
    };
  }
}
