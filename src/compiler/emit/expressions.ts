// Lowered expressions as JavaScript. A bool is a boolean there, and every other value is a number.
import { mayFail, quantityOf } from "../../model/effects.ts";
import { Fault } from "../../model/errors.ts";
import { children, freeVariables, objectOf, REAL } from "../../model/expressions.ts";
import type { Distribution, Expr } from "../../model/model.ts";
import { byAxis, leastSquare, offset, square, wrap } from "../../model/values/geometry.ts";
import { divide, exactInt, Missing, modulo } from "../../model/values/operators.ts";
import { ask, derived, inputOf, representative } from "../../model/varying.ts";
import { argumentFault, FORMS, type Form } from "../../random/distributions.ts";
import type { Random } from "../../random/random.ts";
import type { FusedLoop } from "../plan/matching/fusion.ts";
import { joinOf } from "../plan/matching/join-plan.ts";
import { refOf } from "../plan/storage/storage.ts";
import { type AggregateExpr, type Bound, boundOf, type Definition, type FieldExpr, signature } from "../plan/terms.ts";
import { component, componentNode, observedComponent } from "./components.ts";
import { type Emitter, nameOf } from "./emitter.ts";
import { assign, block, type Code, call, define, type Js, join, js, type Name, named } from "./js/code.ts";
import { searchAggregate, searchCount } from "./matching/aggregates.ts";
import { type ExpressionWriter, eachMatch } from "./matching/join.ts";
import type { Projections } from "./matching/projections.ts";
import { squareKey } from "./matching/separation.ts";
import { crossingsOf, presentValue, storedValue } from "./storage/flowing.ts";
import { wrapped } from "./storage/nearby.ts";
import { readField, totalOf } from "./storage/structures.ts";
import { locating } from "./time-functions.ts";

export function checkedDraw(form: Form, random: Random, a: number, b: number): number {
  const fault = argumentFault(form, a, b);
  if (fault) throw new Fault(fault);
  return form.draw(random, a, b);
}

function living(birth: number, part: number, name: string): number {
  if (birth === 0) throw new Fault(`${name} has been deleted`);
  return part;
}

function present(value: number): number {
  if (Number.isNaN(value)) throw new Missing("no value");
  return value;
}

export const memoCell = ({ module }: Emitter, memo: number): Js => module.once(`memo ${memo}`, () => module.real());

/** Where the values of some searches are kept once they are known. */
export type SearchCells = ReadonlyMap<Expr, { readonly cell: Js; readonly stops?: Bound["stops"] }>;

interface Surroundings {
  readonly shared?: SearchCells;
  /** In a block: the variables whose parts it may have deleted by now. */
  readonly mayBeGone?: ReadonlySet<number>;
  /** In an observable: the place of each `delta` in the host's `deltas`. */
  readonly deltas?: ReadonlyMap<Expr, number>;
  /** In the terms of an exact system: its own quantities, whose trial values are in the store. */
  readonly trial?: ReadonlySet<string>;
  readonly projections?: readonly Projections[];
  /** In a spatial join: the offsets and distances that have been worked out, by signature. */
  readonly known?: ReadonlyMap<string, Name>;
  /** In a search: the variables that are loop invariants, and names for the fields that are read of them. */
  readonly invariants?: { readonly ids: ReadonlySet<number>; readonly reads: Map<string, { name: Name; value: Js }> };
}

export class Expressions implements ExpressionWriter {
  readonly emitter: Emitter;
  private readonly around: Surroundings;

  constructor(emitter: Emitter, around: Surroundings = {}) {
    this.emitter = emitter;
    this.around = around;
  }

  projecting(projections: Projections): this {
    return new Expressions(this.emitter, {
      ...this.around,
      projections: [projections, ...(this.around.projections ?? [])],
    }) as this;
  }

  knowing(names: Iterable<readonly [string, Name]>): this {
    const known = new Map([...(this.around.known ?? []), ...names]);
    return new Expressions(this.emitter, { ...this.around, known }) as this;
  }

