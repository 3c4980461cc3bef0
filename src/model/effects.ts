// The one analysis of what evaluating an expression involves. Every question about an expression derives from it.
import { LIMITS } from "./limits.ts";
import type { Expr } from "./model.ts";
import { type Constant, originOf } from "./origins.ts";
import { representative, sizeClass } from "./varying.ts";

/** `overflow` is an int past 2^53, which is rare. `fault` is a failure that models guard against, such as 0 / 0. */
export type Failure = "none" | "overflow" | "fault";

export interface Effects {
  /** The ids of the variables that it reads and does not bind. */
  readonly variables: ReadonlySet<number>;
  /** The vars and fields that it names, by `quantityOf`. */
  readonly quantities: ReadonlySet<string>;
  /** Whether it reads more than the stored fields of its variables' own parts. */
  readonly remote: boolean;
  /** Whether it goes through other parts, for an aggregate or a component. */
  readonly searches: boolean;
  readonly draws: boolean;
  readonly readsTime: boolean;
  readonly readsElapsed: boolean;
  /** Whether it reads the row before, through `delta`. */
  readonly readsRow: boolean;
  readonly failure: Failure;
  /** Whether finite inputs may give it no finite value, as with the log of 0. */
  readonly partial: boolean;
  /** A bound on its absolute value. */
  readonly magnitude: number;
}

export type Quantity = Extract<Expr, { kind: "field" | "var" }>;

/** The compiler's hidden vars and fields stand for other expressions, and a read of one states their effects. */
export type HiddenRead = Quantity & { readonly stands?: Partial<Omit<Effects, "variables" | "quantities">> };

/** Equal for all reads and writes of one var or field. */
export const quantityOf = (quantity: Quantity): string =>
  quantity.kind === "var" ? `${quantity.index}` : `${quantity.object} ${quantity.field}`;

const PURE: Effects = {
  ...{ variables: new Set(), quantities: new Set(), remote: false, searches: false, draws: false },
  ...{ readsTime: false, readsElapsed: false, readsRow: false, failure: "none", partial: false, magnitude: Infinity },
};

const union = <T>(a: ReadonlySet<T>, b: ReadonlySet<T>) =>
  a.size === 0 ? b : b.size === 0 ? a : new Set([...a, ...b]);
const worse = (a: Failure, b: Failure): Failure => (a === "none" || b === "fault" ? b : a);

function both(a: Effects, b: Effects): Effects {
  return {
    variables: union(a.variables, b.variables),
    quantities: union(a.quantities, b.quantities),
    remote: a.remote || b.remote,
    searches: a.searches || b.searches,
    draws: a.draws || b.draws,
    readsTime: a.readsTime || b.readsTime,
    readsElapsed: a.readsElapsed || b.readsElapsed,
    readsRow: a.readsRow || b.readsRow,
    failure: worse(a.failure, b.failure),
    partial: a.partial || b.partial,
    magnitude: b.magnitude,
  };
}

/** The effects of an expression's operands together with its `own`. */
const combine = (operands: readonly (Expr | undefined)[], own: Partial<Effects>): Effects =>
  operands.reduceRight((all: Effects, operand) => (operand ? both(effects(operand), all) : all), { ...PURE, ...own });

function binding(bound: readonly { id: number }[], found: Effects): Effects {
  return { ...found, variables: new Set([...found.variables].filter((id) => !bound.some((each) => each.id === id))) };
}

/** For a result that is checked to be exact if it is an int. */
const checked = ({ type }: Expr, magnitude: number): Partial<Effects> => ({
  magnitude,
  failure: type.kind === "int" && !(magnitude <= Number.MAX_SAFE_INTEGER) ? "overflow" : "none",
});

/** The least and the most. What params give is known only roughly, so that one plan serves many of their values. */
function sizeOf(constant: Constant): readonly [number, number] {
  const value = representative(constant);
  return originOf(constant).tunable ? sizeClass(value) : [Math.abs(Number(value)), Math.abs(Number(value))];
}

