import { expect, test } from "vitest";
import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { children } from "../../src/model/expressions.ts";
import { show, showAtom } from "../../src/model/text/show.ts";
import { checked } from "./checked.ts";

const T = "timer DiscreteHazard(1)";
const nodes = (expr) => [expr, ...children(expr).flatMap(nodes)];
const boundIds = (expr) => nodes(expr).flatMap((e) => e.pattern?.atoms.map(({ id }) => id) ?? e.variable?.id ?? []);

test.each([
  ["7 % -2", -1, "int"],
  ["-7 % 2", 1, "int"],
  ["6 / 3", 2, "real"],
  ["2 ^ 3 ^ 2", 512, "real"],
  ["-2 ^ 2", -4, "real"],
  ["round(-2.5)", -2, "int"],
  ["max(1, abs(-2))", 2, "int"],
  ["min(1, 2.5)", 1, "real"],
  ["if 1 < 2 then 1 else 0.5", 1, "real"],
  ["cos(pi)", -1, "real"],
  ['"a" != "b" and not B == A', true, "bool"],
  ["if true then B else A", "B", "enum"],
  ["twice(later)", 6, "real"],
])("param p = %s", (text, value, kind) => {
  const { params } = checked(`param p = ${text}  enum E { A, B }  let twice(x: real) = 2 * x  param later = 3`);
  expect(params[0]).toMatchObject({ value, sort: { kind } });
});

test("what would fault is left to the run, and so is a negative rate", () => {
  const model = checked("param n = 0  rule r { timer ContinuousHazard(n - 1) }  observe a = n / n");
  expect(show(model, model.observables[0].value)).toBe("n / n");
  expect(model.rules[0].timer).toMatchObject({ kind: "rate", rate: { kind: "constant", value: -1 } });
});

test("the basis comes first, and conditions keep their order and split at each outer `and` but not into a let", () => {
  const model = checked(`object A { x: int }
    let both(p: A, q: A) = p.x > 1 and q.x > 2
    rule r {
      when a.x > 0 and (both(a, b) and b.x < 9)
      delete d: A where d.x == 3  forbid A(x = 4)  keep b: A  per a: A where a.x != 5 and a.x != 6
      require A(x = 7)  delete a  ties together  ${T}
    }`);
  const [{ pattern, basis, deleted }] = model.rules;
  expect(pattern.atoms.map(({ name }) => name)).toEqual(["a", "d", "b"]);
  expect(basis).toBe(1);
  expect(deleted).toEqual([pattern.atoms[0].id, pattern.atoms[1].id]);
  expect(pattern.conditions.map((c) => show(model, c))).toEqual([
    "a.x > 0",
    "a.x > 1 and b.x > 2",
    "b.x < 9",
    "d.x == 3",
    "not exists(A(x = 4))",
    "a.x != 5",
    "a.x != 6",
    "exists(A(x = 7))",
  ]);
});

test("a written span is the rule that keep, delete, create and set give", () => {
  const rule = (clauses) => {
    const model =
      checked(`object Nest { full: bool }  object Egg { nest: Nest }  object Chick { nest: Nest, age: int = 0 }
rule hatch { ${clauses}  ${T} }`);
    return model.rules[0];
  };
  const effect = "create Chick(nest = n)  set n.full = true";
  const right = "I { n }  R { n: Nest(full = true), Chick(nest = n) }";
  expect(rule(`L { n: Nest(full = false), Egg(nest = n) }  ${right}`)).toEqual(
    rule(`keep n: Nest(full = false)  delete Egg(nest = n)  ${effect}`),
  );
  const based = rule(`per n: Nest  delete Egg(nest = n)  ${effect}`);
  expect(rule(`per n: Nest  L { Egg(nest = n) }  ${right}`)).toEqual(based);
  expect(rule(`per n  L { Egg(nest = n), n: Nest }  ${right}`)).toEqual(based);
});

test("each use of a let or a default binds variables of its own", () => {
  const model = checked(`object A { n: int = count(A) }
    let above(k: int) = count(a: A where a.n > k) + k
    observe x = above(above(count(A)))
    init { create A, A }`);
  const made = model.blocks[0].body[0].creations.map(({ atom }) => atom.fields[0].value);
  const ids = [model.observables[0].value, ...made, model.defaults[0][0]].flatMap(boundIds);
  expect(ids).toHaveLength(10);
  expect(new Set(ids).size).toBe(10);
});

test("a random argument of a let is drawn once, through other lets too", () => {
  const model = checked(
    "var v = 0.0  let zero(x: real) = x - x  let outer(y: real) = zero(y) + y  init { set v = outer(random()) }",
  );
  const { value } = model.blocks[0].body[0].assignments[0];
  expect(show(model, value)).toBe("(let y = random() in y - y + y)");
});

test("created atoms refer to each other in any order, list every field, and can be read by the next statement", () => {
  const model = checked(`object A { n: int = 2, m: int }  object B { to: A }
    init { create B(to = if random() < 0.5 then a else b), a: A(m = 1), b: A(m = 3, n = 4)  set a.n = b.n }`);
  expect(model.blocks[0].body[0].creations.map(({ atom }) => showAtom(model, atom))).toEqual([
    "B(to = if random() < 0.5 then a else b)",
    "a: A(n = 2, m = 1)",
    "b: A(n = 4, m = 3)",
  ]);
});

