// What an expression can see and do at the place where it stands.
import type { Schema, Type, Value } from "../../algebra/csets/schema.ts";
import type { Place } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Expr, Model, Variable } from "../../model/model.ts";
import { type Constant, originOf, withOrigin } from "../../model/origins.ts";
import type * as Syntax from "../../model/syntax.ts";
import type { Trace } from "../../model/varying.ts";
import { Expander, PATTERN_DEPTH, refuseDepth, withinLimits } from "./expressions/expand.ts";
import { settle } from "./expressions/fold.ts";
import { constantSite, type ExprSite, FEATURES, type Feature } from "./expressions/sites.ts";
import { conversion, fits, type Sort, sortName } from "./expressions/types.ts";
import { abandon, type Report, refuse } from "./report.ts";
import { aOrAn, Symbols, whereIs } from "./symbols.ts";

export type NameBinding =
  | { readonly kind: "value"; readonly expr: Expr }
  /** A part being created, which only a link may name. */
  | { readonly kind: "new"; readonly expr: Expr }
  /** Declared nearby, but not visible here. It may be declared again. */
  | { readonly kind: "hidden"; readonly message: string; readonly mend: string }
  /** Its declaration had a fault. */
  | { readonly kind: "invalid" };

/** A let or a default, checked once and written out at each use. */
export interface Template {
  readonly body: Expr;
  readonly needs: ReadonlySet<Feature>;
}

/** What all the scopes of one model share. */
export class CheckContext {
  readonly symbols: Symbols;
  readonly expander: Expander;
  /** The objects that some statement or rule creates, whatever the params. */
  readonly created = new Set<number>();
  /** The enum values that something may store in a field or a var, whatever the params. */
  readonly produced = new Set<Value>();
  /** The time series that are read, by their keys. */
  readonly series = new Map<string, Model["series"][number]>();
  defaults: readonly (readonly (Template | "invalid" | undefined)[])[] = [];
  /** Set if some params vary. */
  trace: Trace | undefined;
  private readonly definitions = new Map<Syntax.Name, unknown>();
  private readonly pending: string[] = [];
  private depth = 0;

  constructor(
    readonly declarations: readonly Syntax.Declaration[],
    readonly report: Report,
    used: Set<string>,
    /** Injected to avoid an import cycle: expressions, patterns and definitions are mutually recursive. */
    readonly expression: (syntax: Syntax.Expr, scope: NameScope) => Expr,
    /** What the schedule gives as its `start`. */
    readonly start: Syntax.Expr | undefined,
    /** The sort that each overridden param had before. */
    readonly overridden: ReadonlyMap<string, Sort> = new Map(),
  ) {
    this.symbols = new Symbols(declarations, report, used);
    this.expander = new Expander(report);
  }

  scope(site: ExprSite): NameScope {
    return new NameScope(this, site);
  }

  /** Notes the enum values that a stored expression may give. A copy of a field or a var brings no new one. */
  produce(expr: Expr): void {
    if (expr.type.kind !== "enum" || expr.kind === "field" || expr.kind === "var") return;
    if (expr.kind === "apply") for (const branch of expr.args.slice(1)) this.produce(branch);
    else if (expr.kind === "constant" && !originOf(expr).tunable) this.produced.add(expr.value);
    else this.produceAny(expr.type);
  }

  produceAny(type: Type): void {
    if (type.kind === "enum") for (const value of type.values) this.produced.add(value);
  }

  /** Checks a param, var or let when it is first needed, so that they may come in any order. */
  define<T>(name: Syntax.Name, check: () => T): T {
    const { text, place } = name;
    if (this.pending.includes(text)) {
      const cycle = [...this.pending.slice(this.pending.indexOf(text)), text].join(" -> ");
      refuse(place, `"${text}" is defined in terms of itself: ${cycle}`, "break the cycle: there is no recursion");
    }
    if (!this.definitions.has(name)) {
      this.pending.push(text);
      this.definitions.set(
        name,
        this.report.attempt(() => this.nested(place, check)),
      );
      this.pending.pop();
    }
    return (this.definitions.get(name) as T | undefined) ?? abandon();
  }

  /** Bounds the checker's own recursion, which goes through blocks, expressions and what they name. */
  nested<T>(place: Place, piece: () => T, depth = 1): T {
    if (this.depth > LIMITS.depth) refuseDepth(place);
    this.depth += depth;
    try {
      return piece();
    } finally {
      this.depth -= depth;
    }
  }
}

export class NameScope {
  readonly report: Report;
  readonly symbols: Symbols;
  readonly schema: Schema;
  private readonly bindings = new Map<string, NameBinding>();

