// One model under many values of some numeric params. It is compiled again only where a value changes the plan.
import type { Value } from "../algebra/csets/schema.ts";
import type { CompileOptions } from "../compiler/compile.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Expr, Model } from "../model/model.ts";
import { type Constant, originOf, withOrigin } from "../model/origins.ts";
import { inputOf, Trace } from "../model/varying.ts";
import { type Prepared, prepare } from "./prepare.ts";
import { withSettings } from "./settings.ts";

/** How many compiled forms of a model are kept. */
const MOST_KEPT = 16;
/** These describe a setting, and no run needs them to go on. They are worked out when they are asked for. */
const DESCRIPTIONS = ["declarations", "params", "warnings"] as const;

type Node = Record<string, unknown>;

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
  varyingIn(running);

  const fill = (known: readonly Value[]): Model => {
    const copies = new Map<unknown, unknown>();
    const copyOf = (node: Node): unknown => {
      const keys = varyingIn(node);
      if (keys.length === 0 || copies.has(node)) return copies.get(node) ?? node;
      const input = inputOf(node);
      const copy = (Array.isArray(node) ? [] : {}) as Node;
      for (const key of Object.keys(node))
        copy[key] = !keys.includes(key) ? node[key] : input ? known[input.index] : copyOf(node[key] as Node);
      if (node.kind === "constant") {
        const { written, ...origin } = originOf(node as Constant);
        withOrigin(copy as Constant, { ...origin, written: written && (copyOf(written as object as Node) as Expr) });
      }
      copies.set(node, copy);
      return copy;
    };
    return { ...(copyOf(running) as Model) };
  };
  return { fixed, fill };
}

/**
 * The result takes a value for each of `names`, and throws an InputError if the model cannot have them. Its runs are those
 * of `withSettings`. `adapt` changes each checked model before it is planned.
 */
export function parametric(
  model: Model,
  data: DataFiles,
  names: readonly string[],
  options: CompileOptions = {},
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
      const filled = fill(known);
      let whole: Model | undefined;
      const describe = () => {
        whole ??= checked(setting);
        return whole;
      };
      for (const key of DESCRIPTIONS) Object.defineProperty(filled, key, { get: () => describe()[key] });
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