function operatorEffects(expr: Extract<Expr, { kind: "apply" }>): Partial<Effects> {
  const [a, b, c] = expr.args.map((arg) => effects(arg).magnitude);
  const [first, second] = expr.args.map((arg) => arg.kind === "constant" && representative(arg) !== 0);
  switch (expr.op) {
    case "+":
    case "-":
      return checked(expr, a + b);
    case "*":
      return checked(expr, a * b);
    case "/":
      return second
        ? { magnitude: a / sizeOf(expr.args[1] as Constant)[0] }
        : { partial: true, failure: first ? "none" : "fault" };
    case "%":
      return second ? { magnitude: b } : { partial: true, failure: "fault" };
    case "floor":
    case "ceil":
    case "round":
      return effects(expr.args[0]).partial ? { failure: "fault" } : checked(expr, a + 1);
    case "^":
    case "sqrt":
    case "log":
      return { partial: true };
    case "negate":
    case "abs":
      return { magnitude: a };
    case "min":
    case "max":
    case "otherwise":
      return { magnitude: Math.max(a, b) };
    case "if":
      return { magnitude: Math.max(b, c) };
    case "located":
    case "birth":
      return { remote: true };
    case "wrap":
      return { failure: "fault", magnitude: b };
    case "offset":
    case "distance":
    case "atan2":
    case "exp":
    case "sin":
    case "cos":
    case "tanh":
    case "or":
    case "and":
    case "not":
    case "==":
    case "!=":
    case "<":
    case "<=":
    case ">":
    case ">=":
      return {};
  }
}

function aggregateEffects(expr: Extract<Expr, { kind: "aggregate" }>): Partial<Effects> {
  const matches = LIMITS.parts ** expr.pattern.atoms.length;
  switch (expr.op) {
    case "exists":
      return {};
    case "count":
    case "components":
      // Matches are counted one at a time, so no run lasts long enough for this to overflow.
      return { magnitude: matches };
    case "sum":
      return checked(expr, matches * effects(expr.term as Expr).magnitude);
    case "mean":
    case "min":
    case "max":
    case "sd":
    case "quantile":
      return { failure: "fault", partial: true };
    case "pick":
      return { failure: "fault", draws: true };
  }
}

// No switch here has a default: a new kind of expression or operator must fail to compile.
function analyse(expr: Expr): Effects {
  switch (expr.kind) {
    case "constant":
      return { ...PURE, magnitude: sizeOf(expr)[1] };
    case "variable":
      return { ...PURE, variables: new Set([expr.id]) };
    case "var":
    case "field": {
      const of = expr.kind === "field" ? expr.of : undefined;
      const quantities = new Set([quantityOf(expr)]);
      return combine([of], { quantities, remote: of?.kind !== "variable", ...(expr as HiddenRead).stands });
    }
    case "apply": {
      const found = combine(expr.args, operatorEffects(expr));
      if (expr.op === "located") return { ...found, readsTime: false };
      return expr.op === "otherwise" ? { ...found, failure: effects(expr.args[1]).failure } : found;
    }
    case "aggregate": {
      const { atoms, conditions } = expr.pattern;
      const stated = atoms.flatMap((atom) => atom.fields.map(({ value }) => value));
      const own = { remote: true, searches: true, ...aggregateEffects(expr) };
      return binding(atoms, combine([...stated, ...conditions, expr.term, expr.level, expr.weight], own));
    }
    case "bind":
      return binding([expr.variable], combine([expr.value, expr.body], {}));
    case "time":
      return { ...PURE, readsTime: true };
    case "elapsed":
      return { ...PURE, readsElapsed: true };
    case "random":
      return { ...PURE, draws: true, magnitude: 1 };
    case "draw":
      return combine(expr.distribution.args, { draws: true, failure: "fault" });
    case "series":
      return combine([expr.of], { readsTime: true });
    case "delta":
      return combine([expr.of], { readsRow: true, failure: "fault" });
    case "component_size":
      return combine([expr.of], { remote: true, searches: true, magnitude: LIMITS.parts * 2 ** 10 });
    case "connected":
      return combine([expr.of, expr.to], { remote: true, searches: true });
    case "function":
      return combine([...expr.args, expr.bound], { remote: true, failure: "fault", partial: true });
  }
}

const known = new WeakMap<Expr, Effects>();

export function effects(expr: Expr): Effects {
  let found = known.get(expr);
  if (!found) {
    found = analyse(expr);
    if (expr.type.kind === "int" && !(found.magnitude <= Number.MAX_SAFE_INTEGER)) {
      found = { ...found, magnitude: Number.MAX_SAFE_INTEGER };
    }
    known.set(expr, found);
  }
  return found;
}

export const readsElapsed = (expr: Expr): boolean => effects(expr).readsElapsed;
export const mayFail = (expr: Expr): boolean => effects(expr).failure !== "none";

/** Whether its value changes only when the state does. */
export function isSteady(expr: Expr): boolean {
  const { draws, readsTime, readsElapsed, readsRow } = effects(expr);
  return !draws && !readsTime && !readsElapsed && !readsRow;
}

/** Whether it may be evaluated at any time and in any state, even where the model never would. */
export const isTotal = (expr: Expr): boolean => isSteady(expr) && !mayFail(expr);

/** Whether it is total but for overflow, and so is worth evaluating ahead of its turn with that failure deferred. */
export const isSpeculable = (expr: Expr): boolean => isSteady(expr) && effects(expr).failure !== "fault";
