import { expect, test } from "vitest";
import { importText } from "../../../src/cli/commands/import.ts";
import { imported } from "./models.ts";

function faultOf(action) {
  try {
    action();
  } catch ({ diagnostics: [{ place, message, mend = "" }] }) {
    return `${place.line}:${place.column} ${message}; ${mend}`;
  }
}

const HEAD = "%agent: A(x{u p}, y, c{=0 / += 3})\n%agent: B(x)\n";

test.each([
  ["C() -> . @ 1", '3:1 there is no agent "C"'],
  ["A(z) -> . @ 1", '3:3 A has no site "z"'],
  ["A(x{q}) -> . @ 1", '3:5 site x of A has no state "q"'],
  ["A(x, x) -> . @ 1", '3:6 the site "x" is given twice'],
  ["A(x[1]) -> . @ 1", "3:3 bond 1 has one end before the rule"],
  ["A(x[1/.]), B(x[1]) @ 1", "3:14 bond 1 has one end after the rule"],
  ["A() -> B() @ 1", "3:8 B stands opposite A"],
  ["A() -> A(), B() @ 1", "3:1 the left side has 1 places and the right side 2"],
  ["A(x[.]) -> A() @ 1", "3:3 site x of A has a link on one side of the rule only"],
  ["A(x[.]) -> A(x[_]) @ 1", "3:14 site x of A is changed to a wildcard"],
  ["A(x{u/p}) -> A(x{p}) @ 1", '3:3 site x of A has a "/"'],
  ["A(x[_])+ @ 1", "3:3 site x of A belongs to a new agent"],
  ["A(c{=4})+ @ 1", "3:3 site c of A starts outside its range"],
  ["A(c{=1}) -> A(c{=2}) @ 1", "3:15 site c of A is tested on the right"],
  ["A() <-> . @ 1", '3:14 expected "," and the rate of the reverse rule'],
  ["A() -> .", '3:9 expected "@" and a rate, but found the end of the file'],
  ["A()- @ 'kk' %var: 'k' 1", '3:8 there is no variable "kk"'],
  ["A()- | 1 t @ 1", '3:10 there is no token "t"'],
  ["%token: t %obs: 'T' t", '3:21 "t" is a token, and not a variable; read it as |t|'],
  ["%var: 'k' 1 A()- @ |k|", '"k" is a variable, and not a token'],
  ["A()- @ 1 < 2", "3:8 expected a number, but found a condition"],
  ["#[on] A()- @ 1", '3:3 the guard "on" has no value'],
  ["A(), A(), B()- @ 1 {2}", "3:1 rule delete_B has a unary rate, but its left side has 3 components"],
  ["A(), B()- @ 1 {2 : |A()|}", "3:20 the horizon of a unary rate must be a fixed number"],
  ["A(x[./1]), B(x[./1]) @ 1 {2 : 99}", "3:1 the horizon of rule bind_A_B is too far"],
  ["%var: 'a' 'b' %var: 'b' 'a'", '3:25 the variable "a" is defined by itself'],
  ["%plot: [Tsim]", "3:8 [Tsim] has no translation"],
  ["%conflict: A x y", "3:1 %conflict: has no translation"],
  ['%def: "T0" "5"', '3:1 %def: "T0" has no translation'],
  ["%mod: [T] = 5 do $STOP;", "3:7 the time can be tested for equality only on an alarm"],
  ["%mod: alarm 0 do $STOP;", "3:13 an alarm's period must be above 0"],
  ["%mod: do $ADD INF A();", "3:15 only a deletion can be applied INF times"],
  ["%mod: do $FLUX;", "3:10 Kappa 4 has no effect $FLUX"],
  ["%mod: do $PLOTENTRY\nA()- @ 1", '4:6 expected ";" after the effect'],
  ["/* a /* b */ A()- @ 1", "3:1 this comment is never closed"],
  ["A(y!1), B(x!1) -> A(y), B(x) @ 1", "Kappa 3"],
  ["A(x~u) -> A(x~p) @ 1", "Kappa 3"],
  ["# a comment", "Kappa 3"],
  [`%plot: ${"(".repeat(5000)}`, "nested more than 200 deep"],
  [`%plot: 1${"+1".repeat(5000)}`, "more than 600 operators deep"],
  [`${Array(70).fill("A()")} @ 1`, "a pattern may have 64 agents and bonds"],
  [`A(y[./1]), A(y[./1]) @ 1 ${Array(9).fill("A(y[#/.])")} @ 1`, "can be bound in more than 200 ways"],
])("refusal %#", (kappa, fault) => expect(faultOf(() => imported(HEAD + kappa))).toContain(fault));

test("with no declarations, a new agent must give the states that could differ", () => {
  expect(faultOf(() => imported("%init: 1 A() A(x{u/p}) @ 1"))).toContain("1:10 nothing says which state site x");
});

test("Kappa is told by its content, and has no flows", () => {
  expect(faultOf(() => importText(HEAD, "model.txt", { as: "flows" }))).toContain("this is a Kappa model");
});
