// With exact flows, a flowing value is a function of time, like `time` itself. This marks each read of one as such, and
// wraps in `located` each condition or rounding of them. All else in the planner then treats them rightly: a rate is
// thinned, and a located condition is steady between its crossings.
import { effects, type HiddenRead, type Quantity, quantityOf } from "../../../model/effects.ts";
import {
  apply,
  atomRef,
  children,
  constant,
  contains,
  equal,
  fieldOf,
  INT,
  mapChildren,
  mapPattern,
  REAL,
  readsClock,
} from "../../../model/expressions.ts";
import type { Expr, Flow, Model, Pattern, Rule, Timer } from "../../../model/model.ts";
import { axisOf } from "../../../model/space.ts";
import { COMPARISONS } from "../../../model/values/operators.ts";
import { ask } from "../../../model/varying.ts";

const JUMPS = [...COMPARISONS, "floor", "ceil", "round"];

/** Whether its value is constant between jumps, however its arguments change. */
const jumps = (expr: Expr) =>
  expr.kind === "apply"
    ? JUMPS.includes(expr.op)
    : expr.kind === "series"
      ? !expr.series.interpolate
      : expr.kind === "function" && expr.type.kind !== "real";

/** A sawtooth `a % b` as `a - b * floor(a / b)`, so that its jumps are those of a `floor`. */
function withFloor(expr: Expr): Expr {
  if (expr.kind !== "apply" || expr.type.kind !== "real" || expr.op !== "%") return expr;
  const [a, b] = expr.args;
  if (b.kind !== "constant" || !ask([b], (period) => (period as number) > 0)) return expr;
  const periods = apply("*", REAL, b, apply("floor", INT, apply("/", REAL, a, b)));
  // Rounding could take it just below 0.
  return apply("max", REAL, constant(0, REAL), apply("-", REAL, a, periods));
}

export const isFlowingRead = (expr: Expr): expr is Quantity => (expr as HiddenRead).stands?.readsTime === true;

const isClock = ({ kind }: Expr) => kind === "time" || kind === "elapsed";
const varies = (expr: Expr): boolean =>
  isFlowingRead(expr) || isClock(expr) || (!jumps(expr) && readsClock(expr) && children(expr).some(varies));

/** Whether it is an `==` or `!=` of numbers that change continuously, which turns for no more than an instant. */
export const isMeeting = (expr: Expr): boolean =>
  expr.kind === "apply" &&
  (expr.op === "==" || expr.op === "!=") &&
  expr.args.some((arg) => arg.type.kind === "real" && varies(arg));

export function markFlowing(model: Model): Model {
  const flowing = new Set(model.flows.flatMap(({ changes }) => changes.map(({ target }) => quantityOf(target))));
  const readsFlow = (expr: Expr) => [...effects(expr).quantities].some((quantity) => flowing.has(quantity));

  /** A stated field that flows, or is held equal to what does, is a condition like any other. */
  const spelt = (pattern: Pattern): Pattern => {
    const tests: Expr[] = [];
    const atoms = pattern.atoms.map((atom) => {
      const fields = atom.fields.filter(({ field, value }) => {
        const test = equal(fieldOf(model.schema, atomRef(atom), field), value);
        return !(readsFlow(test) && tests.push(test));
      });
      return { ...atom, fields };
    });
    return { ...pattern, atoms, conditions: [...tests, ...pattern.conditions] };
  };
  /** A coordinate flows unwrapped, which does not affect an offset or a distance. */
  const reads = (expr: Expr, mayBeUnwrapped = false): Expr => {
    if (!readsFlow(expr)) return expr;
    const isWay = expr.kind === "apply" && (expr.op === "offset" || expr.op === "distance");
    const inner = mapChildren(expr.kind === "aggregate" ? { ...expr, pattern: spelt(expr.pattern) } : expr, (child) =>
      reads(child, isWay),
    );
    const isFlowing = (inner.kind === "field" || inner.kind === "var") && flowing.has(quantityOf(inner));
    if (!isFlowing) return inner;
    const read = { ...inner, stands: { readsTime: true, remote: true } } as HiddenRead;
    const length = inner.kind === "field" && !mayBeUnwrapped && axisOf(model.space, inner.object, inner.field)?.length;
    return length ? apply("wrap", read.type, read, length) : read;
  };
  /** In a flow's terms a jump in `time` is located too. In a rate, thinning handles those. */
  const located = (stated: Expr, inTime: boolean): Expr => {
    if (!effects(stated).readsTime) return stated;
    const expr = inTime ? withFloor(stated) : stated;
    const inner = () => mapChildren(expr, (child) => located(child, inTime));
    if (!jumps(expr) || !children(expr).some(varies)) return inner();
    if (!inTime && contains(expr, isClock)) return expr;
    // A search for the outer jump would pass over the instant of a meeting within it.
    return apply("located", expr.type, children(expr).some((child) => contains(child, isMeeting)) ? inner() : expr);
  };
  const mark = (expr: Expr) => located(reads(expr), false);
  const markAll = <T extends { value: Expr }>(items: readonly T[]) =>
    items.map((item) => ({ ...item, value: mark(item.value) }));

  const markTimer = (timer: Timer): Timer => {
    if (timer.kind === "rate") return { ...timer, rate: mark(timer.rate) };
    if (timer.kind === "delay") return { ...timer, delay: mark(timer.delay) };
    return timer.kind === "drawn"
      ? { ...timer, distribution: { ...timer.distribution, args: timer.distribution.args.map(mark) } }
      : timer;
  };
  const markRule = (rule: Rule): Rule => ({
    ...rule,
    pattern: mapPattern(spelt(rule.pattern), mark),
    lets: markAll(rule.lets),
    creations: rule.creations.map(({ count, atom }) => ({
      count: count && mark(count),
      atom: { ...atom, fields: markAll(atom.fields) },
    })),
    assignments: markAll(rule.assignments).map((each) => ({
      ...each,
      target: mapChildren(each.target, mark) as Quantity,
    })),
    clones: rule.clones?.map((clone) => ({
      ...clone,
      except: clone.except.map((each) => mapPattern(spelt(each), mark)),
    })),
    timer: markTimer(rule.timer),
    choice: rule.choice && markAll([rule.choice])[0],
    chance: rule.chance && mark(rule.chance),
    priority: rule.priority && mark(rule.priority),
  });
  const markFlow = (flow: Flow): Flow => ({
    ...flow,
    pattern: mapPattern(spelt(flow.pattern), mark),
    changes: flow.changes.map(({ target, by }) => ({
      target: mapChildren(target, mark) as Quantity,
      by: located(reads(by), true),
    })),
  });
  // Statements and observables keep nothing that reads a flowing value, so they need no marks.
  const blocks = model.blocks.map((block) =>
    block.kind === "when" ? { ...block, condition: mark(block.condition) } : block,
  );
  return { ...model, rules: model.rules.map(markRule), flows: model.flows.map(markFlow), blocks };
}
