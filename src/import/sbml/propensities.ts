// Reactions as random firings: a rule with an empty L for each direction, whose rate is its propensity.
import type { Declaration, Expr } from "../../model/syntax.ts";
import {
  assign,
  atRate,
  call,
  chain,
  int,
  negate,
  number,
  operandsOf,
  ref,
  rule,
  set,
  sum,
  when,
  withoutMinus,
} from "../build.ts";
import type { Namespace } from "../names.ts";
import { type Element, tagOf, title } from "../xml.ts";
import type { Counts } from "./counts.ts";
import type { SbmlDocument } from "./document.ts";
import type { SbmlSymbols } from "./symbols.ts";

const EMPTY_SET = "SBO:0000291";

const reads = (expr: Expr, name: string): boolean =>
  expr.kind === "name" ? expr.text === name : operandsOf(expr).some((operand) => reads(operand, name));

const subtracts = (expr: Expr): boolean =>
  (expr.kind === "binary" && expr.op === "-") || withoutMinus(expr) !== undefined || operandsOf(expr).some(subtracts);

/**
 * The terms that a law adds and those that it subtracts. A factor that both share is multiplied in, unless it
 * `reacts`: `k * A * (A - 1)` counts pairs, and is no difference of two rates.
 */
function directions(law: Expr, reacts: (factor: Expr) => boolean): [Expr[], Expr[]] {
  const split = (expr: Expr) => directions(expr, reacts);
  const opposite = withoutMinus(law);
  if (opposite) return split(opposite).reverse() as [Expr[], Expr[]];
  if (law.kind !== "binary") return [[law], []];
  const { op, left, right } = law;
  if (op === "+" || op === "-") {
    const [a, b] = [split(left), op === "+" ? split(right) : split(right).reverse()];
    return [
      [...a[0], ...b[0]],
      [...a[1], ...b[1]],
    ];
  }
  const side = op === "*" && !subtracts(left) ? "right" : "left";
  const factor = side === "left" ? right : left;
  if ((op !== "*" && op !== "/") || subtracts(factor) || (op === "*" && reacts(factor))) return [[law], []];
  const scaled = (terms: Expr[]) => (terms.length > 0 ? [{ ...law, [side]: sum(terms) }] : []);
  const [forward, back] = split(law[side]);
  return [scaled(forward), scaled(back)];
}

export class Propensities {
  /** Reactants that stand for nothing, as in `Source -> X`. They are never used up. */
  readonly placeholders = new Set<string>();

  constructor(
    private readonly document: SbmlDocument,
    private readonly symbols: SbmlSymbols,
    private readonly counts: Counts,
    private readonly ruleNames: Namespace,
  ) {}

  rules(name: string, reaction: Element): Declaration[] {
    const { document, symbols } = this;
    const { elements, ids } = document.reach([document.law(reaction)]);
    const changes = new Map<string, Expr>();
    for (const [id, participants] of document.reactions.get(reaction) ?? []) {
      const species = symbols.nameOf(document.symbol(id));
      if (participants.some(({ sign }) => sign < 0) && !ids.has(id) && this.isPlaceholder(id))
        this.placeholders.add(species);
      else changes.set(species, symbols.change(id, participants));
    }
    // Level 2 calls every reaction reversible unless told otherwise; a law that subtracts nothing runs one way.
    const minus = (part: Element) => tagOf(part) === "minus" || (tagOf(part) === "cn" && /^\s*-/.test(part.text));
    if (!document.file.flag(reaction, "reversible", true) || ![...elements].some(minus)) {
      return [this.firing(name, reaction, changes, symbols.law(reaction))];
    }
    const [forward, back] = this.propensities(reaction, changes);
    const undone = new Map(
      [...changes].map(([species, by]) => [species, by.kind === "number" ? number(-by.value) : negate(by)]),
    );
    return [
      this.firing(name, reaction, changes, forward),
      this.firing(this.ruleNames.fresh(`${name}_reverse`), reaction, undone, back),
    ];
  }

  /** Marked as the empty set, or one that is never there: to wait for it would be never to fire. */
  private isPlaceholder(id: string): boolean {
    const { document } = this;
    const { sboTerm, initialAmount, initialConcentration } = document.symbol(id).attributes;
    const made = (reaction: Element) =>
      document.file.flag(reaction, "reversible", false) ||
      document.reactions
        .get(reaction)
        ?.get(id)
        ?.some(({ sign }) => sign > 0);
    const supplied =
      document.initialAssignments.has(id) ||
      document.setByEvents.has(id) ||
      [...(document.reacting.get(id) ?? [])].some(made);
    return sboTerm === EMPTY_SET || (Number(initialAmount ?? initialConcentration) === 0 && !supplied);
  }

  /** The reverse rate must read every product, or the subtraction may be something else, such as an inhibition. */
  private propensities(reaction: Element, changes: ReadonlyMap<string, Expr>): Expr[] {
    const species = [...changes.keys()];
    const sides = directions(this.symbols.plainLaw(reaction), (factor) => species.some((name) => reads(factor, name)));
    const [forward, back] = sides.map(sum);
    const products = [...changes].filter(([, by]) => !withoutMinus(by) && !(by.kind === "number" && by.value === 0));
    if (sides.every((terms) => terms.length > 0) && products.every(([name]) => reads(back, name)))
      return [forward, back];
    return this.document.file.refuse(
      reaction,
      `${title(reaction)} is reversible, and its law is not plainly a forward rate less a reverse one`,
      'import it with "--as flows", split it into two reactions, or set reversible="false" if its law is never negative',
    );
  }

  private firing(name: string, reaction: Element, changes: ReadonlyMap<string, Expr>, rate: Expr): Declaration {
    const fixed = [...changes].flatMap(([species, by]) =>
      by.kind === "number" && by.value !== 0 ? { species, by: by.value } : [],
    );
    const computed = [...changes].flatMap(([species, by]) =>
      by.kind === "number" ? [] : assign(species, "=", sum([ref(species), by])),
    );
    return rule(name, [
      ...when(
        ...fixed.flatMap(({ species, by }) => (by < 0 ? chain(">=", ref(species), number(-by)) : [])),
        ...computed.map(({ value }) => chain(">=", call("round", value), int(0))),
      ),
      ...set([
        ...fixed.map(({ species, by }) => assign(species, by < 0 ? "-=" : "+=", number(Math.abs(by)))),
        ...this.counts.kept(computed, reaction, name),
      ]),
      atRate(rate),
    ]);
  }
}
