// Schemas in the JSON form of ACSets.jl: lists of `Ob`, `Hom`, `AttrType`, `Attr` and `equations`.
import { admits, fieldPath, objectNamed, pathNames, pathType, sameType, typeKey } from "../../algebra/csets/cset.ts";
import type { AttributeType, Equation, Field, Schema } from "../../algebra/csets/schema.ts";
import { AlgebraError } from "../../algebra/errors.ts";
import { brief, JsonFile } from "../json.ts";

type SchemaEntry = Readonly<Record<string, unknown>>;

/** A schema whose attribute types have names, as they do in ACSets.jl. */
export interface AcsetSchema extends Schema {
  readonly attributeTypes: readonly { readonly name: string; readonly type: AttributeType }[];
  /** For each object and field, the name of its codomain. */
  readonly codomains: readonly (readonly string[])[];
  /** The file that it was read from, whose titles, descriptions and order are written back. */
  readonly source?: SchemaEntry;
}

/** The `ty` of an attribute type, as py-acsets writes it. */
const TY = { int: "int", real: "float", bool: "bool", string: "str" } as const;

/** An enum keeps its name, and the other types are called Int, Real, Bool and String. */
export function withTypeNames(schema: Schema | AcsetSchema): AcsetSchema {
  if ("attributeTypes" in schema) return schema;
  const taken = new Set(schema.objects.map(({ name }) => name));
  const types = new Map<string, { name: string; type: AttributeType }>();
  const codomain = ({ type }: Field) => {
    if (type.kind === "part") return schema.objects[type.object].name;
    const known = types.get(typeKey(type));
    if (known) return known.name;
    let name = type.kind === "enum" ? type.name : type.kind[0].toUpperCase() + type.kind.slice(1);
    while (taken.has(name)) name += "_";
    taken.add(name);
    types.set(typeKey(type), { name, type });
    return name;
  };
  const codomains = schema.objects.map(({ fields }) => fields.map(codomain));
  return { ...schema, codomains, attributeTypes: [...types.values()] };
}

/** `types` says what the attribute types are, by name, since ACSets.jl does not write that. */
export function readAcsetSchema(
  text: string,
  name: string,
  types: Readonly<Record<string, AttributeType>> = {},
): AcsetSchema {
  const file = new JsonFile(text, name);
  try {
    return parseSchema(file, new Map(Object.entries(types)));
  } catch (error) {
    throw error instanceof AlgebraError ? file.fault(error.message) : error;
  }
}

function parseSchema(file: JsonFile, types: ReadonlyMap<string, AttributeType>): AcsetSchema {
  const root = file.object(file.root, "a schema");
  if (!root.has("Ob")) throw file.fault('this is not a schema: it has no "Ob"');
  const section = (key: string) =>
    file.list(root.get(key) ?? [], key).map((item, index) => {
      const what = `entry ${index + 1} of ${key}`;
      const entry = file.object(item, what);
      return { entry, what, text: (key: string) => file.text(entry.get(key), `"${key}" in ${what}`) };
    });
  const refuseRepeats = (names: string[], where: string) => {
    const twice = names.find((name, index) => names.indexOf(name) < index);
    if (twice !== undefined) throw file.fault(`${where} has "${twice}" twice`);
  };

  const objects = section("Ob").map(({ text }) => ({ name: text("name"), fields: [] as Field[] }));
  const attributeTypes = section("AttrType").map(({ entry, text }) => {
    const name = text("name");
    return { name, type: types.get(name) ?? statedType(file, name, entry) };
  });
  refuseRepeats(
    [...objects, ...attributeTypes].map(({ name }) => name),
    "the schema",
  );

  const free = { objects, equations: [] };
  const codomains = objects.map((): string[] => []);
  const add = (dom: string, codom: string, field: Field) => {
    objects[objectNamed(free, dom)].fields.push(field);
    codomains[objectNamed(free, dom)].push(codom);
  };
  for (const { entry, text } of section("Hom")) {
    const link = { name: text("name"), type: { kind: "part", object: objectNamed(free, text("codom")) } } as const;
    add(text("dom"), text("codom"), entry.get("unique") === true ? { ...link, unique: true } : link);
  }
  for (const { entry, text } of section("Attr")) {
    const [name, codom, value] = [text("name"), text("codom"), entry.get("default")];
    const type = attributeTypes.find((known) => known.name === codom)?.type;
    if (!type) throw file.fault(`${name} has the type "${codom}", which AttrType does not list`);
    if (value !== undefined && !admits(type, value))
      throw file.fault(`${name} cannot have the default ${brief(value)}`);
    add(text("dom"), codom, value === undefined ? { name, type } : { name, type, default: value });
  }
  for (const { name, fields } of objects)
    refuseRepeats(
      fields.map(({ name }) => name),
      name,
    );

  const equations = section("equations").flatMap(({ entry, what, text }): Equation[] => {
    const object = objectNamed(free, text("dom"));
    const [left, ...others] = file.list(entry.get("paths"), `"paths" in ${what}`).map((path) => {
      const names = file.list(path, `a path in ${what}`).map((step) => file.text(step, `a step in ${what}`));
      return fieldPath(free, object, names);
    });
    return others.map((right) => {
      if (sameType(pathType(free, object, left), pathType(free, object, right))) return { object, left, right };
      throw file.fault(`the paths in ${what} end at different types`);
    });
  });
  return { objects, equations, attributeTypes, codomains, source: Object.fromEntries(root) };
}

