import { expect, test } from "vitest";
import { block, js, named, print, run } from "../../src/compiler/emit/js/code.ts";
import { inlineCalls } from "../../src/compiler/emit/js/inlining.ts";

const [outer, inner] = [named("outer"), named("inner")];

/** What `outer(1, 2)` leaves in `seen`, which inlining may not change, and whether it still calls `inner`. */
function outcome(caller, callee) {
  const functions = [
    { name: outer, parameters: ["a", "b"], body: caller },
    { name: inner, parameters: ["a", "b"], body: callee },
  ];
  const evaluate = (all) => {
    const source = print(all.map(({ name, parameters, body }) => block(js`function ${name}(${parameters})`, body)));
    return new Function(`"use strict"; const seen = []; ${source} outer(1, 2); return seen;`)();
  };
  const inlined = inlineCalls(functions);
  expect(evaluate(inlined)).toEqual(evaluate(functions));
  return { seen: evaluate(inlined), calls: print(inlined[0].body).includes("inner(") };
}

test("an inlined body keeps its names apart from its caller's", () => {
  const caller = ["const c = 3;", run(inner, "b", "a + c"), "seen.push(a, b, c);"];
  expect(outcome(caller, ["const c = a++;", "seen.push(a, b, c);"])).toEqual({
    seen: [3, 4, 2, 1, 2, 3],
    calls: false,
  });
});

test("a return leaves only the inlined body, from within loops too", () => {
  const callee = [block("for (;; a++)", js`if (a > ${"b"}) return;`, "seen.push(a);"), "seen.push(-1);"];
  const caller = [run(inner, 1, 2), run(inner, 5, 5), "seen.push(0);"];
  expect(outcome(caller, callee)).toEqual({ seen: [1, 2, 5, 0], calls: false });
});

test.each([
  ["gives a value", ["seen.push(a);", "return a;"]],
  ["holds a function", ["(() => { return; })();", "seen.push(a);"]],
])("a function that %s stays a call", (_, callee) => {
  expect(outcome([run(inner, 7, 0), "seen.push(0);"], callee)).toEqual({ seen: [7, 0], calls: true });
});

test("functions may call each other", () => {
  const caller = ["if (a > 3) return;", "seen.push(a);", run(inner, "a", 1)];
  expect(outcome(caller, run(outer, "a + b", 0)).seen).toEqual([1, 2, 3]);
});
