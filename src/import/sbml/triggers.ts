// The triggers of SBML events. A condition cannot read the time, so it reads a var that `at` blocks move on.
import type { Declaration, Expr } from "../../model/syntax.ts";
import { assign, call, chain, declare, define, place, real, ref, set } from "../build.ts";
import type { Namespace } from "../names.ts";
import { children, type Element, tagOf, title } from "../xml.ts";
import type { SbmlDocument } from "./document.ts";
import { csymbolOf } from "./mathml.ts";
import type { SbmlSymbols } from "./symbols.ts";

/** Each relation with its sides swapped. */
const MIRRORS = new Map(Object.entries({ geq: "leq", gt: "lt", leq: "geq", lt: "gt", eq: "eq" }));

const isTime = (element: Element) => csymbolOf(element) === "time";

export class Triggers {
  /** What the translated triggers rely on. */
  readonly declarations: Declaration[] = [];
  private readonly document: SbmlDocument;
  private readonly symbols: SbmlSymbols;
  private readonly globals: Namespace;
  private reached?: string;
  private justAfter?: string;

  constructor(document: SbmlDocument, symbols: SbmlSymbols, globals: Namespace) {
    this.document = document;
    this.symbols = symbols;
    this.globals = globals;
  }

  /** The time at which the trigger turns true, if it waits for nothing else. */
  instant(formula: Element): Expr | undefined {
    const test = this.timeTest(formula);
    return test && !test.relation.startsWith("l") ? this.turningPoint(test) : undefined;
  }

  /** The number that the trigger's instant is written as, or NaN. */
  literal(formula: Element): number {
    const bound = this.instant(formula) && this.timeTest(formula)?.bound;
    const time = bound && this.symbols.translate(bound);
    return time?.kind === "number" ? time.value : Number.NaN;
  }

  condition(event: Element, formula: Element): Expr {
    const { document } = this;
    return this.symbols.translate(formula, (element) => {
      const test = this.timeTest(element);
      if (test && (test.relation !== "eq" || element === formula)) {
        return this.compare(test.relation.startsWith("l") ? "<" : ">=", this.turningPoint(test));
      }
      const read = tagOf(element) === "apply" ? children(element, "ci") : [element];
      const leaves = read.filter((leaf) => children(leaf).length === 0);
      if (![...document.reach(leaves).elements].some(isTime)) return undefined;
      return document.file.refuse(
        element,
        `the trigger of ${title(event)} reads the time in a way that has no translation`,
        "compare the time itself with a constant, by <, <=, > or >=",
      );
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

  private turningPoint({ relation, bound }: { relation: string; bound: Element }): Expr {
    const time = this.symbols.translate(bound);
    if (relation !== "gt" && relation !== "leq") return time;
    if (!this.justAfter) {
      this.justAfter = this.globals.fresh("just_after");
      const t = this.globals.fresh("t");
      const later = call("max", chain("*", ref(t), real(1 + 1e-12)), real(1e-30));
      this.declarations.push(define(this.justAfter, later, [t]));
    }
    return { ...call(this.justAfter, time), place: time.place };
  }

  private compare(op: "<" | ">=", time: Expr): Expr {
    if (!this.reached) {
      this.reached = this.globals.fresh("time_reached");
      this.declarations.push(declare("var", this.reached, real(0)));
    }
    // `time` itself may be rounded to just below the bound.
    const moved = call("max", ref(this.reached), time);
    this.declarations.push({ kind: "at", value: time, body: set([assign(this.reached, "=", moved)]), place });
    return chain(op, ref(this.reached), time);
  }
}
