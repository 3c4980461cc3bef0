// A model under construction, without its types. Callbacks wait for the build, when all global names are known.
import type { AttributeType, Schema, Type } from "../../algebra/csets/schema.ts";
import { InputError, type Place } from "../../model/errors.ts";
import { BOOL, partOf, STRING } from "../../model/expressions.ts";
import type { Declaration, Family } from "../../model/syntax.ts";
import { naming } from "./checked.ts";
import { BuilderContext } from "./context.ts";
import { enumDeclaration, enumsOf, equationDeclarations, nameOfType, objectDeclarations } from "./declarations.ts";
import { droppingNothing, isTestable, mustBeUsed } from "./expressions/dropped.ts";
import { Expr } from "./expressions/expr.ts";
import { fixedNode, named, nameNode, nodeOf, typeName, written } from "./expressions/node.ts";
import { Query } from "./expressions/query.ts";
import { wrap } from "./expressions/ref.ts";
import { caller } from "./place.ts";

export type Globals = Readonly<Record<string, unknown>>;

/** A callback of the user's, whose argument types the builder's signatures have already checked. */
export type Callback<T = unknown> = (scope: never, globals: never) => T;

export interface BuildState {
  readonly context: BuilderContext;
  /** The params, the vars, and the lets so far. */
  readonly globals: Globals;
  define(name: string, value: unknown): void;
}

export interface DeclarationStep {
  readonly write: (build: BuildState) => Declaration;
  /** What its faults are said to be in. */
  readonly subject?: string;
  /** The global names that it declares, and those of its own variables. */
  readonly declares?: string;
  readonly binds?: readonly string[];
  /** The types that it names, so that enums among them are declared. */
  readonly types?: readonly (Type | undefined)[];
  /** For a param or a var, what reads it. */
  readonly value?: unknown;
}

export interface ModelDraft {
  readonly schema: Schema;
  readonly place: Place;
  readonly steps: readonly DeclarationStep[];
  /** By `Object.field`. */
  readonly defaults: ReadonlyMap<string, { readonly place: Place; readonly value: Callback }>;
}

/** The globals as a callback sees them: a bool, enum or string that it takes from them must be used. */
function watched(globals: Globals): Globals {
  return new Proxy(globals, {
    get(all, name: string) {
      const node = nodeOf(all[name]);
      return node && isTestable(node.type) ? new Expr(mustBeUsed(node, caller())) : all[name];
    },
  });
}

export const invoke = <T>(callback: Callback<T>, scope: unknown, globals: Globals): T =>
  callback(scope as never, watched(globals) as never);

/** A value, or what a function of the globals gives. */
export const resolved = <T>(given: T | ((globals: never) => T), globals: Globals): T =>
  typeof given === "function" ? (given as (globals: Globals) => T)(watched(globals)) : given;

export function valuesOf({ steps }: ModelDraft): Globals {
  return Object.fromEntries(steps.flatMap(({ declares, value }) => (value ? [[declares, value]] : [])));
}

export function valueSteps(kind: "param" | "var", values: object, place: Place): DeclarationStep[] {
  return Object.entries(values).map(([name, value]) => {
    const plain = typeof value === "boolean" ? BOOL : typeof value === "string" ? STRING : undefined;
    const { type = plain, stated, prior, isDistribution } = nodeOf(value) ?? {};
    if (prior && kind === "var") {
      throw new InputError({
        place,
        message: `var "${name}" cannot have a prior`,
        mend: "give it to a param that the var starts from",
      });
    }
    const annotation = stated && { type: named(typeName(stated), place) };
    const declaration = {
      kind,
      name: named(name, place),
      ...annotation,
      value: written(value, place),
      ...(prior && { prior }),
      place,
    };
    const reader = new Expr({ ...nameNode(name, type), isDistribution });
    return { write: () => declaration, declares: name, types: [type], value: reader };
  });
}