function statedType(file: JsonFile, name: string, entry: ReadonlyMap<string, unknown>): AttributeType {
  if (entry.has("values")) {
    const values = file.list(entry.get("values"), `"values" of ${name}`);
    return { kind: "enum", name, values: values.map((value) => file.text(value, `a value of ${name}`)) };
  }
  const kind = (Object.keys(TY) as (keyof typeof TY)[]).find((kind) => TY[kind] === entry.get("ty"));
  if (kind) return { kind };
  throw file.fault(
    `the attribute type ${name} does not say what it holds`,
    `give it a "ty" of ${Object.values(TY).join(", ")}, or pass its type to the reader`,
  );
}

/** `unique`, defaults and an enum's values go in keys of their own, which ACSets.jl passes over. */
export function writeAcsetSchema(given: Schema | AcsetSchema): string {
  const schema = withTypeNames(given);
  const { objects, attributeTypes, codomains, source } = schema;
  const fields = objects.flatMap(({ name: dom, fields }, object) =>
    fields.map(({ name, type, unique, default: value }, field) => ({
      link: type.kind === "part",
      entry: { name, dom, codom: codomains[object][field], unique: unique || undefined, default: value },
    })),
  );
  const equations = schema.equations.map(({ object, left, right }) => {
    const path = left.length > 0 ? left : right;
    const owner = pathType(schema, object, path.slice(0, -1));
    const codom = path.length > 0 && owner.kind === "part" ? codomains[owner.object][path[path.length - 1]] : undefined;
    const paths = [left, right].map((side) => pathNames(schema, object, side));
    return { name: null, dom: objects[object].name, codom: codom ?? objects[object].name, paths };
  });
  const sections: Record<string, SchemaEntry[]> = {
    Ob: objects.map(({ name }) => ({ name })),
    Hom: fields.filter(({ link }) => link).map(({ entry }) => entry),
    AttrType: attributeTypes.map(({ name, type }) =>
      type.kind === "enum" ? { name, ty: TY.string, values: type.values } : { name, ty: TY[type.kind] },
    ),
    Attr: fields.filter(({ link }) => !link).map(({ entry }) => entry),
    equations,
  };
  const written = Object.entries(sections)
    .filter(([key, entries]) => !source || key in source || entries.length > 0)
    .map(([key, entries]) => [key, annotated(entries, (source?.[key] ?? []) as SchemaEntry[])]);
  const version = { ACSetSchema: "0.0.1", ACSets: "0.0.0" };
  return `${JSON.stringify({ version, ...source, ...Object.fromEntries(written) }, null, 2)}\n`;
}

/** The entries in the order of those that were read, with what else those said. */
function annotated(entries: readonly SchemaEntry[], read: readonly SchemaEntry[]): SchemaEntry[] {
  const key = ({ name, dom, paths }: SchemaEntry) => JSON.stringify([dom, paths ?? name]);
  const keys = read.map(key);
  return entries
    .map((entry) => ({ entry, index: keys.indexOf(key(entry)) }))
    .sort((a, b) => a.index - b.index)
    .map(({ entry, index }) => ({ ...read[index], ...entry, name: read[index]?.name ?? entry.name }));
}