  constructor(
    readonly context: CheckContext,
    readonly site: ExprSite,
    private readonly parent?: NameScope,
    /** False in a branch that the params rule out, where values need not make sense. */
    readonly reached = true,
  ) {
    this.report = context.report;
    this.symbols = context.symbols;
    this.schema = context.symbols.schema;
  }

  inner(site = this.site): NameScope {
    return new NameScope(this.context, site, this, this.reached);
  }

  /** The scope of the branch taken when `condition` is `value`. */
  branch(condition: Expr | undefined, value: boolean): NameScope {
    const ruledOut = condition?.kind === "constant" && condition.value !== value;
    return new NameScope(this.context, this.site, this, this.reached && !ruledOut);
  }

  lookup(text: string): NameBinding | undefined {
    return this.bindings.get(text) ?? this.parent?.lookup(text);
  }

  /** The variables that can be read here. */
  visible(): [string, Expr][] {
    const own = [...this.bindings].flatMap(([text, b]): [string, Expr][] =>
      b.kind === "value" ? [[text, b.expr]] : [],
    );
    return [...own, ...(this.parent?.visible() ?? [])];
  }

  /** A new variable. With no type, its declaration had a fault. */
  declare(name: Syntax.Name | undefined, type: Type | undefined, kind: "value" | "new" = "value"): Variable {
    const variable = this.context.expander.variable(name?.text ?? "");
    if (!name) return variable;
    const { text, place } = name;
    const global = this.symbols.globals.get(text);
    const taken = global !== undefined || (this.lookup(text)?.kind ?? "hidden") !== "hidden";
    if (taken) {
      const what = global ? `${aOrAn(global.kind)}${whereIs(global.name.place, place)}` : "a variable here";
      this.report.fault(place, `"${text}" is already ${what}`, "give this variable another name");
    }
    this.bindings.set(
      text,
      type && !taken ? { kind, expr: { kind: "variable", type, ...variable } } : { kind: "invalid" },
    );
    return variable;
  }

  /** After its `create` statement, a new part is like any other. */
  markCreated(text: string): void {
    const binding = this.bindings.get(text);
    if (binding?.kind === "new") this.bindings.set(text, { ...binding, kind: "value" });
  }

  hide(text: string, message: string, mend: string): void {
    if (!this.symbols.globals.has(text)) this.bindings.set(text, { kind: "hidden", message, mend });
  }

  /** `through` names the let or default that brings the feature here. */
  permit(feature: Feature, place: Place, through?: string): void {
    const { name, allows, mends, needs } = this.site;
    needs?.add(feature);
    if (allows.includes(feature)) return;
    const message = `${FEATURES[feature].name}${through ? `, in ${through},` : ""} is not allowed in ${name}`;
    refuse(place, message, mends?.[feature] ?? FEATURES[feature].mend);
  }

  use({ body, needs }: Template, place: Place, name: string, values?: ReadonlyMap<number, Expr>): Expr {
    for (const feature of needs) this.permit(feature, place, name);
    return this.context.expander.expand(body, place, values);
  }

  expr(syntax: Syntax.Expr): Expr {
    const { context } = this;
    return withinLimits(
      context.nested(syntax.place, () => context.expression(syntax, this), syntax.kind === "over" ? PATTERN_DEPTH : 1),
      syntax.place,
    );
  }

  /** `what` is the thing that must be of this sort, as the subject of a sentence. */
  mismatch(place: Place, what: string, given: Sort, wanted: Sort): never {
    const needed = wanted.kind === "real" ? "a number" : sortName(this.schema, wanted);
    const message = `${what} must be ${needed}, but this is ${sortName(this.schema, given)}`;
    refuse(place, message, conversion(this.schema, given, wanted));
  }

  typed(syntax: Syntax.Expr, type: Type, what: string): Expr {
    const expr = this.expr(syntax);
    // `1e5` is a real, and yet is how people write a large count.
    if (
      type.kind === "int" &&
      expr.kind === "constant" &&
      expr.type.kind === "real" &&
      Number.isSafeInteger(expr.value)
    )
      return withOrigin({ ...expr, type, value: Number(expr.value) + 0 }, originOf(expr));
    return fits(expr.type, type) ? expr : this.mismatch(syntax.place, what, expr.type, type);
  }

  /** The value of an expression that may read only params. */
  constant(syntax: Syntax.Expr, type: Type, what: string): Constant {
    const scope = this.inner(constantSite(what));
    for (const [text] of this.visible()) scope.hide(text, `${what} may read only params, not "${text}"`, "use a param");
    return settle(scope.typed(syntax, type, what), syntax.place);
  }
}