export function letStep(
  name: string,
  given: Record<string, string | AttributeType>,
  body: Callback,
  place: Place,
): DeclarationStep {
  const write = ({ context, globals, define }: BuildState): Declaration => {
    const { schema } = context;
    const parameters = Object.entries(given).map(([text, spec]) => ({
      text,
      type: typeof spec === "string" ? partOf(context.object(spec, place)) : spec,
    }));
    const own = parameters.map(({ text, type }) => [text, context.variable(() => text, type)]);
    const value = invoke(body, new Query(context), { ...globals, ...Object.fromEntries(own) });
    const result = nodeOf(value)?.type;
    const use = (values: Globals) => {
      const at = caller();
      const args = parameters.map(({ text, type }) => ({ value: written(values[text], at, type) }));
      return wrap(schema, fixedNode({ kind: "call", callee: named(name, at), args, place: at }, result));
    };
    define(name, parameters.length > 0 ? use : wrap(schema, nameNode(name, result)));
    return {
      kind: "let",
      name: named(name, place),
      parameters: parameters.map(({ text, type }) => ({
        name: named(text, place),
        type: named(nameOfType(schema, type), place),
      })),
      value: written(value, place),
      place,
    };
  };
  const types = Object.values(given).filter((spec) => typeof spec !== "string");
  return { write, declares: name, binds: Object.keys(given), types };
}

export type Range<G> = readonly [unknown, unknown] | ((globals: G) => readonly [unknown, unknown]);

/** An enum, a range, an object, or an object and the labels of some of its parts. */
type IndexSpec =
  AttributeType | Range<never> | string | { readonly object: string; readonly labels: readonly unknown[] };

export function observeStep(
  name: string,
  given: Record<string, IndexSpec>,
  body: Callback,
  place: Place,
): DeclarationStep {
  const indices = Object.entries(given).map(([text, spec]) => {
    const over = typeof spec === "string" ? { object: spec, labels: undefined } : spec;
    return { text, over, type: "kind" in over ? over : undefined };
  });
  const write = ({ context, globals }: BuildState): Declaration => {
    const index = ({ text, over }: (typeof indices)[number]): Family => {
      if ("kind" in over) return { kind: "enum", name: named(text, place), type: named(typeName(over), place) };
      if ("object" in over) {
        const members = over.labels?.map((label) => written(label, place));
        return { kind: "enum", name: named(text, place), type: named(over.object, place), ...(members && { members }) };
      }
      const [from, to] = resolved(over, globals).map((end) => written(end, place));
      return { kind: "range", name: named(text, place), from, to };
    };
    const own = indices.map(({ text, over, type }) => [
      text,
      context.variable(() => text, "object" in over ? partOf(context.object(over.object, place)) : type),
    ]);
    const result = invoke(body, new Query(context), { ...globals, ...Object.fromEntries(own) });
    const value = { value: written(result, place), ...(nodeOf(result)?.isDistribution && { noisy: true }) };
    const family = indices.reduceRight(
      (next: Family | undefined, each) => ({ ...index(each), ...(next && { next }) }),
      undefined,
    );
    return { kind: "observe", name: named(name, place), ...(family && { family }), ...value, place };
  };
  return { write, binds: Object.keys(given), types: indices.map(({ type }) => type) };
}

export function declarationsOf(draft: ModelDraft): Declaration[] {
  const { schema, place, steps, defaults } = draft;
  const enums = enumsOf([
    ...schema.objects.flatMap(({ fields }) => fields.map(({ type }) => type)),
    ...steps.flatMap(({ types = [] }) => types),
  ]);
  const taken = new Set([
    ...enums.flatMap(({ name, values }) => [name, ...values]),
    ...schema.objects.map(({ name }) => name),
    ...steps.flatMap(({ declares }) => declares ?? []),
  ]);
  let globals = valuesOf(draft);
  const define = (name: string, value: unknown) => {
    globals = { ...globals, [name]: value };
  };
  const within = <T>(write: (build: BuildState) => T, binds: readonly string[] = []): T => {
    const context = new BuilderContext(schema, (name) => taken.has(name) || binds.includes(name));
    const made = droppingNothing(() => write({ context, globals, define }));
    context.close();
    return made;
  };
  const stated = steps.map(({ write, binds, subject }) => naming(subject, () => within(write, binds)));
  const initial = (object: string, field: string, type: Type) => {
    const given = defaults.get(`${object}.${field}`);
    if (!given) return undefined;
    return within(({ context }) => written(invoke(given.value, new Query(context), globals), given.place, type));
  };
  return [
    ...enums.map((type) => enumDeclaration(type, place)),
    ...objectDeclarations(schema, initial, place),
    ...within(({ context }) => equationDeclarations(schema, context.fresh("x"), place)),
    ...stated,
  ];
}
