// The names that a model declares, and the schema that its enums and objects make.
import type { EnumType, Field, ObjectType, Schema, Type } from "../../algebra/csets/schema.ts";
import type { Place } from "../../model/errors.ts";
import { INT, partOf } from "../../model/expressions.ts";
import type { Declaration, FieldDeclaration, Name } from "../../model/syntax.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { PRIMITIVES } from "./expressions/types.ts";
import { abandon, listed, type Report, refuse } from "./report.ts";

/** The members of a union that can have this kind. */
export type Of<T extends { kind: string }, K extends T["kind"]> = T & { kind: K };

export function ofKind<T extends { kind: string }, K extends T["kind"]>(
  items: readonly T[],
  ...kinds: K[]
): Of<T, K>[] {
  return items.filter((item): item is Of<T, K> => (kinds as string[]).includes(item.kind));
}

export type Global = { readonly name: Name } & (
  | { readonly kind: "param"; readonly declaration: Of<Declaration, "param"> }
  | { readonly kind: "var"; readonly declaration: Of<Declaration, "var">; readonly index: number }
  | { readonly kind: "let"; readonly declaration: Of<Declaration, "let"> }
  | { readonly kind: "enum" | "enum value"; readonly type: EnumType }
  | { readonly kind: "object"; readonly index: number }
);

export const aOrAn = (noun: string): string => `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;

/** Where `place` is, as seen from `from`. */
export function whereIs(place: Place, from: Place): string {
  if (place.line === 0) return "";
  return ` (${place.file === from.file ? "line " : `${place.file}:`}${place.line})`;
}

export class Symbols {
  readonly globals = new Map<string, Global>();
  readonly schema: Schema;
  readonly varNames: string[] = [];
  private readonly fieldIndices: ReadonlyMap<string, number>[] = [];
  /** Names declared twice and fields of no known type. Their uses are not checked, to avoid cascading errors. */
  private readonly invalid = new Set<Global | Field>();

  constructor(
    declarations: readonly Declaration[],
    private readonly report: Report,
    readonly used: Set<string>,
  ) {
    let objects = 0;
    for (const declaration of declarations) {
      if (!("name" in declaration)) continue;
      const { kind, name } = declaration;
      if (kind === "param") this.declare({ kind, name, declaration: { ...declaration, kind } });
      if (kind === "var")
        this.declare({ kind, name, declaration: { ...declaration, kind }, index: this.varNames.push(name.text) - 1 });
      if (kind === "let") this.declare({ kind, name, declaration });
      if (kind === "object") this.declare({ kind, name, index: objects++ });
      if (kind === "enum") this.declareEnum(declaration);
    }
    this.schema = { objects: ofKind(declarations, "object").map((object) => this.objectType(object)), equations: [] };
  }

  find(text: string): Global | undefined {
    const global = this.globals.get(text);
    return global && this.invalid.has(global) ? abandon() : global;
  }

  /** As `find`, and counts as a use. */
  lookup(text: string): Global | undefined {
    const global = this.find(text);
    if (global) this.used.add(global.kind === "enum value" ? global.type.name : text);
    return global;
  }

  names(...kinds: Global["kind"][]): string[] {
    return ofKind([...this.globals.values()], ...kinds).map(({ name }) => name.text);
  }

  type({ text, place }: Name): Type {
    const primitive = PRIMITIVES.get(text);
    if (primitive) return primitive;
    const global = this.lookup(text);
    if (global?.kind === "enum") return global.type;
    if (global?.kind === "object") return partOf(global.index);
    const known = [...PRIMITIVES.keys(), ...this.names("enum", "object")];
    const message = global ? `"${text}" is ${aOrAn(global.kind)}, not a type` : `there is no type "${text}"`;
    return refuse(place, message, didYouMean(text, known, "a type is int, real, bool, string, an enum or an object"));
  }

  object({ text, place }: Name): number {
    const global = this.lookup(text);
    if (global?.kind === "object") return global.index;
    const objects = this.names("object");
    if (!global) refuse(place, `there is no object "${text}"`, didYouMean(text, objects, `declare "object ${text}"`));
    const mend =
      global.kind === "enum value" ? `state it as a field, as in "Person(state = ${text})"` : "name an object";
    return refuse(place, `"${text}" is ${aOrAn(global.kind)}, not an object`, didYouMean(text, objects, mend));
  }

  field(object: number, { text, place }: Name): number {
    const field = this.findField(object, text);
    if (field !== undefined) return field;
    const { name, fields } = this.schema.objects[object];
    const names = fields.map((other) => other.name);
    const mend = `${names.length > 0 ? `it has ${listed(names)}; ` : ""}declare "${text}" in "object ${name}"`;
    return refuse(place, `${name} has no field "${text}"`, didYouMean(text, names, mend));
  }

  findField(object: number, text: string): number | undefined {
    const { fields } = this.schema.objects[object];
    const field = this.fieldIndices[object].get(text);
    if (field === undefined) return undefined;
    return this.invalid.has(fields[field]) ? abandon() : field;
  }

  private declare(global: Global): void {
    const { text, place } = global.name;
    const first = this.globals.get(text);
    if (first) {
      this.invalid.add(first);
      const message = `"${text}" is already ${aOrAn(first.kind)}${whereIs(first.name.place, place)}`;
      this.report.fault(
        place,
        message,
        "rename one: params, vars, lets, enums, enum values and objects share their names",
      );
    } else this.globals.set(text, global);
    if (PRIMITIVES.has(text) && (global.kind === "enum" || global.kind === "object")) {
      this.report.fault(place, `"${text}" is a built-in type`, `give the ${global.kind} another name`);
    }
  }

  private declareEnum({ name, values }: Of<Declaration, "enum">): void {
    const type: EnumType = { kind: "enum", name: name.text, values: values.map(({ text }) => text) };
    if (values.length === 0) this.report.fault(name.place, `enum ${name.text} has no values`, "list at least one");
    this.declare({ kind: "enum", name, type });
    for (const value of values) this.declare({ kind: "enum value", name: value, type });
  }

  private objectType(object: Of<Declaration, "object">): ObjectType {
    const seen = new Set<string>();
    const fields = object.fields.map((declared) => {
      const field = this.fieldType(declared);
      if (!seen.has(field.name)) seen.add(field.name);
      else {
        this.invalid.add(field);
        this.report.fault(
          declared.name.place,
          `${object.name.text} has two fields "${field.name}"`,
          "rename or remove one",
        );
      }
      return field;
    });
    this.fieldIndices.push(new Map(fields.map(({ name }, index) => [name, index])));
    return { name: object.name.text, fields };
  }

  private fieldType({ name, type: written, unique, initial }: FieldDeclaration): Field {
    const type = this.report.attempt(() => this.type(written));
    const field = { name: name.text, type: type ?? INT, ...(unique && { unique }) };
    if (!type) this.invalid.add(field);
    else if (type.kind !== "part" && unique) {
      this.report.fault(name.place, `"${name.text}" is an attribute, and only a link can be unique`, 'remove "unique"');
    } else if (type.kind === "part" && initial) {
      this.report.fault(initial.place, `"${name.text}" is a link, so it has no default`, "give it in each create");
    }
    return field;
  }
}
