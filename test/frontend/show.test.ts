import fc from "fast-check";
import { expect, test } from "vitest";
import { show } from "../../src/model/text/show.ts";
import { checked } from "./checked.ts";

const WORLD = "param k = 2  var x = 1.0  var y = 1.0  object A { n: real, name: string, next: A }";
const observed = (text, more = "") => {
  const model = checked(`${WORLD}  ${more}  observe o = ${text}`);
  const { value } = model.observables[0];
  return { value, text: show(model, value) };
};

const { number } = fc.letrec((tie) => ({
  number: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom("x", "y", "time"),
    fc.tuple(tie("number"), fc.constantFrom(..."+-*/%^"), tie("number")).map(([a, op, b]) => `(${a}) ${op} (${b})`),
    fc
      .tuple(fc.constantFrom("k", "-3", "0.5"), fc.constantFrom(..."-*^"), tie("number"))
      .map(([a, op, b]) => `(${a}) ${op} (${b})`),
    tie("number").map((a) => `-(${a})`),
    fc.tuple(tie("truth"), tie("number"), tie("number")).map(([c, a, b]) => `if (${c}) then (${a}) else (${b})`),
  ),
  truth: fc.oneof(
    { maxDepth: 4 },
    fc.constant("x < y"),
    fc.tuple(tie("number"), tie("number")).map(([a, b]) => `(${a}) >= (${b})`),
    fc.tuple(tie("truth"), fc.constantFrom("and", "or", "=="), tie("truth")).map(([a, op, b]) => `(${a}) ${op} (${b})`),
    tie("truth").map((a) => `not (${a})`),
  ),
}));

test("what is shown reads back as the same expression", () => {
  fc.assert(
    fc.property(number, (written) => {
      const { value, text } = observed(written);
      expect(observed(text).value).toEqual(value);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  "k * x - (y - 1)",
  "10 / k",
  "-k * x",
  "x / (k + 1) ^ (1 / 3)",
  "sin(2 * pi * time) * exp(-k)",
  "x > 0 and k > 1",
  'mean(a.next.n for a: A(name = "a \\"b\\" \\\\"), A(next = a) where (a.n > 0 or x > 0) and y > 0)',
  "delta(max(component_size(a, A) for a: A))",
])("%s is shown as written", (written) => {
  expect(observed(written).text).toBe(written);
});

test("a let's atom does not capture an outer one of its name", () => {
  const { text } = observed("sum(before(a) for a: A)", "let before(b: A) = count(a: A(next = b))");
  expect(text).toBe("sum(count(a_: A(next = a)) for a: A)");
});

test("arithmetic on params is still a constant, and a param goes by its name alone", () => {
  const { value, text } = observed("half(j)", "param j = 5 * k  let half(a: real) = a / 2");
  expect([value, text]).toEqual([{ kind: "constant", type: { kind: "real" }, value: 5 }, "j / 2"]);
});

test("lets that double a constant forty times are shown briefly", () => {
  const lets = Array.from({ length: 40 }, (_, i) => `let d${i + 1} = d${i} + d${i}`);
  const { text } = observed("d40", `let d0 = k ${lets.join(" ")}`);
  expect(text.length).toBeLessThan(2000);
  expect(observed(text).value.value).toBe(2 ** 41);
});
