// The clauses that do what a span's legs do to the parts that it keeps: clone, create, set and merge.
import { type Part, showPart } from "../../algebra/csets/cset.ts";
import { isVariable } from "../../algebra/csets/terms.ts";
import { fibres } from "../../algebra/morphisms/homomorphism.ts";
import { imageOf } from "../../algebra/morphisms/subobjects.ts";
import { settledParts } from "../../algebra/rewriting/cloning.ts";
import type { Rule } from "../../algebra/rewriting/rule.ts";
import { objectsPointingAt } from "../../model/cloning.ts";
import type * as Syntax from "../../model/syntax.ts";
import type { BuilderContext } from "../builder/context.ts";
import { chain, named, written } from "../builder/expressions/node.ts";
import { NamedInstance, refuse, type StatedField, samePart, targetOf } from "./named-instance.ts";

type LetClause = Extract<Syntax.Clause, { kind: "let" }>;

/** The value of each of R's cells. A variable that L lacks is worked out once, in a `let`. */
function valuesOf(
  cells: readonly StatedField[],
  L: NamedInstance,
  R: NamedInstance,
  values: object,
  context: BuilderContext,
) {
  const { place } = L;
  const unused = new Map(Object.entries(values));
  const lets = new Map<string, LetClause>();
  const stored = (cell: StatedField): Syntax.Expr => {
    if (!isVariable(cell.term)) return R.value(cell);
    const { variable } = cell.term;
    const matched = L.binder(variable);
    if (matched) return L.read(matched);
    const bound = lets.get(variable) ?? {
      kind: "let",
      name: named(context.fresh("value"), place),
      value: written(
        unused.get(variable) ??
          refuse(place, `R's variable ${variable} is not in L, so it needs a value`, 'give it in "values"'),
        place,
        cell.type,
      ),
      place,
    };
    lets.set(variable, bound);
    unused.delete(variable);
    return { kind: "name", text: bound.name.text, place };
  };
  const stated = cells.map((cell) => ({ cell, value: stored(cell) }));
  for (const variable of unused.keys()) {
    refuse(place, `${variable} is given a value, but is no variable that R has and L lacks`, "remove it");
  }
  return { stated, lets: [...lets.values()] };
}

/** A span read as atoms. Of the rows of I over a part of L, the first is that part and the others are its clones. */
class NamedSpan {
  readonly I: NamedInstance;
  readonly R: NamedInstance;
  private readonly overL: number[][][];
  private readonly overR: number[][][];

  constructor(
    readonly rule: Rule,
    readonly L: NamedInstance,
    private readonly context: BuilderContext,
  ) {
    const { left, right } = rule;
    [this.overL, this.overR] = [fibres(left), fibres(right)];
    this.I = new NamedInstance(left.dom, context, L.place, (part) =>
      this.isClone(part) ? undefined : L.ref(imageOf(left, part)),
    );
    this.R = new NamedInstance(right.codom, context, L.place, (part) => {
      const [stays] = this.origins(part);
      return stays && this.I.ref(stays);
    });
  }

  isClone(part: Part): boolean {
    return this.overL[part.object][imageOf(this.rule.left, part).row][0] !== part.row;
  }

  /** The parts of I that become a part of R. The first stays, and the others are merged into it. */
  origins({ object, row }: Part): Part[] {
    return this.overR[object][row].map((row) => ({ object, row }));
  }

  /** Whether the part that stays has this cell of R without being given it. */
  inherits(cell: StatedField): boolean {
    const [stays] = this.origins(cell);
    const kept = stays && this.I.cell(stays, cell.field);
    const target = kept && targetOf(kept);
    return target ? !this.isClone(target) && !this.isClone(stays) : kept !== undefined;
  }

  /** `clone` would copy every part that points at the original, but I lists the copies of those that L shows doing so. */
  exceptions(cloned: number): Syntax.Pattern[] {
    const { L, context, overL } = this;
    const copied = objectsPointingAt(L.schema, [cloned]);
    return settledParts(this.rule.left)
      .filter(({ object, row }) => copied.has(object) && overL[object][row].length === 1)
      .map((part) => {
        const object = named(L.schema.objects[part.object].name, L.place);
        const name = named(context.fresh(object.text), L.place);
        return { atoms: [{ name, object, fields: [] }], where: chain("==", [{ kind: "name", ...name }, L.ref(part)]) };
      });
  }

  /** Parts can be merged only if they agree on each field that R leaves open. Links agree if they will after merging. */
  agreements(): Syntax.Expr[] {
    const { L, I, R, rule } = this;
    const merged = R.parts.map((part) => this.origins(part).filter((origin) => !this.isClone(origin)));
    const isAmong = (value: Syntax.Expr, parts: readonly Part[]) =>
      chain(
        "or",
        parts.map((part) => chain("==", [value, I.ref(part)])),
      );
    return R.parts.flatMap((part) => {
      const [first, ...others] = this.origins(part).map((origin) => imageOf(rule.left, origin));
      return L.schema.objects[part.object].fields.flatMap(({ type }, field) =>
        others
          .filter((other) => !R.cell(part, field) && !samePart(other, first))
          .map((other) => {
            const both = [first, other].map((owner) => L.read({ ...owner, field }));
            const joined = merged.filter(
              (all) => all.length > 1 && type.kind === "part" && all[0].object === type.object,
            );
            const alike = joined.map((all) =>
              chain(
                "and",
                both.map((value) => isAmong(value, all)),
              ),
            );
            return chain("or", [chain("==", both), ...alike]);
          }),
      );
    });
  }
}

export function changing(rule: Rule, L: NamedInstance, values: object, context: BuilderContext): Syntax.Clause[] {
  const { place, schema } = L;
  const span = new NamedSpan(rule, L, context);
  const { I, R } = span;
  for (const part of I.parts) {
    const before = imageOf(rule.left, part);
    const lost = L.cells.find((cell) => samePart(cell, before) && !R.cell(imageOf(rule.right, part), cell.field));
    if (!lost) continue;
    const message = `${showPart(schema, lost)} of L would lose its ${schema.objects[lost.object].fields[lost.field].name}`;
    refuse(place, message, "keep the field in I, or state it in R");
  }

  const given = R.cells.filter((cell) => !span.inherits(cell));
  const { stated, lets } = valuesOf(given, L, R, values, context);
  const clones = I.parts
    .filter((part) => span.isClone(part))
    .map((part): Syntax.Clause => {
      const after = imageOf(rule.right, part);
      const { fields } = R.atom(after, samePart(span.origins(after)[0], part) ? stated : []);
      const of = L.name(imageOf(rule.left, part));
      return { kind: "clone", of, as: I.name(part), fields, except: span.exceptions(part.object), place };
    });
  const creations = R.parts
    .filter((part) => span.origins(part).length === 0)
    .map((part) => ({ atom: R.atom(part, stated) }));
  const assignments = stated.flatMap(({ cell, value }) => {
    const [stays] = span.origins(cell);
    return stays && !span.isClone(stays) ? { target: R.read(cell), op: "=" as const, value } : [];
  });
  const merges = R.parts.flatMap((part) =>
    span
      .origins(part)
      .slice(1)
      .map((from): Syntax.Clause => ({ kind: "merge", from: I.name(from), into: R.name(part), place })),
  );
  return [
    ...span.agreements().map((value) => ({ kind: "when" as const, value, place })),
    ...lets,
    ...clones,
    ...(creations.length > 0 ? [{ kind: "create" as const, creations, place }] : []),
    ...(assignments.length > 0 ? [{ kind: "set" as const, assignments, place }] : []),
    ...merges,
  ];
}
