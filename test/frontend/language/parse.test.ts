import fc from "fast-check";
import nearley from "nearley";
import { describe, expect, test, vi } from "vitest";
import { parse, parseExpression } from "../../../src/frontend/language/parse.ts";
import { print } from "../../../src/frontend/language/print.ts";
import { InputError } from "../../../src/model/errors.ts";
import { LIMITS } from "../../../src/model/limits.ts";
import { models, withoutPlaces } from "./trees.ts";

const expr = (text) => withoutPlaces(parseExpression(text, "e"));
const tree = (text) => withoutPlaces(parse(text, "m"));

function fault(text) {
  try {
    parse(text, "m");
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.diagnostics[0];
  }
  throw new Error("no fault was found");
}

test.each([
  ["a or b and c", "a or (b and c)"],
  ["not a == b and c", "(not (a == b)) and c"],
  ["a - b - c", "(a - b) - c"],
  ["a + b * c % d", "a + ((b * c) % d)"],
  ["a / b * c", "(a / b) * c"],
  ["-a ^ b", "-(a ^ b)"],
  ["-a * b", "(-a) * b"],
  ["a ^ b ^ c", "a ^ (b ^ c)"],
  ["a ^ -b * c", "(a ^ (-b)) * c"],
  ["-a.b.c", "-((a.b).c)"],
  ["a<-1", "a < (-1)"],
  ["if a then b else c or d", "if a then b else (c or d)"],
  ["if a then if b then c else d else e", "if a then (if b then c else d) else e"],
])("%s is %s", (bare, bracketed) => {
  expect(expr(bare)).toEqual(expr(bracketed));
});

test.each([
  ["3", 3, false],
  ["0.5", 0.5, true],
  [".5", 0.5, true],
  ["3.", 3, true],
  ["1e-4", 0.0001, true],
  ["1E3", 1000, true],
  ["9007199254740991", 2 ** 53 - 1, false],
])("the number %s", (text, value, real) => {
  expect(expr(text)).toEqual({ kind: "number", value, real });
});

test("a string has two escapes, and may hold a #", () => {
  expect(expr('"a\\"b\\\\ # c" # d').value).toBe('a"b\\ # c');
});

test("places count lines and columns from 1, whatever the file's line breaks", () => {
  const text = "# note\nrule r {\n  when a + b\n}\n";
  const [rule] = parse(text, "m");
  expect(rule.place).toEqual({ file: "m", line: 2, column: 1 });
  expect(rule.clauses[0].value.right.place).toEqual({ file: "m", line: 3, column: 12 });
  for (const ending of ["\r\n", "\r"]) expect(parse(`\uFEFF${text.replaceAll("\n", ending)}`, "m")).toEqual([rule]);
});

test.each([
  ["enum E { A, B, }", "enum E { A, B }"],
  ["rule r { keep A(x = 1, ), # last\n }", "rule r { keep A(x = 1) }"],
  ["let f(a: A,) = g(1,)", "let f(a: A) = g(1)"],
  ["param\u00A0e\u0301 = 1", "param \u00E9 = 1"],
  ["init { if a {} else if b { stop } }", "init { if a {} else { if b { stop } } }"],
  ["# nothing", ""],
])("%j means %j", (typed, clean) => {
  expect(tree(typed)).toEqual(tree(clean));
});

test("a keyword is one only where the grammar expects it", () => {
  const [{ body }] = tree("init { delete (cascade) cascade  delete stop  cascade(x)  stop }");
  expect(body).toMatchObject([
    { kind: "delete", part: { text: "cascade" }, cascade: true },
    { kind: "delete", part: { text: "stop" }, cascade: false },
    { kind: "build", builder: { text: "cascade" } },
    { kind: "stop" },
  ]);
});

