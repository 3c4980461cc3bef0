// Loops that find the matches of a search, and draws that find one of them at random.

import type { Expr } from "../../../model/model.ts";
import { type Access, branches, type Search, type Step } from "../../plan/matching/search.ts";
import type { View } from "../../plan/matching/watchers.ts";
import type { Mode } from "../../plan/planner.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { and, block, type Code, when } from "../js/code.ts";
import { drawFrom, memberOf, totalOf } from "../storage/holders.ts";
import { hop, rowOf } from "../storage/rows.ts";
import { hopsOf, Projections } from "./projections.ts";

/** Writes expressions, as JavaScript values and as the numbers that are stored. */
export interface Scope {
  readonly g: Emitter;
  readonly mode: Mode;
  value(expr: Expr): string;
  number(expr: Expr): string;
}

export const allOf = (scope: Scope, conditions: readonly Expr[]): string => and(conditions.map((c) => scope.value(c)));

/** In a block, a slot may be set aside for a part that its statement has yet to make. */
const isBorn = ({ g, mode }: Scope, table: number, slot: string) =>
  mode === "plain" ? `${g.births(table)}[${slot}] !== 0` : g.alive(table, slot);

function origin(scope: Scope, access: Extract<Access, { kind: "hop" | "lookup" }>, value: Reader) {
  if (access.kind === "hop") return { via: access.via, from: value(access.from) };
  const { g } = scope;
  const values = access.values.map((value) => scope.number(value));
  return { via: g.layout.reverse(access.key), from: g.find(g.layout.target(access.key), values) };
}

/** Writes an expression that may read the search's atoms. */
export type Reader = (expr: Expr) => string;

type Body = Code | ((value: Reader) => Code);

/** What runs on a whole match. It is written first, so that each step knows which links are read of its atom. */
function openSearch(scope: Scope, { steps, after }: Search, body: Body) {
  const projections = new Projections(scope.g, hopsOf(steps));
  const value: Reader = (expr) => scope.value(projections.apply(expr));
  const innermost = when(and(after.map(value)), typeof body === "function" ? body(value) : body);
  return { projections, value, innermost };
}

/** Runs `body` for each match. `tick` runs for each part that is looked at. */
export function eachMatch(scope: Scope, search: Search, body: Body, tick?: Code): Code {
  const { g } = scope;
  const { before, steps } = search;
  const { projections, value, innermost } = openSearch(scope, search, body);

  const loop = (inner: Code, { atom, access, conditions }: Step): Code => {
    const part = nameOf(atom);
    const tested = [tick, g.look, when(and(conditions.map(value)), inner)];
    if (access.kind === "scan") return g.eachSlot(atom.object, part, when(isBorn(scope, atom.object, part), tested));
    if (access.kind !== "bag") {
      const { via, from } = origin(scope, access, value);
      return hop(g, via, from, part, tested, projections.namesFor(atom));
    }
    const i = g.unit.fresh("i");
    const head = `for (let ${i} = ${totalOf(g, access.view)}; ${i} > 0; ${i}--)`;
    return block(head, `const ${part} = ${memberOf(g, access.view, i)};`, tested);
  };
  return when(allOf(scope, before), steps.reduceRight(loop, innermost));
}

/**
 * Draws each root on its own and runs `found` if they match, which must leave the loop. It gives up after as
 * many misses as would pay for listing. Every match is as likely only if `isDrawable(search)`.
 */
export function tryDraws(scope: Scope, search: Search, found: Body, weighted?: View): Code {
  const { g } = scope;
  const { before, steps } = search;
  const { projections, value, innermost } = openSearch(scope, search, found);
  const [tries, most] = ["tries", "most"].map((prefix) => g.unit.fresh(prefix));
  const last = steps.findLastIndex(({ access }) => branches(g.layout, access));
  const draw = (inner: Code, { atom, access, conditions }: Step, index: number): Code => {
    const part = nameOf(atom);
    const tested = [g.look, when(and(conditions.map(value)), inner)];
    const size = g.unit.fresh("size");
    // Listing goes through all of a later root for each hit on this one, so a hit here must hardly ever be missed.
    const worth = index < last ? `16 * ${size}` : `${size} >> 1`;
    const among = (count: string, body: Code) => [
      `const ${size} = ${count};`,
      `if (!(${size} > 0)) break;`,
      !weighted && `if (${worth} > ${most}) ${most} = ${worth};`,
      body,
    ];
    if (access.kind === "scan") {
      const slot = `const ${part} = 1 + R.below(${size});`;
      return among(`${g.table(atom.object)}.top`, [slot, when(isBorn(scope, atom.object, part), tested)]);
    }
    if (access.kind === "bag") {
      const view = weighted ?? access.view;
      return among(totalOf(g, view), [`const ${part} = ${drawFrom(g, view)};`, tested]);
    }
    const { via, from } = origin(scope, access, value);
    if (!branches(g.layout, access)) return hop(g, via, from, part, tested);
    const row = rowOf(g, via, from, part, tested, projections.namesFor(atom));
    const place = g.unit.fresh("i");
    return [`const ${row.names};`, among(row.size, [`const ${place} = R.below(${size});`, row.visit(place)])];
  };
  const head = `for (let ${tries} = 0, ${most} = ${weighted ? 32 : 4}; ${tries} < ${most}; ${tries}++)`;
  return when(allOf(scope, before), block(head, steps.reduceRight(draw, innermost)));
}
