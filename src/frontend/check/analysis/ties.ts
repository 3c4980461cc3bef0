// Rules whose simultaneous firings would overdraw a stock or overfill a ward, since all of them read one state.
import { linksInto, type Schema } from "../../../algebra/csets/schema.ts";
import { copiedObjects, isRemoved, mergesOf, objectsPointingAt } from "../../../model/cloning.ts";
import {
  atomRef,
  children,
  contains,
  fieldOf,
  freeVariables,
  patternExprs,
  substitute,
} from "../../../model/expressions.ts";
import type { Assignment, Atom, Expr, Model, Pattern, Rule, Timer } from "../../../model/model.ts";
import type { Declaration } from "../../../model/syntax.ts";
import { FORMS } from "../../../random/distributions.ts";
import { equalities, MatchFacts } from "./facts.ts";
import { readsOf, ruleReads, sameColumn, statedFields } from "./reads.ts";

type Connection = Extract<Expr, { kind: "connected" | "component_size" }>;

/** A var, a field, a connection, or an outermost aggregate, which `require` and `forbid` are too. */
type TestedQuantity = Extract<Expr, { kind: "var" | "field" | "aggregate" }> | Connection;

const isConnection = (expr: Expr): expr is Connection => expr.kind === "connected" || expr.kind === "component_size";

function quantitiesIn(expr: Expr): TestedQuantity[] {
  if (expr.kind === "aggregate" || expr.kind === "var") return [expr];
  return [...(expr.kind === "field" || isConnection(expr) ? [expr] : []), ...children(expr).flatMap(quantitiesIn)];
}

const patternsIn = (expr: Expr): Pattern[] => [
  ...(expr.kind === "aggregate" ? [expr.pattern] : []),
  ...children(expr).flatMap(patternsIn),
];

/** The parts that an `if` may give. */
const branches = (part: Expr): Expr[] =>
  part.kind === "apply" && part.op === "if" ? part.args.slice(1).flatMap(branches) : [part];

/** What one firing of a rule does to the quantities that the rule's condition tests. */
class FiringAnalysis {
  private readonly facts: MatchFacts;
  private readonly atoms: ReadonlySet<number>;
  /** With the rule's lets written out. */
  private readonly assignments: readonly Assignment[];
  private readonly created: readonly Atom[];
  /** The atoms that it deletes or merges away. */
  private readonly going: readonly Atom[];
  /** The objects whose unmatched parts it may delete by a cascade, copy, or point elsewhere by a merge. */
  private readonly swept: ReadonlySet<number>;
  /** The quantities that the condition tests and the firing may change. */
  readonly moved: readonly TestedQuantity[];

  constructor(
    readonly rule: Rule,
    private readonly schema: Schema,
  ) {
    const { pattern, lets } = rule;
    this.facts = new MatchFacts(pattern, schema);
    this.atoms = new Set(pattern.atoms.map(({ id }) => id));
    const values = new Map<number, Expr>();
    for (const { variable, value } of lets) {
      if (value.kind === "variable" || value.kind === "field") values.set(variable.id, substitute(value, values));
    }
    this.assignments = rule.assignments.map(({ target, op, value }) => ({
      target: target.kind === "field" ? { ...target, of: substitute(target.of, values) } : target,
      op,
      value: substitute(value, values),
    }));
    this.created = rule.creations.map(({ atom }) => ({
      ...atom,
      fields: atom.fields.map(({ field, value }) => ({ field, value: substitute(value, values) })),
    }));
    const deleted = pattern.atoms.filter(({ id }) => rule.deleted.includes(id));
    this.going = pattern.atoms.filter((atom) => isRemoved(rule, atom));
    this.swept = new Set([
      ...objectsPointingAt(schema, rule.dangling === "cascade" ? deleted.map(({ object }) => object) : []),
      ...(rule.clones ?? []).flatMap((clone) => [...copiedObjects(schema, rule, clone)]),
      ...mergesOf(rule).flatMap(({ from }) => linksInto(schema, from.object).map(({ object }) => object)),
    ]);
    const tested = [...statedFields(pattern, schema), ...patternExprs(pattern)].flatMap(quantitiesIn);
    this.moved = tested.filter((quantity) => this.moves(quantity));
  }

