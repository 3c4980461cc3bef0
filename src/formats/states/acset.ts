// Instances in the JSON form of ACSets.jl: a list of rows for each table, with links counted from 1. The new form
// gives each row an `_id`, and each attribute type a table with one row for each of its variables.
import { describeRows, isRow, violations } from "../../algebra/csets/constraints.ts";
import { admits, describeType, pathType, range, tabulate } from "../../algebra/csets/cset.ts";
import type { Instance } from "../../algebra/csets/instance.ts";
import type { Schema, Type, Value } from "../../algebra/csets/schema.ts";
import { isVariable, type Term, variable } from "../../algebra/csets/terms.ts";
import type { CSet, Spec, TypedSchema } from "../../algebra/csets/types.ts";
import { InputError } from "../../model/errors.ts";
import { brief, JsonFile } from "../json.ts";
import { withTypeNames } from "./acset-schema.ts";

export { type AcsetSchema, readAcsetSchema, writeAcsetSchema } from "./acset-schema.ts";

/** How a file is laid out, beside the instance that it holds. */
export interface AcsetLayout {
  /** Default: new. */
  readonly form?: "old" | "new";
  /** The attribute-type tables, each with the names of its variables, whether or not they occur. */
  readonly variables?: ReadonlyMap<string, readonly string[]>;
}

export interface Acset<S extends Spec = Spec> extends Required<AcsetLayout> {
  readonly instance: CSet<S>;
}

/** JSON has no such numbers, so they are written as strings. */
export const NON_FINITE: readonly unknown[] = ["NaN", "Infinity", "-Infinity"];

/** Reads an instance of a known schema. An attribute left out takes the schema's default. */
export function readAcset<S extends Spec>(text: string, name: string, schema: TypedSchema<S>): Acset<S> {
  const file = new JsonFile(text, name);
  const fallback = (object: number, field: number) => schema.objects[object].fields[field].default;
  const { instance, ...layout } = parse(file, schema, {
    variables: true,
    missing: (object, field, fault) => fallback(object, field) ?? fault(),
  });
  return { ...layout, instance: instance as CSet<S> };
}

/**
 * Reads a state of a model, which has no variables. An attribute may be left out where `hasDefault` says so, and is
 * then `undefined`, for the caller to fill in.
 */
export function readAcsetState(
  text: string,
  name: string,
  schema: Schema,
  hasDefault: (object: number, field: number) => boolean,
): Instance<Value | undefined> {
  const { instance } = parse(new JsonFile(text, name), schema, {
    variables: false,
    missing: (object, field, fault) => (hasDefault(object, field) ? undefined : fault()),
  });
  return instance as Instance<Value | undefined>;
}

interface Policy {
  readonly variables: boolean;
  missing(object: number, field: number, fault: () => never): Value | undefined;
}

