// One model under many values of some numeric params. It is compiled again only where a value changes the plan.
import type { Value } from "../algebra/csets/schema.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Expr, Model } from "../model/model.ts";
import { type Constant, originOf, withOrigin } from "../model/origins.ts";
import { inputOf, Trace } from "../model/varying.ts";
import { type Prepared, type PrepareOptions, prepare } from "./prepare.ts";
import { withSettings } from "./settings.ts";

/** How many compiled forms of a model are kept. */
const MOST_KEPT = 16;
/** These describe a setting, and no run needs them to go on. They are worked out when they are asked for. */
const DESCRIPTIONS = ["declarations", "params", "warnings"];
const PART = Symbol("part");

type Node = Record<string, unknown>;

/** The values of one setting, and the nodes that have been copied for it. */
interface SettingCopy {
  readonly known: readonly Value[];
  readonly copies: unknown[];
}
type Copier = (setting: SettingCopy) => unknown;

/** Finds the constants of a model that do not vary, and gives its copy under other values of those that do. */
function templateOf(model: Model) {
  const fixed = new Set<Value>([0, 1, -1]);
  const paths = new Map<unknown, string[]>();
  /** The keys under which something varies. */
  const varyingIn = (node: unknown): string[] => {
    if (typeof node !== "object" || node === null) return [];
    let keys = paths.get(node);
    if (keys) return keys;
    const input = inputOf(node);
    if (!input && (node as Expr).kind === "constant") fixed.add((node as Constant).value);
    keys = input ? [input.key] : Object.keys(node).filter((key) => varyingIn((node as Node)[key]).length > 0);
    paths.set(node, keys);
    return keys;
  };
  const running = { ...model, declarations: [], params: [], warnings: [] };
  // The copiers also visit how each constant was written, which is no part of the model that runs.
  varyingIn(running);
  const constants = new Set(fixed);

  const made = new Map<unknown, Copier>();
  /** What several nodes share is copied once, and stays shared. */
  const copierOf = (node: Node): Copier => {
    const keys = varyingIn(node);
    const earlier = keys.length === 0 ? () => node : made.get(node);
    if (earlier) return earlier;
    const input = inputOf(node);
    const blank = (Array.isArray(node) ? [] : {}) as Node;
    for (const key of Object.keys(node)) blank[key] = keys.includes(key) ? undefined : node[key];
    const children = keys.map(
      (key): Copier => (input ? ({ known }) => known[input.index] : copierOf(node[key] as Node)),
    );
    const origin = node.kind === "constant" ? originOf(node as Constant) : undefined;
    const written = origin?.written && copierOf(origin.written as object as Node);
    const place = made.size;
    const copier: Copier = (setting) => {
      if (setting.copies[place]) return setting.copies[place];
      const copy = (Array.isArray(blank) ? blank.slice() : { ...blank }) as Node;
      for (let k = 0; k < keys.length; k++) copy[keys[k]] = children[k](setting);
      if (origin) withOrigin(copy as Constant, written ? { ...origin, written: written(setting) as Expr } : origin);
      setting.copies[place] = copy;
      return copy;
    };
    made.set(node, copier);
    return copier;
  };
  const copiers = Object.fromEntries(varyingIn(running).map((key) => [key, copierOf((running as Node)[key] as Node)]));

  // Each part that differs is made when it is first read. All copies share these accessors, and so one hidden class.
  const lazy: readonly string[] = [...varyingIn(running), ...DESCRIPTIONS];
  const settled = Object.fromEntries(Object.entries(running).filter(([key]) => !lazy.includes(key)));
  const accessorOf = (key: string) => ({
    enumerable: true,
    get(this: { [PART]: (key: string) => unknown }) {
      return this[PART](key);
    },
  });
  const accessors = Object.fromEntries(lazy.map((key) => [key, accessorOf(key)]));

  const fill = (known: readonly Value[], check: () => Model): Model => {
    const setting: SettingCopy = { known, copies: [] };
    let whole: Model | undefined;
    const part = (key: string) => {
      if (!DESCRIPTIONS.includes(key)) return copiers[key](setting);
      whole ??= check();
      return whole[key as keyof Model];
    };
    return Object.defineProperties({ ...settled, [PART]: part }, accessors) as unknown as Model;
  };
  return { fixed: constants, fill };
}

/**
 * The result takes a value for each of `names`, and throws an InputError if the model cannot have them. Its runs are those
 * of `withSettings`. `adapt` changes each checked model before it is planned.
 */
export function parametric(
  model: Model,
  data: DataFiles,
  names: readonly string[],
  options: PrepareOptions = {},
  adapt: (model: Model) => Model = (checked) => checked,
): (values: readonly number[]) => Prepared {
  const checked = (values: readonly number[], trace?: Trace) =>
    adapt(withSettings(model, { params: Object.fromEntries(names.map((name, i) => [name, values[i]])) }, trace));
  // An int that is given a fraction becomes a real.
  const ints = names.flatMap((name, i) => (model.params.find((p) => p.name === name)?.sort.kind === "real" ? [] : i));

  function specialise(values: readonly number[]) {
    const trace = new Trace(names, values);
    const traced = prepare(checked(values, trace), data, options);
    const { fixed, fill } = templateOf(traced.model);
    for (const i of ints) trace.guard((known) => Number.isSafeInteger(known[i]));
    trace.close(fixed);
    return (setting: readonly number[]): Prepared | undefined => {
      const known = trace.replay(setting);
      if (!known) return undefined;
      const filled = fill(known, () => checked(setting));
      return { ...traced, model: filled, inputs: Float64Array.from(known, Number) };
    };
  }

  const kept: ReturnType<typeof specialise>[] = [];
  return (values) => {
    // As in a file, there is no -0.
    const setting = values.map((value) => value + 0);
    for (const serve of kept) {
      const prepared = serve(setting);
      if (prepared) return prepared;
    }
    kept.unshift(specialise(setting));
    kept.length = Math.min(kept.length, MOST_KEPT);
    return kept[0](setting) as Prepared;
  };
}
