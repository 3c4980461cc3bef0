import { expect, test } from "vitest";
import { InputError } from "../../src/model/errors.ts";
import { whyNot } from "../../src/reference/why-not.ts";
import { world } from "./world.ts";

const { model, scope } = world(`enum Health { S, I }
  object Person { state: Health = S }  object Contact { src: Person, tgt: Person }  object Mask { wearer: Person }
  init {
    create ill: Person(state = I), near: Person, masked: Person, far: Person
    create Contact(src = ill, tgt = near), Contact(src = ill, tgt = masked), Mask(wearer = masked)
  }
  rule infect {
    keep s: Person(state = S), i: Person(state = I), Contact(src = i, tgt = s)
    forbid Mask(wearer = s)  set s.state = I  timer ContinuousHazard(1)
  }
  rule leave { delete p: Person  dangling block  timer ContinuousHazard(1) }
  rule visit { per m: Mask  keep p: Person  weight if p.state == I then 0 else 1  timer ContinuousHazard(1) }`);

const why = (rule, part) => whyNot(model, scope.state, model.rules[rule], part).map(({ message }) => message);

test("each atom that a part might stand for has its own obstacle", () => {
  expect(why(0, 1)).toEqual(["with Person 1 as s, its state is not S"]);
  expect(why(0, 2)).toEqual(["with Person 2 as i, its state is not I"]);
  expect(why(0, 5)).toEqual([]);
});

test("the obstacle is the first atom or condition that leaves no match", () => {
  expect(why(0, 4)[0]).toBe("with Person 4 as s, there is no Contact(tgt = s)");
  expect(why(0, 3)[0]).toBe("with Person 3 as s, there is a Mask(wearer = s), which the rule forbids");
  expect(why(0, 7)).toEqual(["infect matches no Mask"]);
});

test("a blocked deletion names the link, and a weight of 0 is an obstacle too", () => {
  expect(why(1, 2)).toEqual(["with Person 2 as p, the tgt of Contact 5 would point at a deleted part"]);
  expect(why(1, 4)).toEqual([]);
  expect(why(2, 1)).toEqual(["with Person 1 as p, every completion has weight 0"]);
});

test("an obstacle names the link that leads to it", () => {
  const grazing = world(`object Cell { grown: bool }  object Sheep { at: Cell }  object Path { src: Cell, tgt: Cell }
    init { create bare: Cell(grown = false), lush: Cell(grown = true), Sheep(at = bare), Path(src = lush, tgt = bare) }
    rule graze { keep s: Sheep(at = c), c: Cell(grown = true)  set c.grown = false  timer ContinuousHazard(1) }
    rule spread { keep a: Cell, b: Cell(grown = true), Path(src = a, tgt = b)  set a.grown = true  timer ContinuousHazard(1) }
    rule meet { keep s: Sheep, Sheep(at = s.at)  delete Path  timer ContinuousHazard(1) }`);
  const { model, scope } = grazing;
  const first = (rule, part) => whyNot(model, scope.state, model.rules[rule], part)[0]?.message;
  expect(first(0, 3)).toBe("with Sheep 3 as s, its at is Cell 1, whose grown is not true");
  expect(first(0, 2)).toBe("with Cell 2 as c, there is no s: Sheep(at = c)");
  expect(first(1, 2)).toBe(
    "with Cell 2 as a, no Path(src = a, tgt = b) has as its tgt a part that is b: Cell(grown = true)",
  );
  expect(first(2, 3)).toBe("with Sheep 3 as s, only a part that is already in the match could be Sheep(at = s.at)");
});

test("a part that is not there is bad input", () => {
  expect(() => why(0, 99)).toThrow(InputError);
});