test("an `if` on params is replaced by its branch", () => {
  const text = 'param k = 1  object A  init { if k == 1 { create A  stop } else { table(A, "f") } }';
  expect(checked(text).blocks[0].body.map(({ kind }) => kind)).toEqual(["create", "stop"]);
  expect(checked(text, { set: ["k=2"] }).blocks[0].body.map(({ kind }) => kind)).toEqual(["build"]);
});

test("builders get their arguments in order, with defaults", () => {
  const model = checked(`object V { id: string = "" }  object E { w: int = 0, tgt: V, src: V }
    init { grid(V, E, neighbours = 8, height = 3, width = 2)  edges(V, E, "f", columns = " t, src ,tgt")  edges(V, E, "f", columns = "", directed = true) }`);
  const [grid, named, bare] = model.blocks[0].body.map(({ builder }) => builder);
  expect(grid.graph).toEqual({ vertex: 0, edge: 1, src: 2, tgt: 1 });
  expect(grid.args.map(({ value }) => value)).toEqual([2, 3, 8, false, 1]);
  expect(named).toEqual({ name: "edges", graph: grid.graph, file: { path: "f", columns: ["t", "src", "tgt"] } });
  expect(bare).toEqual({ name: "edges", graph: grid.graph, file: { path: "f" }, directed: true });
});

test("families are spelt out, and a model with no observable counts each object", () => {
  const model = checked(
    "enum E { A, B }  object X { e: E }  observe n[g: E] = count(X(e = g))  observe sq[k = 2 to 3] = k * k",
  );
  expect(model.observables.map(({ name, value }) => `${name}: ${show(model, value)}`)).toEqual([
    "n_A: count(X(e = A))",
    "n_B: count(X(e = B))",
    "sq_2: 2 * 2",
    "sq_3: 3 * 3",
  ]);
  expect(checked("object __proto__  object constructor").observables.map(({ name }) => name)).toEqual([
    "__proto__",
    "constructor",
  ]);
});

test("an equation joins the schema and the invariants", () => {
  const model = checked(
    "object V  object E { src: V, tgt: V, inv: E }  equation e: E => e.inv.inv == e and e.inv.src == e.tgt",
  );
  expect(model.schema.equations).toEqual([
    { object: 1, left: [2, 2], right: [] },
    { object: 1, left: [2, 0], right: [1] },
  ]);
  expect(show(model, model.invariants[0].condition)).toBe(
    "not exists(e: E where not (e.inv.inv == e and e.inv.src == e.tgt))",
  );
});

test("phases are as stated, or else the flows and then the timed rules", () => {
  const text = `var v = 0.0  rule a { ${T} }  rule now { when v > 1  timer Immediate }  rule b { ${T} }  flow f { change v by 1 }  schedule { step 0.5 }`;
  expect(checked(text).schedule).toEqual({
    sample: 1,
    step: 0.5,
    update: "events",
    conflict: "priority",
    mode: "by_agent",
    rule_order: "declared",
    integrator: "adaptive",
    streams: "shared",
    phases: [
      { rules: [], flows: [0] },
      { rules: [0, 2], flows: [] },
    ],
  });
  expect(checked(`${text}  schedule { phase b, f (ordered)  phase a }`).schedule.phases).toEqual([
    { rules: [2], flows: [0], update: "ordered" },
    { rules: [0], flows: [] },
  ]);
});

test("a model may take the names of built-ins", () => {
  const { params } = checked("param pi = 3  param max = max(pi, 1)  let abs(x: int) = x + 1  param a = abs(-5)");
  expect(params.map(({ value }) => value)).toEqual([3, 3, -4]);
});

/** Checks `text` with each call `host(...)` made a TypeScript function. */
function withFunction(text, call, bound) {
  const replace = (node) => {
    if (Array.isArray(node)) return node.map(replace);
    if (typeof node !== "object") return node;
    if (node.callee?.text !== "host")
      return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, replace(value)]));
    const { place } = node;
    const limit = bound && { kind: "number", value: bound, real: true, place };
    return {
      kind: "function",
      place,
      call,
      args: node.args.map(({ value }) => value),
      type: { text: "real", place },
      bound: limit,
    };
  };
  return check(replace(parse(text, "m.rules")));
}

test("a function that reads the clock in a rate needs a bound", () => {
  const text = "rule r { timer ContinuousHazard(2 * host(time)) }";
  expect(() => withFunction(text, Math.cos)).toThrow("needs a bound");
  expect(withFunction(text, Math.cos, 1).rules[0].timer.rate.args[1].bound.value).toBe(1);
});

test("a function of params can give a param, and one of nothing is never folded", () => {
  expect(withFunction("param p = host(3, 4)", Math.hypot).params[0].value).toBe(5);
  expect(() => withFunction("param p = host(1)", String)).toThrow("not of its type");
  expect(withFunction("observe a = host()", () => 1).observables[0].value.kind).toBe("function");
});

test("a real that reads only params and has an integer value may stand for an int", () => {
  const text = "param n = 1e5  object A { k: int = 2.5e3 }  init { create n / 4 of A }";
  const [{ count, atom }] = checked(text).blocks[0].body[0].creations;
  expect([count, atom.fields[0].value]).toMatchObject([
    { type: { kind: "int" }, value: 25_000 },
    { type: { kind: "int" }, value: 2500 },
  ]);
  expect(() => checked(text, { set: ["n=10"] })).toThrow("must be an int");
});
