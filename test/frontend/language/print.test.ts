import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, parseExpression } from "../../../src/frontend/language/parse.ts";
import { print, printExpression } from "../../../src/frontend/language/print.ts";
import { expressions, models, withoutPlaces } from "./trees.ts";

// `parse` throws if a text has two derivations, so these also show that there is just one.
test("a printed model parses back to the same tree", () => {
  fc.assert(
    fc.property(models, (model) => {
      expect(withoutPlaces(parse(print(model), "m"))).toEqual(withoutPlaces(model));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test("a printed expression parses back to the same tree", () => {
  fc.assert(
    fc.property(expressions, (expr) => {
      expect(withoutPlaces(parseExpression(printExpression(expr), "e"))).toEqual(withoutPlaces(expr));
    }),
    { seed: 2, numRuns: 1500 },
  );
});

test("a tidy model prints as it was written", () => {
  const text = `param beta = 0.3
param rate: real = 1

enum Health { S, I, R }

object Person { state: Health = S, partner: Person unique }
object Town

equation p: Person => p.partner.partner == p

rule infect {
  keep  s: Person(state = S), Person(state = I)
  set   s.state = I
  timer ContinuousHazard(beta * (1 + 10 ^ -3))
}

init {
  create 10 of Town
  for 10 of p: Person { set p.state = I }
  if beta > 1 {
    stop
  } else if rate > 1.0 { stop }
}

observe n[h: Health] = count(Person(state = h))

schedule { until 100  sample 1 }
`;
  expect(print(parse(text, "m"))).toBe(text);
});

const place = { file: "model.ts", line: 3, column: 7 };
const number = (value, real = false) => ({ kind: "number", place, value, real });

test("numbers that only a program can write keep their value", () => {
  expect(printExpression({ kind: "binary", place, op: "^", left: number(-2), right: number(-1, true) })).toBe(
    "(-2) ^ -1.0",
  );
  expect(printExpression(number(-Infinity, true))).toBe("(-1 / 0)");
});

test.each([
  [{ kind: "function", place, call: () => 1, args: [], type: { text: "int", place } }, "a TypeScript function"],
  [{ kind: "string", place, value: "a\nb" }, "a string with a line break"],
  [{ kind: "name", place, text: "a b" }, 'the name "a b"'],
  [{ kind: "name", place, text: "time" }, 'the name "time"'],
  [number(NaN, true), "NaN"],
])("what text cannot say is refused at its place: %#", (value, what) => {
  expect(() => print([{ kind: "invariant", place, value }])).toThrow(`model.ts:3:7: ${what} cannot be written`);
});
