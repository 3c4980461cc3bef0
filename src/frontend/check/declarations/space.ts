// The model's space, the forms that measure in it, and the wrapping of what is written to a coordinate.
import type { Place } from "../../../model/errors.ts";
import { apply, constant, fieldOf, isRandom, REAL } from "../../../model/expressions.ts";
import type { Assignment, Creation, Expr, Model, Space, Statement } from "../../../model/model.ts";
import { axisOf } from "../../../model/space.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { fold } from "../expressions/fold.ts";
import { constantSite } from "../expressions/sites.ts";
import { sortName } from "../expressions/types.ts";
import { listed, refuse } from "../report.ts";
import type { CheckContext, NameScope } from "../scope.ts";
import { ofKind, whereIs } from "../symbols.ts";

const fieldsFor = (axes: Space["axes"]) => axes.map(({ name }) => `${name}: real`).join(", ");

function axis({ name, length: written }: Syntax.Axis, context: CheckContext): Space["axes"][number] {
  if (!written) return { name: name.text };
  const what = "the length of an axis";
  const length = context.scope(constantSite(what)).constant(written, REAL, what);
  if (Number(length.value) > 0 && Number.isFinite(length.value)) return { name: name.text, length };
  return refuse(
    written.place,
    `${what} must be finite and above 0, not ${length.value}`,
    'for an open axis, leave out "wrap"',
  );
}

export function space(context: CheckContext): Space | undefined {
  const [first, second] = ofKind(context.declarations, "space");
  if (!first) return undefined;
  if (second)
    refuse(second.place, `the model already has a space${whereIs(first.place, second.place)}`, "keep one of them");
  if (first.axes.length < 1 || first.axes.length > 3) {
    refuse(first.place, `a space has one to three axes, not ${first.axes.length}`, 'write "space { x, y }"');
  }
  const axes = context.report.each(first.axes, (each, i) => {
    const { text, place } = each.name;
    if (first.axes.findIndex(({ name }) => name.text === text) < i)
      refuse(place, `there are two axes "${text}"`, "rename one");
    return axis(each, context);
  });
  const coordinates = context.symbols.schema.objects.map(({ fields }, object) => {
    const found = axes.map(({ name }) => context.symbols.findField(object, name) ?? -1);
    return found.every((field) => fields[field]?.type.kind === "real") ? found : undefined;
  });
  if (!coordinates.some(Boolean))
    refuse(first.place, "no object lives in this space", `give one the fields ${fieldsFor(axes)}`);
  return { axes, coordinates };
}

function requireSpace(form: string, place: Place, scope: NameScope): Space {
  scope.permit("state", place);
  return (
    space(scope.context) ??
    refuse(place, `${form} needs a space`, 'declare one, as in "space { x wrap 100, y wrap 100 }" or "space { x, y }"')
  );
}

export function distance(written: readonly Syntax.Expr[], place: Place, scope: NameScope): Expr {
  const { axes, coordinates } = requireSpace("distance", place, scope);
  const ends = scope.report.each(written, (syntax) => {
    const value = scope.expr(syntax);
    const { type } = value;
    if (type.kind !== "part") {
      refuse(
        syntax.place,
        `this is ${sortName(scope.schema, type)}, not a part`,
        "write distance(a, b), or offset(a.x, b.x) along one axis",
      );
    }
    const { name } = scope.schema.objects[type.object];
    const fields =
      coordinates[type.object] ??
      refuse(
        syntax.place,
        `${name} does not live in the space`,
        `declare ${fieldsFor(axes)} in "object ${name}", or follow a link to a part that has them`,
      );
    // A part that is picked at random is picked once, and not for each axis.
    const variable = isRandom(value) ? scope.context.expander.variable("end") : undefined;
    const part: Expr = variable ? { kind: "variable", type, ...variable } : value;
    return { variable, value, at: fields.map((field) => fieldOf(scope.schema, part, field)) };
  });
  const args = axes.flatMap(({ length }, i) => [ends[0].at[i], ends[1].at[i], length ?? constant(Infinity, REAL)]);
  return ends.reduceRight<Expr>(
    (body, { variable, value }) => (variable ? { kind: "bind", type: REAL, variable, value, body } : body),
    apply("distance", REAL, ...args),
  );
}

export function offset(written: readonly Syntax.Expr[], place: Place, scope: NameScope): Expr {
  const declared = requireSpace("offset", place, scope);
  const [from, to] = scope.report.each(written, (syntax) => scope.typed(syntax, REAL, "an argument of offset"));
  const axes = [
    ...new Set([from, to].flatMap((end) => (end.kind === "field" && axisOf(declared, end.object, end.field)) || [])),
  ];
  if (axes.length !== 1) {
    const message =
      axes.length === 0
        ? "offset needs a part's coordinate, to know its axis"
        : `offset goes along one axis, and these are on ${listed(axes.map(({ name }) => name))}`;
    const { name } = axes[0] ?? declared.axes[0];
    refuse(place, message, `write offset(a.${name}, b.${name})`);
  }
  return axes[0].length ? apply("offset", REAL, from, to, axes[0].length) : apply("-", REAL, to, from);
}

/** Brings what is written to a coordinate into its axis. An increment stays one, so that those of a round add up. */
export function withWrapping<M extends Pick<Model, "space" | "defaults" | "rules" | "blocks">>(model: M): M {
  if (!model.space) return model;
  const lengthOf = (object: number, field: number) => axisOf(model.space, object, field)?.length;
  const stored = (object: number, field: number, value: Expr) => {
    const length = lengthOf(object, field);
    return length ? fold("wrap", REAL, [value, length]) : value;
  };
  const creation = ({ atom, ...rest }: Creation): Creation => {
    const fields = atom.fields.map(({ field, value }) => ({ field, value: stored(atom.object, field, value) }));
    return { ...rest, atom: { ...atom, fields } };
  };
  const assignment = (one: Assignment): Assignment => {
    const { target, op, value } = one;
    if (target.kind !== "field") return one;
    if (op === "=") return { ...one, value: stored(target.object, target.field, value) };
    const wrap = lengthOf(target.object, target.field);
    return wrap ? { ...one, wrap } : one;
  };
  const statement = (one: Statement): Statement => {
    if (one.kind === "create") return { ...one, creations: one.creations.map(creation) };
    if (one.kind === "set") return { ...one, assignments: one.assignments.map(assignment) };
    if (one.kind === "for") return { ...one, body: one.body.map(statement) };
    return one.kind === "if" ? { ...one, yes: one.yes.map(statement), no: one.no.map(statement) } : one;
  };
  return {
    ...model,
    defaults: model.defaults.map((fields, object) =>
      fields.map((value, field) => value && stored(object, field, value)),
    ),
    rules: model.rules.map((rule) => ({
      ...rule,
      creations: rule.creations.map(creation),
      assignments: rule.assignments.map(assignment),
    })),
    blocks: model.blocks.map((block) => ({ ...block, body: block.body.map(statement) })),
  };
}
