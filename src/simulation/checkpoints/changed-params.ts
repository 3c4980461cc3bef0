// Whether a new value of a param can still act on a run that starts from a checkpoint or a saved state.
// The model is checked with the old value too, and the two are compared, leaving out what lies in the run's past.
import type { Value } from "../../algebra/csets/schema.ts";
import type { Portable } from "../../formats/states/checkpoint.ts";
import { check } from "../../frontend/check/check.ts";
import { parseOverrides } from "../../frontend/language/overrides.ts";
import { type Diagnostic, InputError } from "../../model/errors.ts";
import type { Block, Model } from "../../model/model.ts";
import { statementsIn } from "../../model/statements.ts";
import { readable, snap } from "../../runtime/scheduling/instants.ts";

/** What is settled before a run goes on. */
export interface History {
  /** The `at` blocks up to this time do not run. It is -1 for a saved state, which starts before time 0. */
  readonly time: number;
  /** The vars that have their values. */
  readonly vars: readonly string[];
  /** The fields that still take their defaults. */
  readonly gaps: readonly { readonly object: number; readonly field: number }[];
}

export const checkpointHistory = ({ past, vars }: Portable): History => ({
  time: past,
  vars: vars.map(([name]) => name),
  gaps: [],
});

/** A value as `--set` takes it. The language has no words for the numbers that are not finite. */
export const paramText = (value: Value): string =>
  typeof value === "number" ? String(value).replace("Infinity", "1/0").replace("NaN", "0/0") : String(value);

const isPast = (block: Block, { time }: History) =>
  block.kind === "init" || (block.kind === "at" && snap(block.time) <= time);

const textOf = (parts: unknown) =>
  JSON.stringify(parts, (key, value) => {
    if (key === "place") return undefined;
    return typeof value === "number" || typeof value === "function" ? String(value) : value;
  });

/** The parts of a model that lie in the run's past and in its future, as texts to compare. */
function partition(model: Model, history: History): { past: string; future: string } {
  const { declarations, params, warnings, view, schema, series, blocks, vars, defaults, ...rest } = model;
  const later = blocks.filter((block) => !isPast(block, history));
  // A creation holds the defaults that it needs, but a builder looks them up.
  const builds = later.some(({ body }) => statementsIn(body).some(({ kind }) => kind === "build"));
  const needed = builds ? defaults : history.gaps.map(({ object, field }) => defaults[object][field]);
  const isSettled = ({ name }: Model["vars"][number]) => history.vars.includes(name);
  return {
    past: textOf([blocks.filter((block) => isPast(block, history)), vars.filter(isSettled)]),
    future: textOf([rest, later, vars.filter((each) => !isSettled(each)), needed]),
  };
}

const timeOf = (block: Block | undefined) => (block?.kind === "at" ? block.time : undefined);

/** The `at` block that `model` has in the past, and `former` has at another time. */
function movedIntoPast(model: Model, former: Model, history: History): Block | undefined {
  return model.blocks.find((block, k) => isPast(block, history) && timeOf(block) !== timeOf(former.blocks[k]));
}

/** Judges the params that are changed, over all the settings in which they are. */
export class ChangedParams {
  private readonly changesPast = new Set<string>();
  private readonly changesFuture = new Set<string>();

  /** `former` has each changed param's old value. */
  constructor(
    private readonly former: ReadonlyMap<string, Value>,
    private readonly history: History,
  ) {}

  add(model: Model): this {
    const { history } = this;
    const hasPastBlocks = model.blocks.some((block) => block.kind === "at" && isPast(block, history));
    for (const { name, value, date } of model.params) {
      const old = this.former.get(name);
      if (old === undefined || Object.is(old, value) || (this.changesFuture.has(name) && !hasPastBlocks)) continue;
      const reverted = withParam(model, name, old);
      const moved = reverted && movedIntoPast(model, reverted, history);
      if (moved) {
        throw new InputError({
          place: moved.place,
          message: `${name}=${date ?? value} puts this block at time ${timeOf(moved)}, but the run has reached time ${readable(history.time)}`,
          mend: "give a later time, or go on from an earlier checkpoint",
        });
      }
      const [now, before] = [partition(model, history), reverted && partition(reverted, history)];
      if (now.future !== before?.future) this.changesFuture.add(name);
      if (before && now.past !== before.past) this.changesPast.add(name);
    }
    return this;
  }

  /** One for each param whose change would have acted only in the run's past. */
  faults(): Diagnostic[] {
    const blocks = this.history.time < 0 ? "" : ", or a block that is already past,";
    return [...this.changesPast]
      .filter((name) => !this.changesFuture.has(name))
      .map((name) => ({
        message: `a change of "${name}" can no longer act: only the first state${blocks} depends on it`,
        mend: "run from the model's init blocks, or leave it as it was",
      }));
  }

  /** Throws the faults. Gives a warning for each param whose change acts only in part. */
  conclude(): Diagnostic[] {
    const faults = this.faults();
    if (faults.length > 0) throw new InputError(...faults);
    return [...this.changesPast].map((name) => ({
      message: `a change of "${name}" acts only from now on: the init blocks, and any other that is past, do not run again`,
    }));
  }
}

/** Nothing if the old value does not suit the other params' new ones. */
function withParam({ declarations }: Model, name: string, value: Value): Model | undefined {
  try {
    return check(declarations, parseOverrides({ set: [`${name}=${paramText(value)}`] }));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
