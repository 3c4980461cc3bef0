import { expect, test } from "vitest";
import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { checked, said } from "./checked.ts";

const WORLD = parse(
  `enum Health { S, I }
  object Site { food: int = 0, level: real = 0 }
  object Edge { src: Site, tgt: Site }
  object Cell { at: Site unique, state: Health = S }
  object Sheep { on: Site }
  param on = false
  var stock = 1`,
  "world.rules",
);
const T = "timer DiscreteHazard(1)";
const RATE = "timer ContinuousHazard(1)";
const CELL = "init { create s: Site, Cell(at = s) }";
const GAMMA = "timer ContinuousHazard(Gamma(mean = 5, sd = 2))";
const RACE = `rule a { keep c: Cell(state = I)  set c.state = S  ${GAMMA} }  rule b { delete Cell(state = I)  ${GAMMA} }`;
const warned = (text) => check([...WORLD, ...parse(text, "m.rules")]).warnings.map(said);

test.each([
  ["param p = 1", 'nothing uses param "p"'],
  ["let f(x: int) = x", 'nothing uses let "f"'],
  ["object X  observe a = stock", 'nothing uses object "X"'],
  [`rule r { when 1 > 2  ${T} }`, "always false"],
  [`rule r { keep c: Cell(state = S)  when c.state == I  ${T} }`, "nothing satisfies"],
  [`rule r { keep s: Site  when s.food > 1 and 2 > s.food  ${T} }`, "nothing satisfies"],
  [`rule r { keep s: Site  require Cell(at = s)  forbid Cell(at = s)  ${T} }`, "nothing satisfies"],
  [`rule r { keep a: Sheep  forbid Sheep(on = a.on)  ${T} }`, "where other != a"],
  [`rule r { keep s: Site, Cell(at = s), Cell(at = s)  ${T} }`, "unique"],
  [`rule r { keep Cell(at = s)  delete s: Site  dangling block  ${T} }`, "points at a part that it deletes"],
  [`rule r { keep Cell  ${T} }  init { create Site }`, "nothing creates a part of Cell"],
  [`rule r { keep Site, Site, Site  ${RATE} }`, '"/ 6"'],
  [`rule q { keep Site, Site  each_order  ${T} }  rule r { keep Site, Site  ${T} }`, "rule r is symmetric"],
  [`rule r { keep a: Site, b: Site  when abs(a.level - b.level) < 1  ${T} }`, "when a < b"],
  ["rule r { keep Site, Site, Site  timer ContinuousHazard(1 / 2) }", "6 orders"],
  [`rule r { keep Cell(state = I)  ${T} }  ${CELL}`, "to be I, and nothing sets"],
  [`rule r { keep c: Cell  when c.state != S  set c.state = c.state  ${T} }  ${CELL}`, "to be I"],
  ["every 1 { for s: Site { set s.food = 0 } }  observe a = sum(s.food for s: Site)", "resets Site.food"],
  ["every 1 { for c: Cell(state = I) { set c.state = S } }  observe a = count(Cell(state = I))", "resets Cell.state"],
  [`rule r { keep a: Site, b: Site, Edge(src = a, tgt = b), Edge(src = b, tgt = a)  ${RATE} }`, "2 orders"],
  [`rule r { keep a: Sheep, b: Sheep(on = a.on)  ${RATE} }`, "2 orders"],
  [
    `rule r { keep a: Sheep  when a.on.food > 0  set a.on.food -= 1  ${T} }  schedule { update synchronous }`,
    "same a.on.food",
  ],
  [`rule r { keep Cell  when stock > 0  set stock -= 1  ${RATE} }  schedule { update synchronous }`, "ties in_turn"],
  [`${RACE}  schedule { update synchronous }`, "conflict policy"],
  [`${RACE}  schedule { update uniform  mode by_rule }`, "order of the rules"],
  ["rule r { keep c: Cell(state = S)  chance 0.1  set c.state = I  timer DiscreteHazard(5) }", "tries again"],
  ["rule r { delete Cell  chance 0.1  timer ContinuousHazard(Gamma(mean = 2, sd = 1)) }", "tries again"],
  [`rule r { ${T} }  schedule { phase r }`, '"phase" does nothing'],
  ["schedule { mode by_rule }", '"mode" does nothing'],
  ["at 2.5 { stop }  schedule { update ordered }", "between two steps"],
  ["rule r { timer DiscreteHazard(2) }  schedule { update poisson }", "phase r (ordered)"],
  ["rule r { timer DiscreteHazard(0.25) }  schedule { update uniform }", "lasts a whole step"],
  ["every 0.5 { set stock = 0 }  observe s = stock", "delta(stock)"],
])("warns of %s", (text, words) => {
  expect(warned(text)).toEqual([expect.stringContaining(words)]);
});

