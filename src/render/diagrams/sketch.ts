// What a rule's picture shows: L, I, R and each drawn condition as parts, their stated attributes and their links.
import { objectOf } from "../../model/expressions.ts";
import type { Atom, Expr, Model, Pattern, Rule } from "../../model/model.ts";
import { show } from "../../model/text/show.ts";

/** An attribute's value, or a link. A link that can be drawn has the key of its target. */
export interface SketchedField {
  readonly field: number;
  readonly text: string;
  readonly target?: string;
  readonly changed?: boolean;
}

export interface SketchedPart {
  readonly name: string;
  readonly object: number;
  /**
   * A `reached` part is no atom of this pattern: it lies at the end of a link, or in the outer match.
   * A part of L is `cloned`, and one of R `merged`, if several parts of I go to it. Its name is all of theirs.
   */
  readonly role: "kept" | "deleted" | "created" | "reached" | "cloned" | "merged";
  readonly basis?: boolean;
  /** How many are created. */
  readonly count?: string;
  readonly facts: readonly SketchedField[];
}

/** Parts by their keys. */
export type Sketch = ReadonlyMap<string, SketchedPart>;

const keyOf = ({ id }: { id: number }) => String(id);
const partAt = (sketch: Sketch, key: string) => sketch.get(key) as SketchedPart;

class Sketcher {
  readonly parts = new Map<string, SketchedPart>();
  /** Atoms refer to each other in any order, so a field is stated when first needed, and only once. */
  private readonly stating = new Set<Atom["fields"][number]>();

  constructor(
    private readonly model: Model,
    private readonly atoms: readonly Atom[],
  ) {
    for (const atom of atoms)
      this.parts.set(keyOf(atom), { name: atom.name, object: atom.object, role: "kept", facts: [] });
    for (const atom of atoms) for (const stated of atom.fields) this.state(atom, stated);
  }

  /** The key of the part that `expr` gives, which is added if need be, with the links that lead to it. */
  reach(expr: Expr): string {
    const key = expr.kind === "variable" ? keyOf(expr) : show(this.model, expr);
    if (expr.kind === "field") {
      const from = this.reach(expr.of);
      const atom = this.atoms.find((one) => keyOf(one) === from);
      const stated = atom?.fields.find(({ field }) => field === expr.field);
      if (atom && stated) this.state(atom, stated);
      const known = this.parts.get(from)?.facts.find(({ field }) => field === expr.field)?.target;
      if (known) return known;
      this.add(from, { field: expr.field, text: this.fieldName(expr.object, expr.field), target: key });
    }
    if (!this.parts.has(key)) {
      this.parts.set(key, { name: show(this.model, expr), object: objectOf(expr), role: "reached", facts: [] });
    }
    return key;
  }

  fact(object: number, field: number, value: Expr, op = "="): SketchedField {
    const name = this.fieldName(object, field);
    return value.type.kind === "part"
      ? { field, text: name, target: this.reach(value) }
      : { field, text: `${name} ${op} ${show(this.model, value)}` };
  }

  private state(atom: Atom, stated: Atom["fields"][number]): void {
    if (this.stating.has(stated)) return;
    this.stating.add(stated);
    this.add(keyOf(atom), this.fact(atom.object, stated.field, stated.value));
  }

  private add(key: string, fact: SketchedField): void {
    const part = this.parts.get(key);
    if (!part || part.facts.some(({ field, target }) => field === fact.field && target && target === fact.target))
      return;
    this.parts.set(key, { ...part, facts: [...part.facts, fact] });
  }

  private fieldName(object: number, field: number): string {
    return this.model.schema.objects[object].fields[field].name;
  }
}

export const sketchPattern = (model: Model, { atoms }: Pattern): Sketch => new Sketcher(model, atoms).parts;

/** I forgets the fields that the rule sets, and R gives them anew. */
export function sketchSpan(model: Model, rule: Rule): { L: Sketch; I: Sketch; R: Sketch } {
  const sketcher = new Sketcher(model, rule.pattern.atoms);
  const sets = rule.assignments.flatMap(({ target, op, value }) =>
    target.kind === "field"
      ? { key: sketcher.reach(target.of), fact: sketcher.fact(target.object, target.field, value, op) }
      : [],
  );
  const created = new Map(
    rule.creations.map(({ atom, count }): [string, SketchedPart] => {
      const given = rule.clones?.find(({ as }) => as === atom.id)?.given;
      const facts = atom.fields
        .filter(({ field }) => given?.includes(field) ?? true)
        .map(({ field, value }) => ({ ...sketcher.fact(atom.object, field, value), changed: true }));
      const { name, object } = atom;
      return [keyOf(atom), { name, object, role: "created", count: count && show(model, count), facts }];
    }),
  );
  const basis = new Set(rule.pattern.atoms.slice(0, rule.basis ?? 0).map(keyOf));
  const deleted = new Set(rule.deleted.map(String));

  const [L, I, R] = [new Map<string, SketchedPart>(), new Map<string, SketchedPart>(), new Map<string, SketchedPart>()];
  for (const [key, found] of sketcher.parts) {
    if (created.has(key)) continue;
    const part: SketchedPart = { ...found, basis: basis.has(key), role: deleted.has(key) ? "deleted" : found.role };
    const news = sets.filter((set) => set.key === key).map(({ fact }) => ({ ...fact, changed: true }));
    const goes = ({ field, target = "" }: SketchedField) =>
      deleted.has(target) || news.some((set) => set.field === field);
    L.set(key, { ...part, facts: part.facts.map((fact) => ({ ...fact, changed: goes(fact) })) });
    if (deleted.has(key)) continue;
    const kept = part.facts.filter((fact) => !goes(fact));
    I.set(key, { ...part, facts: kept });
    R.set(key, { ...part, facts: [...kept, ...news] });
  }
  for (const [key, part] of created) R.set(key, part);

  for (const clone of rule.clones ?? []) {
    const [of, as] = [clone.of, clone.as].map(String);
    const [original, copy] = [partAt(L, of), partAt(R, as)];
    const kept = partAt(sketcher.parts, of).facts.filter(
      ({ field, target = "" }) => !clone.given.includes(field) && !deleted.has(target),
    );
    L.set(of, { ...original, name: `${original.name} = ${copy.name}`, role: "cloned" });
    I.set(as, { ...copy, role: "kept", facts: kept });
    R.set(as, { ...copy, role: "kept", facts: [...kept, ...copy.facts] });
  }
  for (const merge of rule.merges ?? []) {
    const [from, into] = [merge.from, merge.into].map(String);
    const [goes, stays] = [partAt(R, from), partAt(R, into)];
    // The part that goes hands on none of its fields.
    const before = L.get(from);
    if (before) L.set(from, { ...before, facts: before.facts.map((fact) => ({ ...fact, changed: true })) });
    I.set(from, { ...partAt(I, from), facts: [] });
    R.delete(from);
    R.set(into, { ...stays, name: `${goes.name} = ${stays.name}`, role: "merged" });
    const redirected = (fact: SketchedField) => (fact.target === from ? { ...fact, target: into } : fact);
    for (const [key, part] of R) R.set(key, { ...part, facts: part.facts.map(redirected) });
  }
  return { L, I, R };
}