test.each([
  ["rule r { when a = 1 }", "1:17", '"=="'],
  ["rule r { when a && b }", "1:17", '"and"'],
  ["invariant 1 < a < 3", "1:17", "do not chain"],
  ["param s = “x”", "1:11", "straight double quotes"],
  ["param time = 1", "1:7", "reserved word"],
  ["rule r {\n keep a: A(x = 1", "2:17", '"(" on line 2 is not closed'],
  ["rule r {\n delete A\nobserve n = 1", "3:1", '"{" on line 1 is not closed'],
  ["object A { x: int,\nobject B", "2:8", '"{" on line 1 is not closed'],
  ["param x =\nparam y = 2", "2:7", 'missing after "=" on line 1'],
  ["rule r { keep a: A,\n set a.x = 1 }", "2:6", 'comma before "set"'],
  ["object A { x: int\n y: int }", "2:2", "comma missing"],
  ["schedule { until = 10 }", "1:18", 'takes no "="'],
  ["schedule { until 10, sample 1 }", "1:20", "remove the comma"],
  ["rule r { keep A(x > 1) }", "1:19", '"where"'],
  ["param x = 2y", "1:11", '"*"'],
  ["param x = 1.2.3", "1:11", "numbers look like"],
  ["param x = 1 + if a then 1 else 2", "1:15", "parentheses"],
  ["init { create 10 Person }", "1:18", '"of"'],
  ["init { for p in Person {} }", "1:14", "name: Object"],
  ["init { x = 1 }", "1:10", '"set"'],
  ["rule r { keep e: E  merge e.src into e.tgt }", "1:28", "merges only its atoms"],
  ["rule r { keep e: E  merge a into e.tgt }", "1:35", "merges only its atoms"],
  ["rule r { keep e: E  clone e.src as w }", "1:28", "clones only its atoms"],
  ["at 1 { for v: V { clone v as w } }", "1:25", '"timer Immediate" clone'],
  ["init {\n create a: V, b: V\n merge a into b }", "3:8", '"timer Immediate" merge'],
  ["init { create V\nwhen count(V) > 3 { stop }", "2:6", "on line 1 is not closed"],
  ["every 1 { keep v: V }", "1:16", '"keep" is a clause of a rule'],
  ["observe n = count(a.x for a: A)", "1:20", "a pattern belongs here"],
  ['param p = "C:\\data"', "1:11", "escapes"],
  ['param p = "abc\n"', "1:11", "close the string"],
  ["rule my-rule {}", "1:8", '"_"'],
  ["rule r { kep a: A }", "1:10", 'did you mean "keep"'],
  ["obsrve n = 1", "1:1", 'did you mean "observe"'],
  ["until 10", "1:1", "schedule"],
  ["param x = 1 }", "1:13", "nothing is open"],
  ["param x = a\u200B", "1:12", "invisible"],
  ["param x = 9007199254740993", "1:11", "for a real"],
  ["param x = 1e999", "1:11", "largest real"],
])("%j is refused at %s", (text, where, mend) => {
  const { place, ...said } = fault(text);
  expect(`${place.line}:${place.column}`).toBe(where);
  expect(said.mend).toContain(mend);
});

test("what was expected is said in plain words", () => {
  expect(fault("param x =").message).toBe("expected an expression, but the text ends here");
  expect(fault("rule {").message).toBe('expected a name, but found "{"');
  expect(() => parseExpression(" ", "e")).toThrow("e:1:1: expected an expression");
});

test("a damaged model has one parse or a syntax error", () => {
  fc.assert(
    fc.property(models, fc.nat(), fc.nat(), fc.boolean(), (model, from, to, move) => {
      const pieces = print(model).split(/\b/);
      const [taken] = pieces.splice(from % pieces.length, 1);
      if (move) pieces.splice(to % (pieces.length + 1), 0, ` ${taken} `);
      try {
        parse(pieces.join(""), "m");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 3, numRuns: 500 },
  );
});

/** The states that the parser makes, which stand in for its time. */
function work(run) {
  const { prototype } = new nearley.Parser(
    nearley.Grammar.fromCompiled({ ParserRules: [{ name: "s", symbols: [] }], ParserStart: "s" }),
  ).table[0].constructor;
  const { process } = prototype;
  let states = 0;
  const spy = vi.spyOn(prototype, "process").mockImplementation(function () {
    process.call(this);
    states += this.states.length;
  });
  try {
    run();
  } finally {
    spy.mockRestore();
  }
  return states;
}

describe("work is linear in the length of", () => {
  test.each([
    ["a file", 1000, (n) => "param x = 1 + y\n".repeat(n)],
    ["a list", 1000, (n) => `init { create ${"A(x = 1), ".repeat(n)}}`],
    ["a rule", 1000, (n) => `rule r { ${"when a ".repeat(n)}}`],
    ["a block", 1000, (n) => `init { ${"if a { set x = 1 } ".repeat(n)}}`],
    ["a sum", 250, (n) => `param x = 1${" + 2 * y".repeat(n)}`],
    ["an else-if expression", 250, (n) => `param x = ${"if a then 1 else ".repeat(n)}0`],
    ["an else-if statement", 250, (n) => `init { ${"if a { stop } else ".repeat(n)}{} }`],
  ])("%s", (_, n, text) => {
    expect(work(() => parse(text(2 * n), "m")) / work(() => parse(text(n), "m"))).toBeCloseTo(2, 1);
  });
});

describe("limits", () => {
  test("brackets may nest to the limit", () => {
    const nested = (n) => `param x = ${"f(a = ".repeat(n)}1${")".repeat(n)}`;
    expect(tree(nested(LIMITS.nesting))).toHaveLength(1);
    expect(fault(nested(LIMITS.nesting + 1)).message).toContain("nested too deeply");
  });

  test.each(["(", "-", "not ", "1 + ", "2 ^ ", "a.", "if ", "if a then 1 else "])(
    "endless %j is refused early",
    (link) => {
      const { place, message } = fault(`param x = ${link.repeat(100_000)}`);
      expect(message).toContain("the limit is");
      expect(place.column).toBeLessThan(20 + LIMITS.depth * link.length);
    },
  );

  test("chains within brackets add up", () => {
    expect(fault(`param x = ((1${`${" + 1".repeat(400)})`.repeat(2)}`).message).toContain("too long a chain");
  });

  test("a chain of else-if statements is as deep as it is long", () => {
    expect(fault(`init { ${"if a {} else ".repeat(LIMITS.depth + 1)}{} }`).message).toContain("too long a chain");
  });

  test("size is counted in bytes", () => {
    expect(fault(`#${"é".repeat(LIMITS.modelBytes / 2)}`).message).toContain("too large");
  });
});