test.each([
  "enum Mood { Calm }  observe a = Calm",
  `rule r { when on  ${T} }`,
  `rule r { when stock == (if on then 1 else 2) and stock == 1  ${T} }`,
  `rule r { keep s: Site  when s.level > 1 and s.level < 2  ${T} }`,
  `rule r { keep a: Sheep  forbid b: Sheep(on = a.on) where b != a  ${T} }`,
  `rule r { keep t: Site, c: Cell(at = s)  delete s: Site  set c.at = t  dangling block  ${T} }`,
  `rule r { keep Cell  ${T} }  init { if on { create s: Site, Cell(at = s) } }`,
  `rule r { keep a: Site, b: Site, Edge(src = a, tgt = b)  ${RATE} }`,
  `rule r { keep a: Site, b: Site  forbid Edge(src = a)  forbid Edge(tgt = b)  ${RATE} }`,
  `rule r { keep a: Site, b: Site  when a.food < b.food  ${RATE} }`,
  `rule r { per Site  keep Site  ${RATE} }`,
  `rule r { keep Site, Site  each_order  ${RATE} }`,
  `rule r { when stock > 0  set stock -= 1  ${T} }`,
  `rule r { keep s: Site  when s.food > 0  set s.food -= 1  ${T} }`,
  `rule r { keep c: Cell  when c.at.food > 0  set c.at.food -= 1  ${T} }`,
  `rule r { keep s: Site, Cell(at = s)  when s.food > 0  set s.food -= 1  ${T} }`,
  `rule r { keep Cell  when stock > 0  set stock -= 1  ${RATE} }`,
  `rule r { keep Cell  when stock > 0  set stock -= 1  ${T} }  schedule { update uniform }`,
  `rule r { delete Cell  chance 0.1  ${T} }  schedule { update uniform }`,
  `rule r { keep Cell  chance 0.1  set stock += 1  ${T} }`,
  `rule r { keep Cell  when stock > 0  set stock -= 1  ties together  ${RATE} }  schedule { update synchronous }`,
  `${RACE}  schedule { update uniform }`,
  `${RACE.replace("delete Cell(state = I)", "delete Cell(state = S)")}  schedule { update synchronous }`,
  ...["stock / 2", "0.5 * stock", "3 / (2 * 7)", "Exponential(rate = stock / 2 * 3)"].map(
    (rate) => `rule r { keep Site, Site  timer ContinuousHazard(${rate}) }`,
  ),
  `rule r { keep Cell(state = I)  ${T} }  ${CELL}  at 1 { for c: Cell { set c.state = if on then I else c.state } }`,
  `rule r { keep Cell(state = I)  ${T} }  ${CELL}  param h = S  at 1 { for c: Cell { set c.state = h } }`,
  `rule r { keep Cell(state = I)  ${T} }  init { table(Cell, "cells.csv") }`,
  "every 1 { set stock = 0  for Site { set stock += 1 } }  observe a = stock",
  "every 1 { for s: Site where s.level > 1 { set s.food = 0 } }  observe a = sum(s.food for s: Site)",
  `rule r { set stock += 1  ${RATE} }  every 1 { set stock = 0 }  observe a = stock  schedule { update uniform }`,
  "at 0.3 { stop }  schedule { update ordered  step 0.1 }",
  "rule r { timer DiscreteHazard(2) }  schedule { update poisson  phase r (ordered) }",
  "every 7 { set stock = 0 }  observe s = stock",
])("is silent on %s", (text) => {
  expect(warned(text)).toEqual([]);
});

test("only the importing file has unused declarations, wherever its imports stand", () => {
  const declarations = [...parse("param mine = 1", "m.rules"), ...parse("param theirs = 1", "lib.rules")];
  expect(check(declarations, {}, "m.rules").warnings.map(said)).toEqual([expect.stringContaining('"mine"')]);
});

test("a param that only an overridden param read is still used", () => {
  expect(checked("param a = 1  param b = a  observe x = b", { set: ["b=2"] }).warnings).toEqual([]);
});

test("setting a param is not a use of it", () => {
  expect(checked("param a = 1", { set: ["a=2"] }).warnings.map(said)).toEqual([
    expect.stringContaining('nothing uses param "a"'),
  ]);
});