  /** Whether two of the rule's firings can test one quantity and yet be in no conflict. */
  shares(quantity: TestedQuantity): boolean {
    const { pattern, basis } = this.rule;
    // A complex belongs to none of its parts alone.
    const named =
      quantity.kind === "field" ? [quantity.of] : contains(quantity, isConnection) ? [] : this.partsNamed(quantity);
    const determined = this.facts.determinedBy(named);
    if (pattern.atoms.slice(0, basis).every((atom) => determined(atomRef(atom)))) return false;
    const isUnique = (object: number, field: number) => this.schema.objects[object].fields[field].unique;
    // Each of these is a conflict between any two firings that agree on the named parts.
    return !(
      this.going.some((atom) => determined(atomRef(atom))) ||
      this.created.some(({ object, fields }) =>
        fields.some(({ field, value }) => isUnique(object, field) && determined(value)),
      ) ||
      this.assignments.some(({ target, op, value }) => {
        if (op !== "=") return false;
        if (target.kind === "var") return ruleReads(this.rule, this.schema).some((read) => sameColumn(read, target));
        return determined(target.of) || (isUnique(target.object, target.field) && determined(value));
      })
    );
  }

  /** Whether it tests this var and changes it by `+=` or `-=`, which is no conflict with another rule that does. */
  addsTo(quantity: TestedQuantity): boolean {
    return (
      quantity.kind === "var" &&
      this.moved.some((own) => own.kind === "var" && sameColumn(own, quantity)) &&
      this.assignments.some(({ target, op }) => op !== "=" && sameColumn(target, quantity))
    );
  }

  /** Whether it reads no atom but the rule's own. */
  private isOuter(expr: Expr): boolean {
    return [...freeVariables(expr)].every((id) => this.atoms.has(id));
  }

  /**
   * The parts of the rule's match that an aggregate is about. `q != p` and `group = p.group` do not make it p's own:
   * it is still the count of a whole ward or group.
   */
  private partsNamed(expr: Expr): Expr[] {
    if (expr.type.kind === "part" && this.isOuter(expr)) return [expr];
    const isKey = (side: Expr) => side.kind === "field" && side.type.kind !== "part";
    const stated = expr.kind === "aggregate" ? expr.pattern.atoms.flatMap(({ fields }) => fields) : [];
    const op = expr.kind === "apply" && expr.op;
    const namesNothing = (child: Expr) =>
      op === "!="
        ? isKey(child) || child.type.kind === "part"
        : isKey(child) && (op === "==" || stated.some(({ value }) => value === child));
    return children(expr).flatMap((child) => (namesNothing(child) ? [] : this.partsNamed(child)));
  }

  private writes(read: Assignment["target"]): boolean {
    return this.assignments.some(({ target }) => {
      if (!sameColumn(target, read)) return false;
      if (target.kind === "var" || read.kind === "var" || !this.isOuter(read) || !this.isOuter(target)) return true;
      return branches(target.of).some((a) => branches(read.of).some((b) => this.facts.same(a, b)));
    });
  }

  /** Whether it may change what the parts of this object join. */
  private rejoins(object: number): boolean {
    return (
      this.swept.has(object) ||
      [...this.created, ...this.going].some((atom) => atom.object === object) ||
      this.assignments.some(
        ({ target }) => target.kind === "field" && target.object === object && target.type.kind === "part",
      )
    );
  }

  private moves(quantity: TestedQuantity): boolean {
    if (contains(quantity, (expr) => isConnection(expr) && expr.through.some((object) => this.rejoins(object))))
      return true;
    if (isConnection(quantity)) return false;
    if (quantity.kind !== "aggregate") return this.writes(quantity);
    const patterns = patternsIn(quantity);
    const inner = new Set(patterns.flatMap(({ atoms }) => atoms.map(({ id }) => id)));
    const reads = readsOf(quantity, this.schema);
    const ownerOf = (read: Expr) => (read.kind === "field" && read.of.kind === "variable" ? read.of.id : -1);
    return (
      reads.some((read) => !inner.has(ownerOf(read)) && this.writes(read)) ||
      patterns.some((pattern) =>
        pattern.atoms.some((atom) =>
          this.changesPartOf(
            atom,
            pattern,
            reads.filter((read) => ownerOf(read) === atom.id),
          ),
        ),
      )
    );
  }

