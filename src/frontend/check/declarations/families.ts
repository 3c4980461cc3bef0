// The indices of a family of observables: ranges of ints, the values of an enum, or the parts of a small table.
import type { Schema, Type, Value } from "../../../algebra/csets/schema.ts";
import type { Place } from "../../../model/errors.ts";
import { aggregate, constant, freeVariables, INT, mapChildren } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Builder, Expr, Model, Statement, Variable } from "../../../model/model.ts";
import { statementsIn } from "../../../model/statements.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { isNumber } from "../expressions/types.ts";
import { refuse } from "../report.ts";
import type { CheckContext, NameScope } from "../scope.ts";

export const TOO_MANY = [
  `a model may have at most ${LIMITS.observables} output columns`,
  "observe fewer values",
] as const;

/** What a builder's file holds in one field of an object, row by row. Only a caller with the files has one. */
export type FileLabels = (
  model: Pick<Model, "schema" | "schedule">,
  builder: Builder,
  place: Place,
  object: number,
  field: number,
) => readonly Value[] | undefined;

/** The labels of the parts of an object, if they are known before a run. */
export type PartLabels = (object: number) => readonly Value[] | undefined;

interface IndexRange {
  readonly type: Type;
  /** For parts, their labels. */
  readonly members: readonly Value[];
}

export const indicesOf = (family: Syntax.Family | undefined): Syntax.Family[] =>
  family ? [family, ...indicesOf(family.next)] : [];

/** The field that labels an object's parts: `id`, or else its first attribute. -1 if it has none. */
function labelField(schema: Schema, object: number): number {
  const { fields } = schema.objects[object];
  const attributes = fields.filter(({ type }) => type.kind !== "part");
  return fields.indexOf(attributes.find(({ name }) => name === "id") ?? attributes[0]);
}

function filledObjects(builder: Builder): number[] {
  if (!("graph" in builder)) return [builder.object];
  return builder.name === "grid" || "file" in builder
    ? [builder.graph.vertex, builder.graph.edge]
    : [builder.graph.edge];
}

/** Labels are known if only `init` makes the parts, each written out or in a file, and nothing changes them. */
export function partLabels(
  model: Pick<Model, "schema" | "schedule" | "rules" | "blocks">,
  fromFile?: FileLabels,
): PartLabels {
  const sure = new Set(model.blocks.flatMap(({ kind, body }) => (kind === "init" ? body : [])));
  const statements = statementsIn(model.blocks.flatMap(({ body }) => body));
  const effects = [...model.rules, ...statements];
  const find: PartLabels = (object) => {
    const field = labelField(model.schema, object);
    const labelsBy = (effect: (typeof effects)[number]): readonly (Value | undefined)[] => {
      const isSure = sure.has(effect as Statement);
      if ("builder" in effect) {
        if (!filledObjects(effect.builder).includes(object)) return [];
        return (isSure && fromFile?.(model, effect.builder, effect.place, object, field)) || [undefined];
      }
      const changed =
        "assignments" in effect &&
        effect.assignments.some(
          ({ target }) => target.kind === "field" && target.object === object && target.field === field,
        );
      if (changed) return [undefined];
      return ("creations" in effect ? effect.creations : []).flatMap(({ count, atom }) => {
        const label = atom.object === object && atom.fields[field].value;
        return label ? [isSure && !count && label.kind === "constant" ? label.value : undefined] : [];
      });
    };
    const found: ReturnType<typeof labelsBy>[] = [];
    for (const effect of effects) {
      // A matrix makes its parts only where there are none.
      const isMatrix =
        "builder" in effect && effect.builder.name === "matrix" && effect.builder.graph.vertex === object;
      const more = isMatrix && found.length > 0 ? [] : labelsBy(effect);
      if (more.length > 0) found.push(more);
    }
    const labels = found.flat();
    // A file fills in the parts whose ids it repeats.
    const written = effects.filter((effect) => !("builder" in effect)).flatMap(labelsBy);
    const isKey = model.schema.objects[object].fields[field].name === "id" ? written : labels;
    if (labels.length === 0 || labels.includes(undefined) || new Set(isKey).size < isKey.length) return undefined;
    return [...new Set(labels as Value[])];
  };
  const known = new Map<number, ReturnType<PartLabels>>();
  return (object) => (known.has(object) ? known : known.set(object, find(object))).get(object);
}

