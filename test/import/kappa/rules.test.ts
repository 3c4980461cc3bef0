import { describe, expect, test } from "vitest";
import { importText } from "../../../src/cli/commands/import.ts";
import { checked } from "../../frontend/checked.ts";
import { listingsOf } from "../../support/listings.ts";
import { meanTest, SIGNIFICANCE } from "../../support/statistics.ts";
import { imported, last, outcomes, series } from "./models.ts";

const hasMean = (values, expected) => expect(meanTest(values, expected)).toBeGreaterThan(SIGNIFICANCE);

/** A token `n` that a rule counts its firings in, with no other change, is Poisson with the rule's activity as its mean. */
const COUNTING = "%token: n\n%plot: |n|\n";

describe("notation", () => {
  const withoutComments = (kappa) =>
    imported(`%agent: A(x{u p}, y) %agent: B(x) %token: t ${kappa}`).replace(/^#.*\n/gm, "");

  test.each([
    ["A(x{u}[.]), B(x[.]) -> A(x{p}[1]), B(x[1]) @ 1", "A(x{u/p}[./1]), B(x[./1]) @ 1"],
    ["A(x[1]), B(x[1]), . -> A(x[2]), ., B(x[2]) @ 1", "A(x[1/2]), B(x[1])-, B(x[2])+ @ 1"],
    ["A(x[1]), B(x[1]) -> A(x[7]), B(x[7]) | 2 t @ 1", "A(x[1]), B(x[1]) | 2 t @ 1"],
    ["A() | 2 t -> A() @ 1", "A() | (-2) t @ 1"],
    ["A(x{u}) <-> A(x{p}) @ 1, 2", "A(x{u/p}) @ 1 A(x{p/u}) @ 2"],
    ["-> A(x{p} y[.]) @ 1", "%working_set: [ a1:A(x{p}, y)+ @ 1 ]"],
  ])("%s is %s", (one, other) => expect(withoutComments(one)).toBe(withoutComments(other)));

  test("a BOM, CRLF and comments of any depth change nothing", () => {
    const typed = '\uFEFF/* a /* b */ "*/" */\r\n%agent: A() // c\r\n\r\n%init: 3\r\n  A()\r\n%obs: n |A( )|';
    expect(imported(typed)).toBe(imported("%agent: A() %init: 3 A() %obs: 'n' |A()|"));
  });

  test("with no declarations, agents and tokens are those that the file uses", () => {
    expect(last("%init: 4 A(x{u}) A(x{u/p}), B()+ | 2 t @ INF %plot: |B()| %plot: |t|")).toEqual([4, 8]);
  });

  test("names that the language has a use for, or that collide, are changed", () => {
    const kappa = `%agent: time(if{A a time}) %agent: A() %agent: a() %token: count %var: 'A' 2 %init: 'A' time(), A(), a()
      'for' time(if{A/a}), A()-, a() | 1 count @ INF  %obs: 'time' |time(if{a})| %plot: |count| %plot: |count|`;
    expect(last(kappa)).toEqual([2, 2, 2]);
    expect(imported(kappa).match(/^observe \w+/gm)).toEqual(["observe time_", "observe count", "observe count_"]);
  });

  test("output-only directives and unused variables are named in a comment", () => {
    const text = imported(`%agent: A() %var: 'cpu' [Tsim]
      %def: "seed" "1"
      %mod: alarm 1 do ($SNAPSHOT "a".[E].".ka"; $PRINT ("x" . (|A()|)) > "f") repeat [true]`);
    expect(text.replaceAll("\n# ", " ")).toContain('%def "seed" (line 2), $SNAPSHOT (line 3), $PRINT (line 3).');
    expect(text).toContain("nothing here reads them: 'cpu'.");
  });
});

describe("formulas", () => {
  test.each([
    ["1/2 + 7 [mod] 4 * 2", 6.5],
    ["2 * 7 [mod] 4", 6],
    ["-7 [mod] 4", -3],
    ["[int] (0 - 2.7) + [int] 5.9", 3],
    ["-2^2 + 2^3^2", 516],
    ["[max] 1 2 + [min] (3) -4", -2],
    ["1 < 2 && [not] (2 = 3 || 1 <> 1) [?] 5 [:] 6", 5],
    ["[tan] ([pi] / 4) + [log] [exp] 2 + [sqrt] 9", 6],
    ["|A(), A()|", 9],
    ["|A(x[1]), A(x[1])|", 2],
    ["'later' * 2 'later' = [T] + |A(x[.])|", 4],
  ])("%s is %d", (formula, value) => {
    expect(last(`%agent: A(x) %init: 1 A(x[1]), A(x[1]), A() %plot: ${formula}`)[0]).toBeCloseTo(value, 12);
  });

  test("a constant is a param, which --set changes, and a fractional count rounds up", () => {
    const kappa = "%agent: A(x) %var: 'n' 5 %init: 'n' / 2 A(x[1]), A(x[1]) %init: -1 A() %plot: |A()|";
    expect([last(kappa), last(kappa, { set: ["n=1"] })]).toEqual([[6], [2]]);
  });

  test("a guard is a param", () => {
    const kappa = "%guard_param: on [true] %init: #[on] 2 A() %init: 1 A() #[[not] on] A()- @ INF %plot: |A()|";
    expect([last(kappa), last(kappa, { set: ["on=false"] })]).toEqual([[3], [0]]);
  });
});

describe("rates", () => {
  test.each([
    ["%init: 3 A() A(), A() | 1 n @ 0.5", 3],
    ["%init: 2 A(x[1]), A(x[1]) A(x[1]), A(x[1]) | 1 n @ 1", 4],
    ["%init: 2 A() A(x[.]) | 1 n @ |A(x[.])| + 1", 6],
    ["%var: 'k' 3 * [T]^2 | 1 n @ 2 * 'k'", 2],
    ["A() | 1 n @ 1 / |A()|", 0],
  ])("%s fires a mean of %d times", (kappa, mean) => hasMean(outcomes(`%agent: A(x) ${COUNTING} ${kappa}`), mean));

  test("symmetric rules say that each order is meant, and get no advice to divide their rates", () => {
    const text = imported(`%agent: A(x, y{u p}) %init: 9 A()
      'dimer' A(x[.]), A(x[.]) <-> A(x[1]), A(x[1]) @ 1 {2}, 3
      'trio' A(y{u/p}), A(y{u/p}), A(y{u/p}) @ 1
      'unlike' A(y{u/p}), A(y{p}) @ 1`);
    expect(checked(text).warnings).toEqual([]);
    const stated = text.match(/(?<=^rule )\w+(?= {[^}]*each_order)/gm);
    expect(stated).toEqual(["dimer", "dimer_unary", "dimer_op", "trio"]);
  });

  test("a dimer of two like agents is bound for the share of time that its two embeddings give", () => {
    const kappa = "%init: 2 A() A(x[.]), A(x[.]) <-> A(x[1]), A(x[1]) @ 1, 3 %plot: |A(x[_])|";
    hasMean(outcomes(kappa, { until: 0.25, sample: 0.25 }), 2 * 0.25 * (1 - Math.exp(-2)));
  });

  test("a rate that counts a token takes it down exponentially", () => {
    hasMean(outcomes("%init: 20 t | 1 t -> @ |t| %plot: |t|"), 20 / Math.E);
  });

  test("of the rules with an infinite rate each is as likely, whatever its embeddings", () => {
    hasMean(outcomes("%init: 1 A(), B() %init: 30 C() A()-, B() | 1 n @ INF A()-, C() @ inf %plot: |n|"), 0.5);
  });

  test("a rate may become infinite, and finite again", () => {
    const kappa = `%var: 'k' 0 %init: 5 A() A()- @ 2 * 'k' %plot: |A()|
      %mod: alarm 1 do $UPDATE 'k' INF; %mod: alarm 2 do $UPDATE 'k' 0; $ADD 3 A();`;
    expect(series(kappa, { until: 3 }).flat()).toEqual([5, 5, 0, 3]);
  });
});

describe("counters", () => {
  const head =
    "%agent: A(c{=1 / += 4}) %init: 1 A() %init: 1 A(c{=3}) %plot: |A(c{=1})| %plot: |A(c{>=3})| %plot: |A(c{<=2})|";

  test.each([
    ["A(c{<=2}) -> A(c{+=1}) @ INF", [0, 2, 0]],
    ["A(c{=3 / -= 1}) @ INF", [1, 0, 2]],
    ["A() -> A(c{-=2}) @ INF", [2, 0, 2]],
    ["A(c{=k / += 2}) @ 100 * k", [0, 2, 0]],
  ])("%s ends at %j", (rule, values) => expect(last(`${head} ${rule}`)).toEqual(values));

  test("a rate reads a counter", () => hasMean(outcomes(`${COUNTING} ${head} A(c{=k}) | 1 n @ (k + |k|) / 2`), 4));

  test("passing the maximum fails the run, even between two rows", () => {
    expect(() => last(`${head} A(c{>=3 / += 1}) @ 100 A(c{>=5})- @ 1e6`)).toThrow(/invariant/);
  });
});

test("the manual's example imports as shown", () => {
  const [[kappa], [rules]] = ["kappa", "rules"].map((language) => listingsOf("docs/kappa.md", language));
  expect(importText(kappa, "kinase.ka")).toBe(rules);
});
