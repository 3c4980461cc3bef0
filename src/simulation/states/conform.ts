// Fitting a state from outside to a model, by names. What does not fit is refused, and nothing is dropped.
import { violations } from "../../algebra/csets/constraints.ts";
import { admits, describeType } from "../../algebra/csets/cset.ts";
import type { Instance } from "../../algebra/csets/instance.ts";
import type { AttributeType, Schema, Type, Value } from "../../algebra/csets/schema.ts";
import { brief } from "../../formats/json.ts";
import { Fault } from "../../model/errors.ts";
import { contains } from "../../model/expressions.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import type { Random } from "../../random/random.ts";
import { evaluate } from "../../reference/evaluate.ts";
import { emptyState } from "../../reference/parts.ts";

export type Refuse = (message: string, mend?: string) => Error;

/** Where each of `wanted` is among `given`. */
export function align(
  wanted: readonly { name: string }[],
  given: readonly { name: string }[],
  what: string,
  refuse: Refuse,
) {
  const extra = given.find(({ name }) => !wanted.some((other) => other.name === name));
  if (extra) throw refuse(`it has the ${what}${extra.name}, and the model does not`);
  return wanted.map(({ name }) => {
    const index = given.findIndex((other) => other.name === name);
    if (index < 0) throw refuse(`the model has the ${what}${name}, and it does not`);
    return index;
  });
}

export function fitInstance(schema: Schema, given: Instance, refuse: Refuse): Instance {
  const sources = align(schema.objects, given.schema.objects, "object ", refuse);
  const sort = (of: Schema, type: Type) =>
    type.kind === "part" ? `a link to ${of.objects[type.object].name}` : "an attribute";
  const tables = schema.objects.map(({ name, fields }, object) => {
    const theirs = given.schema.objects[sources[object]].fields;
    const { size, columns } = given.tables[sources[object]];
    const fit = (source: number, field: number) => {
      const { type, name: fieldName } = fields[field];
      const [was, is] = [sort(given.schema, theirs[source].type), sort(schema, type)];
      if (was !== is) throw refuse(`its ${name}.${fieldName} is ${was}, and the model's is ${is}`);
      if (type.kind === "part") return columns[source];
      for (const value of columns[source]) fitValue(`${name}.${fieldName}`, type, value, refuse);
      return columns[source];
    };
    return { size, columns: align(fields, theirs, `field ${name}.`, refuse).map(fit) };
  });
  const instance = { schema, tables };
  const [violation] = violations(instance);
  if (violation) throw refuse(violation);
  return instance;
}

export function fitValue(name: string, type: AttributeType, value: unknown, refuse: Refuse): Value {
  if (admits(type, value)) return value;
  throw refuse(`${name} cannot be ${brief(value)}, which is not ${describeType(type)}`);
}

/** A var that is not given has its first value. */
export function fitVars({ vars }: Model, given: Iterable<readonly [string, unknown]>, refuse: Refuse): Value[] {
  const values = new Map(given);
  const names = vars.map(({ name }) => name);
  const extra = [...values.keys()].find((name) => !names.includes(name));
  if (extra !== undefined) {
    throw refuse(`the model has no var ${extra}`, didYouMean(extra, names, `it has ${names.join(", ") || "none"}`));
  }
  return vars.map(({ name, type, initial }) =>
    values.has(name) ? fitValue(name, type as AttributeType, values.get(name), refuse) : initial,
  );
}

/** Its parts are born table by table. */
export function firstState(instance: Instance, vars: readonly Value[]): State {
  let born = 0;
  const births = instance.tables.map(({ size }) => Array.from({ length: size }, () => ++born));
  return { instance, births, born, vars };
}

/** Gives the function that works out a field's default, for a part that is made outside a run. */
export function defaulter(model: Model, vars: readonly Value[], time: number, random: Random, refuse: Refuse) {
  const scope = { state: { ...emptyState(model), vars }, time, random };
  return (object: number, field: number): Value => {
    const { name, fields } = model.schema.objects[object];
    const missing = (why: string) => refuse(`${name}.${fields[field].name} must be given: ${why}`);
    const expr = model.defaults[object][field];
    if (!expr) throw missing("it has no default");
    if (contains(expr, ({ kind }) => kind === "aggregate" || kind === "series"))
      throw missing("its default reads other parts or a series");
    try {
      return evaluate(expr, scope);
    } catch (error) {
      throw error instanceof Fault ? missing(`its default fails, as ${error.message}`) : error;
    }
  };
}