  isPart(table: number, slot: Js): Js {
    // In a block, a slot may be set aside for a part that its statement has yet to make.
    return this.around.mayBeGone ? js`${this.emitter.birth(table, slot)} !== 0` : this.emitter.alive(table, slot);
  }

  defineAll(definitions: readonly Definition[]): Code {
    return definitions.map(({ variable, value }) => define(nameOf(variable), this.value(value)));
  }

  defineSums({ over, sums }: FusedLoop): Code {
    const cells = sums.map(() => this.emitter.module.real());
    const names = sums.map(({ variable }) => nameOf(variable));
    const all = {
      ...over,
      pattern: { ...over.pattern, conditions: [...over.pattern.conditions, ...sums.map(({ value }) => value)] },
    };
    const loop = this.outline("sums", all, (inner) => [
      names.map((name) => js`let ${name} = 0;`),
      eachMatch<Expressions>(inner, joinOf(over), (scope) =>
        sums.map(({ value }, i) => js`${names[i]} += ${scope.value(value)};`),
      ),
      names.map((name, i) => assign(cells[i], name)),
    ]);
    return [js`${loop};`, names.map((name, i) => define(name, cells[i]))];
  }

  /** Statements that set `place` to `value`, or to NaN where that fails. */
  attempt(place: Js, value: Expr, times?: Js): Code {
    const statement = assign(place, times ? js`${times} * ${this.value(value)}` : this.value(value));
    return mayFail(value) ? [block("try", statement), block("catch", assign(place, "NaN"))] : statement;
  }

  number(expr: Expr): Js {
    if (expr.kind === "constant") {
      const input = typeof representative(expr) === "number" && inputOf(expr);
      return input ? js`H.inputs[${input.index}]` : this.emitter.encode(expr.type, expr.value);
    }
    return expr.type.kind === "bool" ? js`(${this.value(expr)} ? 1 : 0)` : this.value(expr);
  }

  draw({ form, args }: Distribution): Js {
    const { module } = this.emitter;
    const values = args.map((arg) => this.value(arg));
    const isSound =
      args.every((arg) => arg.kind === "constant") &&
      ask(args, (a, b) => !argumentFault(FORMS[form], a as number, b as number));
    return isSound
      ? module.call(FORMS[form].draw, "R", ...values)
      : module.call(checkedDraw, module.constant(FORMS[form]), "R", ...values);
  }

  value(expr: Expr): Js {
    const { emitter } = this;
    const { module } = emitter;
    const decoded = (number: Js) => (expr.type.kind === "bool" ? js`(${number} !== 0)` : number);
    switch (expr.kind) {
      case "constant":
        return expr.type.kind === "bool" ? String(expr.value) : this.number(expr);
      case "variable": {
        const name = nameOf(expr);
        if (expr.type.kind !== "part" || !this.around.mayBeGone?.has(expr.id)) return name;
        return module.call(living, emitter.birth(objectOf(expr), name), name, module.constant(expr.name));
      }
      case "var":
        return decoded(this.global(expr.index));
      case "field":
        return decoded(this.field(expr));
      case "apply":
        return this.apply(expr);
      case "aggregate":
        return this.search(expr);
      case "bind":
        return this.outline("bind", expr, (inner) => [inner.defineAll([expr]), js`return ${inner.value(expr.body)};`]);
      case "time":
        return emitter.now;
      case "elapsed":
        return emitter.elapsed;
      case "random":
        return "R.uniform()";
      case "draw":
        return this.draw(expr.distribution);
      case "series":
        return js`${emitter.curve(expr.series)}.at(${this.value(expr.of)})`;
      case "delta":
        return module.call(present, js`H.deltas[${this.around.deltas?.get(expr) as number}]`);
      case "component_size":
      case "connected":
        return this.connection(expr);
      case "function": {
        const bound = expr.bound ? this.value(expr.bound) : Infinity;
        return decoded(js`H.call(${module.constant(expr)}, [${expr.args.map((arg) => this.number(arg))}], ${bound})`);
      }
    }
  }

