// From a model and a grid to a design whose every setting has been checked, and the shape of its output.

import { type DataPath, dataPaths } from "../../formats/data.ts";
import type { Dating } from "../../formats/tables/date-column.ts";
import { type Diagnostic, InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { ChangedParams } from "../../simulation/checkpoints/changed-params.ts";
import { type Design, modelOf } from "../design.ts";
import { Preparer } from "../preparer.ts";
import { historyOf } from "../start.ts";
import { Warnings } from "../warnings.ts";
import { type Factor, type Grid, settingOf } from "./grid.ts";

/** All that is needed to print results, with no model at hand. */
export interface Sheet {
  readonly grid: Grid;
  /** For each setting and factor, the value that it has. */
  readonly labels: readonly (readonly (string | null)[])[];
  /** The different lists of observables. A family such as `x[k = 1 to n]` makes them depend on the setting. */
  readonly shapes: readonly (readonly string[])[];
  /** For each setting, an index into `shapes`. */
  readonly shapeOf: readonly number[];
  /** For each setting, what its dates follow from. Absent if no setting has a start. */
  readonly datings?: readonly Dating[];
}

export interface SweepPlan {
  readonly design: Design;
  readonly sheet: Sheet;
  /** What the checker says of some settings, and not of the model itself. */
  readonly warnings: readonly Diagnostic[];
}

interface SweepPlanOptions extends Pick<Design, "seed" | "runs" | "maxEvents" | "start" | "firings"> {
  readonly read: (file: DataPath) => string;
}

function ownValue({ params, schedule }: Model, { kind, name }: Factor): string | null {
  const param = kind === "param" && params.find((param) => param.name === name);
  if (param) return param.date ?? String(param.value);
  return kind === "schedule" && name !== "phase" ? (schedule[name as keyof typeof schedule]?.toString() ?? null) : null;
}

/** Refuses a model that could not be one of many runs. */
function checkRepeatable({ observables, schedule }: Model): void {
  const clash = observables.find(({ name }) => name === "run");
  if (clash) {
    const message = '--runs and sweep add a column "run" of their own';
    throw new InputError({ place: clash.place, message, mend: "give this observable another name" });
  }
  if (schedule.until === undefined)
    throw new InputError({ message: "the runs have no end", mend: 'give --until, or "until" in the schedule' });
}

function naming({ factors, rows }: Grid, row: number, error: unknown): unknown {
  const values = factors.flatMap(({ name }, k) => (rows[row][k] === null ? [] : `${name}=${rows[row][k]}`));
  if (!(error instanceof InputError) || values.length === 0) return error;
  const setting = `(in setting ${row + 1}: ${values.join(", ")})`;
  return new InputError(...error.diagnostics.map((one) => ({ ...one, message: `${one.message} ${setting}` })));
}

/** With this many settings, compiling once is quicker than checking each. */
const MANY = 64;

export function plan(base: Model, grid: Grid, { read, ...options }: SweepPlanOptions): SweepPlan {
  const settings = grid.rows.map((_, row) => settingOf(grid, row));
  const data = new Map<string, string>();
  const shapes = new Map<string, { index: number; names: string[] }>();
  const labels: Sheet["labels"][number][] = [];
  const shapeOf: number[] = [];
  const datings: Dating[] = [];
  const warnings = new Warnings();
  warnings.add(base.warnings);
  const known = warnings.list().length;
  const varied = base.params.filter(({ name }) =>
    grid.factors.some((each) => each.kind === "param" && each.name === name),
  );
  const changes =
    options.start &&
    new ChangedParams(new Map(varied.map(({ name, value }) => [name, value])), historyOf(options.start));
  const preparer = new Preparer({ declarations: base.declarations, settings, data });
  for (const [row, setting] of settings.entries()) {
    try {
      const shared = settings.length >= MANY && !changes ? preparer.shared(row) : undefined;
      const model = shared?.prepared.model ?? (grid.factors.length > 0 ? modelOf(base.declarations, setting) : base);
      checkRepeatable(model);
      changes?.add(model);
      if (!shared || shared.isFirst) {
        warnings.add(model.warnings);
        for (const file of dataPaths(model)) if (!data.has(file.path)) data.set(file.path, read(file));
      }
      const names = model.observables.map(({ name }) => name);
      const shape = shapes.get(names.join()) ?? { index: shapes.size, names };
      shapes.set(names.join(), shape);
      shapeOf.push(shape.index);
      datings.push({ start: model.schedule.start, sample: model.schedule.sample });
      labels.push(grid.rows[row].map((text, k) => text ?? ownValue(model, grid.factors[k])));
    } catch (error) {
      throw naming(grid, row, error);
    }
  }
  return {
    design: { ...options, declarations: base.declarations, settings, data, ...(grid.seeds && { seeds: grid.seeds }) },
    sheet: {
      grid,
      labels,
      shapes: [...shapes.values()].map(({ names }) => names),
      shapeOf,
      ...(datings.some(({ start }) => start !== undefined) && { datings }),
    },
    warnings: [...warnings.list().slice(known), ...(changes?.conclude() ?? [])],
  };
}
