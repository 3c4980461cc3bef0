// The triggers of SBML events. A condition cannot read the time. Compared with a constant, the time is a var that `at`
// blocks move on, so that the instant is exact. Anywhere else it is a clock that flows.
import type { Declaration, Expr } from "../../model/syntax.ts";
import { assign, call, chain, declare, define, int, place, real, ref, rule, set, timer, when } from "../build.ts";
import type { Names } from "../names.ts";
import { children, type Element, tagOf } from "../xml.ts";
import { hasMath, type SbmlDocument } from "./document.ts";
import { csymbolOf } from "./mathml.ts";
import type { SbmlSymbols } from "./symbols.ts";

/** Each relation with its sides swapped. */
const MIRRORS = new Map(Object.entries({ geq: "leq", gt: "lt", leq: "geq", lt: "gt", eq: "eq", neq: "neq" }));

const isTime = (element: Element) => csymbolOf(element) === "time";

export class Triggers {
  /** What the translated triggers rely on. */
  readonly declarations: Declaration[] = [];
  private readonly document: SbmlDocument;
  private readonly symbols: SbmlSymbols;
  private readonly names: Names;
  private time?: { reached: string; seen: string };
  private readonly stops = new Set<string>();
  private justAfter?: string;

  constructor(document: SbmlDocument, symbols: SbmlSymbols, names: Names) {
    this.document = document;
    this.symbols = symbols;
    this.names = names;
  }

  /** The time at which the trigger turns true, if it waits for nothing else. */
  instant(formula: Element): Expr | undefined {
    const test = this.timeTest(formula);
    return test && ["geq", "gt", "eq"].includes(test.relation)
      ? this.turningPoint(test.bound, test.relation === "gt")
      : undefined;
  }

  /** The number that the trigger's instant is written as, or NaN. */
  literal(formula: Element): number {
    const bound = this.instant(formula) && this.timeTest(formula)?.bound;
    const time = bound && this.symbols.translate(bound);
    return time?.kind === "number" ? time.value : Number.NaN;
  }

  condition(formula: Element): Expr {
    return this.symbols.withClock(formula, "truth", (element) => {
      const test = this.timeTest(element);
      if (!test) return undefined;
      const { relation, bound } = test;
      const compare = (op: "<" | ">=", after: boolean) => this.compare(op, this.turningPoint(bound, after));
      if (relation === "eq") return chain("and", compare(">=", false), compare("<", true));
      if (relation === "neq") return chain("or", compare("<", false), compare(">=", true));
      return compare(relation.startsWith("l") ? "<" : ">=", relation === "gt" || relation === "leq");
    });
  }

  /** The formula as `time RELATION bound`, if it is that and the bound never changes. */
  private timeTest(formula: Element): { relation: string; bound: Element } | undefined {
    const [head, left, right, extra] = children(formula);
    const mirror = tagOf(formula) === "apply" && right && !extra && MIRRORS.get(tagOf(head));
    if (!mirror || !(isTime(left) || isTime(right))) return undefined;
    const [relation, bound] = isTime(left) ? [tagOf(head), right] : [mirror, left];
    const { elements, ids } = this.document.reach([bound]);
    return [...elements].some(isTime) || [...ids].some((id) => this.document.varies(id))
      ? undefined
      : { relation, bound };
  }

  private turningPoint(bound: Element, after: boolean): Expr {
    const time = this.symbols.translate(bound);
    if (!after) return time;
    if (!this.justAfter) {
      this.justAfter = this.names.globals.fresh("just_after");
      const t = this.names.globals.fresh("t");
      const later = call("max", chain("*", ref(t), real(1 + 1e-12)), real(1e-30));
      this.declarations.push(define(this.justAfter, later, [t]));
    }
    return { ...call(this.justAfter, time), place: time.place };
  }

  private compare(op: "<" | ">=", time: Expr): Expr {
    this.time ??= this.declareTime();
    const { reached, seen } = this.time;
    const key = JSON.stringify(time, (name, value) => (name === "place" ? undefined : value));
    // `time` itself may be rounded to just below the bound.
    const body = set([assign(reached, "=", call("max", ref(reached), time))]);
    if (!this.stops.has(key)) this.declarations.push({ kind: "at", value: time, body, place });
    this.stops.add(key);
    return chain(op, ref(seen), time);
  }

  /** Blocks run before delays end. So with delays, triggers see the time move in the round in which those do. */
  private declareTime(): { reached: string; seen: string } {
    const { globals, rules } = this.names;
    const reached = globals.fresh("time_reached");
    this.declarations.push(declare("var", reached, real(0)));
    if (!this.document.events.some((event) => children(event, "delay").some(hasMath)))
      return { reached, seen: reached };
    const seen = globals.fresh("time_seen");
    this.declarations.push(
      declare("var", seen, real(0)),
      rule(rules.fresh("see_time"), [
        ...when(chain("<", ref(seen), ref(reached))),
        ...set([assign(seen, "=", ref(reached))]),
        timer(call("DiscreteHazard", int(0))),
      ]),
    );
    return { reached, seen };
  }
}