  /** Whether it creates, deletes or changes a part that an aggregate's atom may stand for, before or after. */
  private changesPartOf(atom: Atom, pattern: Pattern, reads: readonly Assignment["target"][]): boolean {
    const { facts, schema } = this;
    const wanted = equalities(pattern, schema).flatMap(([left, value]) =>
      left.kind === "field" && left.of.kind === "variable" && left.of.id === atom.id && this.isOuter(value)
        ? [{ field: left.field, value }]
        : [],
    );
    const fits = (heldIn: (field: number) => Expr | undefined) =>
      wanted.every(({ field, value }) => {
        const held = heldIn(field);
        return !held || !facts.differ(held, value) || (held.type.kind === "part" && !this.isOuter(held));
      });
    const before = (part: Expr) => (field: number) => facts.stated(fieldOf(schema, part, field));
    const after = (part: Expr) => (field: number) => {
      const written = this.assignments.find(({ target }) => facts.same(target, fieldOf(schema, part, field)));
      if (!written) return before(part)(field);
      return written.op === "=" ? written.value : undefined;
    };
    return (
      this.created.some(({ object, fields }) => object === atom.object && fits((field) => fields[field].value)) ||
      this.going.some((gone) => gone.object === atom.object && fits(before(atomRef(gone)))) ||
      this.swept.has(atom.object) ||
      this.assignments.some(
        ({ target }) =>
          target.kind === "field" &&
          reads.some((read) => sameColumn(read, target)) &&
          (fits(before(target.of)) || fits(after(target.of))),
      )
    );
  }
}

export const TIES_MEND =
  'add "ties in_turn" to fire them one at a time, testing the condition again for each, or "ties together" if they should all see the same value';

/** Whether two clocks of this timer can ring at one instant of continuous time. */
const canTie = (timer: Timer): boolean =>
  timer.kind === "delay" || (timer.kind === "drawn" && FORMS[timer.distribution.form].discrete);

/** Of rules that may fire in one round, each that states no `ties` and moves a shared quantity that it tests. */
export function undecidedTies(round: readonly Rule[], schema: Schema): { rule: Rule; quantity: Expr }[] {
  const live = round.filter(({ pattern }) => !pattern.conditions.some((c) => c.kind === "constant" && !c.value));
  const firings = live.map((rule) => new FiringAnalysis(rule, schema)).filter(({ moved }) => moved.length > 0);
  return firings.flatMap((firing) => {
    if (firing.rule.ties) return [];
    const rivalled = (quantity: TestedQuantity) =>
      firing.addsTo(quantity) && firings.some((other) => other !== firing && other.addsTo(quantity));
    const quantity = firing.moved.find((moved) => firing.shares(moved) || rivalled(moved));
    return quantity ? [{ rule: firing.rule, quantity }] : [];
  });
}

export const undecidedUnderEvents = ({ rules, schema }: Pick<Model, "rules" | "schema">) =>
  undecidedTies(
    rules.filter(({ timer }) => canTie(timer)),
    schema,
  );

/** A stepped model's declarations with `ties together` in each rule that `update events` would refuse, and their names. */
export function withTiesTogether(model: Model): { declarations: Declaration[]; rules: string[] } {
  const rules = undecidedUnderEvents(model).map(({ rule }) => rule.name);
  const declarations = model.declarations.map((declaration): Declaration => {
    if (declaration.kind !== "rule" || !rules.includes(declaration.name.text)) return declaration;
    const { place, clauses } = declaration;
    return { ...declaration, clauses: [...clauses, { kind: "ties", policy: { text: "together", place }, place }] };
  });
  return { declarations, rules };
}