export function indexRange(family: Syntax.Family, labels: PartLabels, scope: NameScope): IndexRange {
  const { text } = family.name;
  if (family.kind === "range") {
    const [from, to] = scope.report.each(
      [family.from, family.to],
      (end) => scope.constant(end, INT, "an end of a family").value as number,
    );
    if (to - from >= LIMITS.observables) refuse(family.to.place, ...TOO_MANY);
    return { type: INT, members: Array.from({ length: Math.max(0, to - from + 1) }, (_, i) => from + i) };
  }
  const type = scope.symbols.type(family.type);
  const { text: name, place } = family.type;
  const listed = (of: Type) =>
    family.members &&
    scope.report.each(family.members, (member) => scope.constant(member, of, "a member of a family").value);
  if (type.kind === "enum") return { type, members: listed(type) ?? type.values };
  if (type.kind !== "part")
    refuse(place, `"${name}" is not an enum or an object`, `name one, or write [${text} = 1 to n]`);
  const field =
    scope.schema.objects[type.object].fields[labelField(scope.schema, type.object)] ??
    refuse(place, `${name} has no attribute to name its columns by`, `declare "id: string" in "object ${name}"`);
  const members =
    listed(field.type) ??
    labels(type.object) ??
    refuse(
      place,
      `the columns must be known before a run, and the parts of ${name} are not`,
      `create each in "init" with its own "${field.name}", or list the ones to observe, as in [${text}: ${name} { ${field.type.kind === "string" ? '"a", "b"' : field.type.kind === "enum" ? field.type.values[0] : "1, 2"} }]`,
    );
  return { type, members };
}

/** The value of one column. An index that is a part is looked up by its label, and gives an empty cell if it is gone. */
export function atMember(
  value: Expr,
  { type, variable }: IndexRange & { variable: Variable },
  member: Value,
  place: Place,
  context: CheckContext,
): Expr {
  if (type.kind !== "part")
    return context.expander.expand(value, place, new Map([[variable.id, constant(member, type)]]));
  const { schema } = context.symbols;
  const field = labelField(schema, type.object);
  const label = constant(member, schema.objects[type.object].fields[field].type);
  const atom = { ...variable, object: type.object, fields: [{ field, value: label }] };
  const lookedUp = (expr: Expr): Expr => {
    if (expr.kind === "draw") return mapChildren(expr, lookedUp);
    const term = inDeltas(expr);
    if (!freeVariables(term).has(variable.id)) return term;
    if (!isNumber(term.type)) refuse(place, "a family over parts gives numbers", 'write "if ... then 1 else 0"');
    return aggregate("max", term.type, { atoms: [atom], conditions: [] }, term);
  };
  // A delta reads no atom from outside it, so it has a look-up of its own.
  const inDeltas = (expr: Expr): Expr => mapChildren(expr, expr.kind === "delta" ? lookedUp : inDeltas);
  return context.expander.expand(lookedUp(value), place);
}

/** The family with the labels that came from a file written out, so that checking it again needs no file. */
export function withMembers(family: Syntax.Family, fromFile: PartLabels, context: CheckContext): Syntax.Family {
  const rest = family.next && { next: withMembers(family.next, fromFile, context) };
  const type = family.kind === "enum" && !family.members ? context.symbols.type(family.type) : undefined;
  if (family.kind !== "enum" || type?.kind !== "part") return { ...family, ...rest };
  const { schema } = context.symbols;
  const { kind } = schema.objects[type.object].fields[labelField(schema, type.object)].type;
  const { place } = family.type;
  const members = fromFile(type.object)?.map((value): Syntax.Expr => {
    if (typeof value === "number") return { kind: "number", value, real: kind === "real", place };
    if (typeof value === "boolean") return { kind: "bool", value, place };
    return kind === "enum" ? { kind: "name", text: value, place } : { kind: "string", value, place };
  });
  return { ...family, ...(members && { members }), ...rest };
}