  global(index: number): Js {
    const { emitter } = this;
    const plan = emitter.plan.globals[index];
    switch (plan.kind) {
      case "var":
        return (this.around.trial?.has(`${index}`) ? storedValue : presentValue)(emitter, index, index);
      case "size":
        return js`${emitter.table(plan.table)}.size`;
      case "total":
        return totalOf(emitter, emitter.view(plan.watcher));
      case "memo": {
        // NaN stands for a fault, which only a reader may raise.
        const cell = memoCell(emitter, plan.watcher);
        return js`(${cell} === ${cell} ? ${cell} : ${named("memo", plan.watcher)}())`;
      }
    }
  }

  private connection(expr: Extract<Expr, { kind: "component_size" | "connected" }>): Js {
    const { emitter } = this;
    const [a, b] = children(expr).map((part) => componentNode(emitter, part, this.value(part)));
    const observed = (node: Js, fact: "size" | "first") => observedComponent(emitter, expr.through, node, fact);
    if (this.around.deltas) return b ? js`(${observed(a, "first")} === ${observed(b, "first")})` : observed(a, "size");
    return js`${component(emitter, expr.through, a)}.${b ? js`has(${b})` : "size"}`;
  }

  private field(expr: FieldExpr): Js {
    const { emitter } = this;
    const { projections = [], invariants } = this.around;
    const projected = projections.reduce<Name | undefined>((name, each) => name ?? each.nameOf(expr), undefined);
    if (projected) return projected;
    const [ref, part] = [refOf(expr), this.value(expr.of)];
    const value =
      expr.type.kind === "part"
        ? emitter.follow(ref, part)
        : wrapped(
            emitter,
            ref,
            (this.around.trial?.has(quantityOf(expr)) ? storedValue : readField)(emitter, ref, part),
          );
    if (expr.of.kind !== "variable" || !invariants?.ids.has(expr.of.id)) return value;
    const key = `${expr.of.id} ${expr.field}`;
    const read = invariants.reads.get(key) ?? { name: emitter.module.fresh("invariant"), value };
    invariants.reads.set(key, read);
    return read.name;
  }

  /** A call of a new function of the expression's variables. */
  private outline(stem: string, expr: Expr, body: (inner: Expressions) => Code): Js {
    const ids = [...freeVariables(expr)];
    const parameters = ids.map((id) => nameOf({ id }));
    // The JavaScript engine would read them again for each match.
    const steady = expr.kind === "aggregate" ? ids.filter((id) => !this.around.mayBeGone?.has(id)) : [];
    const invariants: Surroundings["invariants"] = { ids: new Set(steady), reads: new Map() };
    const code = body(new Expressions(this.emitter, { ...this.around, projections: [], known: undefined, invariants }));
    const reads = [...invariants.reads.values()].map(({ name, value }) => define(name, value));
    return call(this.emitter.module.define(stem, parameters, reads, code), ...parameters);
  }