function parse<S extends Spec>(file: JsonFile, schema: TypedSchema<S>, policy: Policy) {
  const { attributeTypes, codomains } = withTypeNames(schema);
  const root = file.object(file.root, "an instance");
  if (root.has("Ob") && root.has("Hom") && !schema.objects.some(({ name }) => name === "Ob")) {
    throw file.fault("this is a schema, not an instance");
  }
  let form: "old" | "new" = "old";
  const readTable = (table: string, fields: readonly string[]) =>
    file.list(root.has(table) ? root.get(table) : [], `the table ${table}`).map((item, index) => {
      const what = `${table} ${index + 1}`;
      const row = file.object(item, what);
      if (row.has("_id") && !fields.includes("_id")) {
        if (row.get("_id") !== index + 1) {
          throw file.fault(`${what} has the _id ${brief(row.get("_id"))}`, "an _id must be its row's number, from 1");
        }
        form = "new";
        row.delete("_id");
      }
      const unknown = [...row.keys()].find((key) => !fields.includes(key));
      if (unknown === undefined) return { what, cells: fields.map((field) => row.get(field)) };
      throw file.fault(`${what} has "${unknown}", which is not a field`, `${table} has ${fields.join(", ") || "none"}`);
    });

  const tables = schema.objects.map(({ name, fields }) =>
    readTable(
      name,
      fields.map(({ name }) => name),
    ),
  );
  const variables = new Map<string, string[]>();
  const objectNames = schema.objects.map(({ name }) => name);
  for (const [name, rows] of [...root].filter(([name]) => !objectNames.includes(name))) {
    // An empty table under another name is some other program's attribute type, and holds nothing to lose.
    const isEmpty = Array.isArray(rows) && rows.length === 0;
    if (!isEmpty && !(policy.variables && attributeTypes.some((type) => type.name === name))) {
      const hint = policy.variables ? "" : "; a state cannot have attribute variables";
      throw file.fault(`the table "${name}" is not an object of the schema`, `it has ${objectNames.join(", ")}${hint}`);
    }
    variables.set(
      name,
      readTable(name, []).map((_, index) => `${name}#${index + 1}`),
    );
  }

  function readCell(value: unknown, type: Type, codomain: string, wrong: (why: string) => never): Term {
    if (type.kind === "part") {
      const { length } = tables[type.object];
      if (typeof value === "number" && isRow(value - 1, length)) return value - 1;
      return wrong(`is ${brief(value)}, but a link is a row number, and ${codomain} has ${describeRows(length, 1)}`);
    }
    if (typeof value === "object" && value !== null && "_var" in value) {
      if (!policy.variables) wrong("is a variable, and a state needs a value");
      const names = variables.get(codomain) ?? [];
      const number = value._var;
      if (typeof number === "number" && isRow(number - 1, names.length)) return variable(names[number - 1]);
      return wrong(`is variable ${brief(number)}, but the table ${codomain} has ${describeRows(names.length, 1)}`);
    }
    if (type.kind === "real" && NON_FINITE.includes(value)) return Number(value);
    return admits(type, value) ? value : wrong(`is ${brief(value)}, which is not ${describeType(type)}`);
  }

  let open = false;
  const instance = tabulate(schema, tables, ({ what, cells }, object, field, type) => {
    const wrong = (why: string): never => {
      throw file.fault(`${schema.objects[object].fields[field].name} of ${what} ${why}`);
    };
    if (cells[field] !== undefined && cells[field] !== null)
      return readCell(cells[field], type, codomains[object][field], wrong);
    if (type.kind === "part") return wrong("is missing");
    const fallback = policy.missing(object, field, () => wrong("is missing, and has no default"));
    open ||= fallback === undefined;
    return fallback;
  });

  // An equation between attributes cannot be judged until they are all filled in.
  const equations = schema.equations.filter(
    ({ object, left }) => !open || pathType(schema, object, left).kind === "part",
  );
  const [violation] = violations({ ...instance, schema: { ...schema, equations } } as CSet, 1);
  if (violation) throw file.fault(violation);
  return { instance, variables, form };
}

/** One row to a line. Attribute-type tables are written only if `layout` lists them or a variable needs them. */
export function writeAcset(instance: Instance<Term>, { form = "new", variables }: AcsetLayout = {}): string {
  const { objects, codomains } = withTypeNames(instance.schema);
  const numbers = new Map(
    [...(variables ?? [])].map(([type, names]) => [type, new Map(names.map((name, index) => [name, index + 1]))]),
  );
  const numberOf = (type: string, name: string) => {
    const known = numbers.get(type) ?? new Map<string, number>();
    numbers.set(type, known.set(name, known.get(name) ?? known.size + 1));
    return known.get(name);
  };
  const table = (name: string, size: number, cells: (row: number) => string[]) => {
    const rows = range(size).map((row) => `    {${[...(form === "new" ? [`"_id":${row + 1}`] : []), ...cells(row)]}}`);
    return `  ${JSON.stringify(name)}: ${size === 0 ? "[]" : `[\n${rows.join(",\n")}\n  ]`}`;
  };

  const written = objects.map(({ name, fields }, object) => {
    if (fields.some((field) => field.name === "_id")) {
      throw new InputError({ message: `${name} has a field _id, which ACSet JSON keeps for the row's number` });
    }
    const { size, columns } = instance.tables[object];
    return table(name, size, (row) =>
      fields.map(({ name, type }, field) => {
        const term = columns[field][row];
        const text = isVariable(term)
          ? `{"_var":${numberOf(codomains[object][field], term.variable)}}`
          : writeValue(type.kind === "part" ? (term as number) + 1 : term);
        return `${JSON.stringify(name)}:${text}`;
      }),
    );
  });
  const typeTables = [...numbers].map(([name, known]) => table(name, known.size, () => []));
  return `{\n${[...written, ...typeTables].join(",\n")}\n}\n`;
}

export function writeValue(value: Value): string {
  if (Object.is(value, -0)) return "-0.0";
  return JSON.stringify(typeof value === "number" && !Number.isFinite(value) ? String(value) : value);
}
