import { expect, test } from "vitest";
import { simulate } from "../../src/index.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { checked, faults } from "./checked.ts";

const lines = (n, line) => Array.from({ length: n }, (_, i) => line(i));
const messages = (parts) => faults(`var v = 1\n${parts.join("\n")}`).map(({ message }) => message);

test("lets that double at each level are refused once", () => {
  const named = ["let f0 = v", ...lines(60, (i) => `let f${i + 1} = f${i} + f${i}`)];
  const applied = ["let f(x: int) = x * x", `observe a = ${"f(".repeat(60)}v${")".repeat(60)}`];
  for (const text of [named, applied])
    expect(messages(text)).toEqual([expect.stringContaining(`${LIMITS.expressionNodes} terms`)]);
});

test("many uses of a large let are refused", () => {
  const text = [
    "let f0 = v",
    ...lines(14, (i) => `let f${i + 1} = f${i} + f${i}`),
    "observe a[k = 1 to 9000] = f14 + k",
  ];
  expect(messages(text)).toEqual([expect.stringContaining(`${LIMITS.modelNodes} terms`)]);
});

test.each([
  ["lets", ["let f0 = v", ...lines(3000, (i) => `let f${i + 1} = f${i} + v`)]],
  ["lets in reverse", [...lines(1000, (i) => `let f${i}(x: int) = f${i + 1}(x)`), "let f1000(x: int) = x"]],
  ["params in reverse", [...lines(1000, (i) => `param p${i} = p${i + 1}`), "param p1000 = 1"]],
  ["patterns", ["object A { n: int }", "let f0 = 1", ...lines(590, (i) => `let f${i + 1} = count(A(n = f${i}))`)]],
  [
    "patterns in reverse",
    ["object A { n: int }", ...lines(900, (i) => `let f${i} = count(A(n = f${i + 1}))`), "let f900 = 1"],
  ],
  ["conditions", ["object A", ...lines(1000, (i) => `let f${i} = exists(A where f${i + 1})`), "let f1000 = true"]],
])("a long chain of %s is refused, and the stack holds", (_, text) => {
  const found = messages(text);
  expect(found.length).toBeGreaterThan(0);
  for (const message of found) expect(message).toContain(`${LIMITS.depth} deep`);
});

test("long sums and chains of `else if` are fine, and so is a long chain of params in order", () => {
  const n = LIMITS.depth - 10;
  const sum = lines(n, () => "v").join(" + ");
  const cases = `${lines(n, (i) => `if v == ${i} then ${i} else `).join("")}0`;
  expect(messages([`let s = ${sum}`, `let c = ${cases}`, "observe a = s", "observe b = c"])).toEqual([]);
  expect(messages([`let s = ${sum}`, `observe a = s + ${sum}`])).toEqual([expect.stringContaining("deep")]);
  const { params } = checked(["param p0 = 0", ...lines(2000, (i) => `param p${i + 1} = p${i} + 1`)].join("\n"));
  expect(params.at(-1).value).toBe(2000);
});

test("atoms, columns and faults have limits", () => {
  expect(messages(["object A", `observe a = count(${lines(65, () => "A")})`])).toEqual([
    expect.stringContaining("64 atoms"),
  ]);
  expect(messages(["observe a[k = 1 to 1000000000] = k"])).toEqual([expect.stringContaining("10000 output columns")]);
  expect(messages(lines(500, (i) => `observe a${i} = b`)).slice(LIMITS.faults)).toEqual(["stopped after 100 faults"]);
});

test("an object with 5,000 fields runs", () => {
  const fields = Array.from({ length: 5000 }, (_, i) => `f${i}: int = ${i}`).join(", ");
  const model = checked(`object A { ${fields} }  init { create 3 of A }  observe last = sum(a.f4999 for a: A)`);
  expect(simulate(model).observe().last).toBe(3 * 4999);
});