  private apply(expr: Extract<Expr, { kind: "apply" }>): Js {
    const { op, type, args } = expr;
    const { module } = this.emitter;
    const known = (op === "offset" || op === "distance") && this.around.known?.get(signature(expr));
    if (known) return known;
    if (op === "otherwise") {
      const [tried, fallback] = args;
      return this.outline(op, expr, (inner) => [
        block("try", js`return ${inner.value(tried)};`),
        block("catch", js`return ${inner.value(fallback)};`),
      ]);
    }
    const squares = this.compareSquares(expr);
    if (squares) return squares;
    if (op === "located") return this.located(args[0]);
    const values = args.map((arg) => (arg.kind === "aggregate" ? this.search(arg, boundOf(expr)) : this.value(arg)));
    const [a, b, c] = values;
    const exact = (code: Js) => (type.kind === "int" ? module.call(exactInt, code) : js`(${code})`);
    switch (op) {
      case "if":
        return js`(${a} ? ${b} : ${c})`;
      case "or":
        return js`(${a} || ${b})`;
      case "and":
        return js`(${a} && ${b})`;
      case "not":
        return js`!${a}`;
      case "==":
      case "!=":
        return js`(${a} ${op}= ${b})`;
      case "<":
      case "<=":
      case ">":
      case ">=":
        return js`(${a} ${op} ${b})`;
      case "+":
      case "-":
      case "*":
        return exact(js`${a} ${op} ${b}`);
      case "/":
        return args.some((arg) => arg.kind === "constant" && representative(arg) !== 0)
          ? js`(${a} / ${b})`
          : module.call(divide, a, b);
      case "%":
        return module.call(modulo, a, b);
      case "^":
        // A power is a slow call, and gives just this for a square.
        return args[1].kind === "constant" && ask([args[1]], (power) => power === 2)
          ? module.call(square, a)
          : js`Math.pow(${a}, ${b})`;
      case "negate":
        return type.kind === "int" ? js`(0 - ${a})` : js`(- ${a})`;
      case "min":
      case "max":
      case "atan2":
        return js`Math.${op}(${a}, ${b})`;
      case "wrap":
        return module.call(wrap, a, b);
      case "offset":
        return module.call(offset, a, b, c);
      case "distance":
        return js`Math.sqrt(${join(
          byAxis(values).map((axis) => module.call(square, module.call(offset, ...axis))),
          " + ",
          0,
        )})`;
      case "floor":
      case "ceil":
      case "round":
        return exact(js`Math.${op}(${a})`);
      case "birth":
        return this.emitter.birth(objectOf(args[0]), a);
      default:
        return js`Math.${op}(${a})`;
    }
  }

  /** A known distance is compared with a constant by its square, which spares the root. */
  private compareSquares(expr: Extract<Expr, { kind: "apply" }>): Js | undefined {
    const bound = this.around.known && expr.op !== "==" && expr.op !== "!=" ? boundOf(expr) : undefined;
    const distance = expr.args.find((arg) => arg.kind === "apply" && arg.op === "distance");
    const squared = bound && distance && this.around.known?.get(squareKey(distance));
    if (!squared || !ask([bound.value], Number.isFinite)) return undefined;
    const least = derived({ kind: "constant", type: REAL } as const, [bound.value], (radius) =>
      leastSquare(radius as number, bound.stops === "past"),
    );
    const isUpper = expr.op.startsWith("<") === (expr.args[0] === distance);
    return js`(${squared} ${isUpper ? "<" : ">="} ${this.number(least)})`;
  }

  /** A count that is compared with a constant stops once the outcome is settled. */
  private search(expr: AggregateExpr, bound?: Bound): Js {
    const { cell, stops } = this.around.shared?.get(expr) ?? { cell: undefined, stops: bound?.stops };
    const limit = bound && stops && this.number(bound.value);
    const enough =
      limit === undefined ? limit : stops === "at" ? js`Math.ceil(${limit})` : js`Math.floor(${limit}) + 1`;
    const value = this.outline("search", expr, (inner) =>
      expr.op === "count" ? searchCount(inner, expr, enough) : searchAggregate(inner, expr),
    );
    return cell ? js`(${cell} === ${cell} ? ${cell} : (${cell} = ${value}))` : value;
  }

  private located(expr: Expr): Js {
    const { emitter } = this;
    const scope = new Expressions(emitter);
    const parameters = [...freeVariables(expr)].map((id) => nameOf({ id }));
    const result = locating(scope, expr);
    // Throughout a step it keeps the value that it has at the start, since the step ends where it jumps.
    const atStart = () => [
      define("now", emitter.now),
      js`${emitter.now} = ${crossingsOf(emitter)}.epoch;`,
      define("value", result),
      assign(emitter.now, "now"),
      "return value;",
    ];
    return this.around.trial ? call(emitter.module.define("atStart", parameters, atStart()), ...parameters) : result;
  }
}
