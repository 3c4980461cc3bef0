// Pictures of a run as it goes. The geometry is worked out again only when the parts that it places have changed.
import type { Value } from "../../algebra/csets/schema.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { ColourScale, Layer } from "../../render/state/colouring.ts";
import { type LatticeGeometry, layouts, type StateLayout } from "../../render/state/layout.ts";
import { legible } from "../../render/state/legible.ts";
import type { NetworkGeometry } from "../../render/state/network.ts";
import { sceneSvg } from "../../render/state/paint.ts";
import type { SpaceGeometry } from "../../render/state/points.ts";
import { recoloured, rescaled, type Scene, type SceneOptions, scene } from "../../render/state/scene.ts";
import { momentText } from "../../render/text.ts";
import type { Run } from "../../simulation/run.ts";
import { onCircle } from "./circle.ts";
import { summaries, type TableSummary } from "./state-tables.ts";
import { type LiveTable, tablesOf, valueText } from "./tables.ts";

export type ViewChoice = Pick<SceneOptions, "layout" | "colour">;

/** A space, a lattice or a network, and the birth number of each of its rows. */
export type PartGeometry = (SpaceGeometry | LatticeGeometry | NetworkGeometry) & { readonly parts: Float64Array };

export interface Picture {
  readonly layout: StateLayout["kind"];
  readonly layouts: readonly StateLayout["kind"][];
  readonly choices: readonly string[];
  /** Absent if it is that of the picture before. */
  readonly shape?: PartGeometry;
  readonly summaries?: readonly TableSummary[];
  readonly layers: readonly Layer[];
  readonly vars: readonly (readonly [name: string, value: string])[];
  /** Why this is not the view that was asked for. */
  readonly note?: string;
}

/** Milliseconds for which a network keeps its shape while its edges change, or it would only flicker. */
const STEADY = 600;
/** A changing network of at most this many nodes stands on a circle. */
const MOST_ON_CIRCLE = 64;
/** More components than this leave each too few pixels, and run together into a block. */
const MOST_COMPONENTS = 200;

function same(a: readonly ArrayLike<Value>[], b: readonly ArrayLike<Value>[]): boolean {
  const equal = (column: ArrayLike<Value>, other: ArrayLike<Value>) => {
    for (let row = 0; row < column.length; row++) if (column[row] !== other[row]) return false;
    return column.length === other.length;
  };
  return a.length === b.length && a.every((column, k) => equal(column, b[k]));
}

/** The columns that decide a geometry. The first says which parts it places. */
function placingColumns(layout: StateLayout, tables: readonly LiveTable[]): ArrayLike<Value>[] {
  if (layout.kind === "table") return [];
  if (layout.kind === "space")
    return [Float64Array.from(layout.objects.flatMap(({ object }) => [...tables[object].births]))];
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

interface CachedScene {
  readonly scene: Scene;
  readonly note?: string;
  readonly fitting: string;
  readonly placingColumns: readonly ArrayLike<Value>[];
  readonly steadyUntil: number;
}

export class PictureMaker {
  /** The colour scales that this run shares with the one beside it. */
  scales: readonly ColourScale[] = [];
  private cached: CachedScene | undefined;

  constructor(
    private readonly run: Run,
    private view: ViewChoice,
  ) {}

  choose(view: ViewChoice): void {
    this.view = view;
    this.cached = undefined;
  }

  picture(atRest: boolean): Picture {
    const { model } = this.run.prepared;
    const left = new Set<number>();
    const whole = tablesOf(this.run);
    const tables = drawable(whole, left);
    const kinds = [...new Set(layouts(model, tables).map(({ kind }) => kind))];
    const before = this.cached;
    const kept = before?.fitting === String(kinds) && this.holds(before, tables, atRest);
    const cached = kept ? { ...before, scene: recoloured(before.scene, tables) } : this.compose(tables, String(kinds));
    this.cached = { ...cached, scene: this.onSharedScales(cached.scene, tables) };
    const { layout, geometry, choices, layers } = legible(this.cached.scene);
    // Points move at every step, so their geometry is always new.
    const isNew = !kept || layout.kind === "space";
    const parts = (layout.kind === "space" ? placingColumns(layout, tables) : cached.placingColumns)[0] as Float64Array;
    const undrawn = [...left].map((object) => model.schema.objects[object].name).join(", ");
    return {
      layout: layout.kind,
      layouts: kinds,
      choices: choices.map(({ name }) => name),
      ...(geometry.kind === "table"
        ? {
            summaries: summaries(this.cached.scene, geometry, whole),
            layers: layers.map((one) => ({ ...one, classes: new Uint8Array() })),
          }
        : { shape: isNew ? { ...geometry, parts } : undefined, layers }),
      vars: this.vars().map(({ name, type, value }) => [name, valueText(model.schema, type, value)]),
      note: undrawn ? `too many parts to draw: ${undrawn}` : cached.note,
    };
  }

  svg(): string {
    const tables = drawable(tablesOf(this.run), new Set());
    const title = momentText(this.run.time, this.run.prepared.model.schedule.start);
    return sceneSvg(this.onSharedScales(this.compose(tables, "").scene, tables), { title, vars: this.vars() });
  }

  private onSharedScales(scene: Scene, tables: readonly LiveTable[]): Scene {
    return this.scales.length > 0 ? rescaled(scene, tables, this.scales) : scene;
  }

  private vars() {
    const values = this.run.vars();
    return this.run.prepared.model.vars.map((variable, k) => ({ ...variable, value: values[k] }));
  }

  private holds(cached: CachedScene, tables: readonly LiveTable[], atRest: boolean): boolean {
    const { layout } = cached.scene;
    if (layout.kind === "space") return true;
    const resting = layout.kind === "network" && !atRest && performance.now() < cached.steadyUntil;
    if (resting) return same(cached.placingColumns.slice(0, 1), [tables[layout.object].births]);
    return same(cached.placingColumns, placingColumns(layout, tables));
  }

  /** The view that was asked for, or else as much of it as suits the state. */
  private compose(tables: readonly LiveTable[], fitting: string): CachedScene {
    const { view } = this;
    const { model } = this.run.prepared;
    const start = performance.now();
    const asked = { ...model.view, ...view };
    const refusals: string[] = [];
    const attempt = (options: ViewChoice) => {
      try {
        return scene(model, tables, { ...options, components: MOST_COMPONENTS });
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
      geometry.kind === "network" && (geometry.lines.length === 0 || this.cached?.scene.layout.kind === "network");
    const circular = changing && geometry.rows.length <= MOST_ON_CIRCLE;
    return {
      scene: circular ? { ...made, geometry: onCircle(geometry) } : made,
      // The view's colours need not suit a layout that was chosen by hand.
      note: refusals[view.layout && !view.colour ? 1 : 0],
      fitting,
      placingColumns: placingColumns(layout, tables),
      steadyUntil: circular ? 0 : end + Math.max(STEADY, 3 * (end - start)),
    };
  }
}
