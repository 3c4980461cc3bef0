import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { jointsOf, speciesOf } from "../../src/simulation/species/species.ts";
import { modelOf } from "../support/models.ts";

function speciesAt(text, { time = 0, by = undefined, seed = 1 } = {}) {
  const model = modelOf(text);
  const run = new Run(prepare(model), { seed });
  run.advance(time);
  return { species: speciesOf(run.state(), jointsOf(model, by)), values: run.observe() };
}
const listed = (text, options = {}) => speciesAt(text, options).species.map((one) => Object.values(one).join(" "));

test("chains and rings of each length are one species each, and their sizes are component_size's", () => {
  const text = `object M  object Bond { left: M unique, right: M unique }
    rule bind {
      keep a: M, b: M  forbid Bond(left = a)  forbid Bond(right = b)  create Bond(left = a, right = b)
      timer ContinuousHazard(0.02)
    }
    rule close {
      keep a: M, b: M, Bond(left = a, right = b)  forbid Bond(left = b)  forbid Bond(right = a)
      create Bond(left = b, right = a)  timer ContinuousHazard(5)
    }
    init { create 400 of M }
    observe sized[k = 1 to 40] = count(m: M where component_size(m, Bond) == k)`;
  const { species, values } = speciesAt(text, { time: 0.3 });
  const held = values.map((_, k) =>
    species.reduce((sum, { size, count }) => sum + (size === k + 1 ? size * count : 0), 0),
  );
  expect(held).toEqual(values);
  expect(new Set(species.map(({ size, complex }) => `${size} ${complex.includes(".")}`)).size).toBe(species.length);
  expect(species.map(({ complex }) => complex)).toEqual(
    expect.arrayContaining([
      "M(left[.], right[.])",
      "M(left[.], right[1]), M(left[1], right[.])",
      "M(left[1], right[2]), M(left[2], right[1])",
    ]),
  );
});

test("the connected graphs on four nodes are six, however their nodes are numbered", () => {
  const text = `object V { g: int }  object E { src: V, tgt: V }
    init {
      create 1200 of V(g = 0)
      for a: V { set a.g = floor(next / 4), next = next + 1 }
      for a: V, b: V(g = a.g) where a < b and random() < 0.6 { create E(src = a, tgt = b)  create E(src = b, tgt = a) }
      for a: V { set a.g = 0 }
    }
    var next = 0`;
  const sizes = speciesAt(text).species.map(({ size }) => size);
  expect([1, 2, 3, 4].map((size) => sizes.filter((each) => each === size).length)).toEqual([1, 1, 2, 6]);
});

const CELLS = `enum S { u, p }  object Cell  object A { id: string = "", s: S = u, at: Cell }
  object Bond { x: A unique, y: A unique }  object Tag { on: A unique, text: string = "a, b" }
  init {
    create c: Cell  create 2 of A(at = c)  create A(at = c, id = "named")
    create a: A(at = c, s = p)  create b: A(at = c)  create Bond(x = a, y = b)  create Tag(on = b)
  }`;

test("attributes but ids tell species apart, and a link that joins nothing says where it leads", () => {
  const expected = [
    "3 1 A(Tag.on[.], at{Cell_1}, s{u}, x[.], y[.])",
    "1 1 Cell()",
    '1 2 A(Tag.on[.], at{Cell_1}, s{p}, x[1], y[.]), A(Tag.on[2], at{Cell_1}, s{u}, x[.], y[1]), Tag(on[2], text{"a, b"})',
  ];
  expect(listed(CELLS, { by: ["Bond", "Tag"] })).toEqual(expected);
  expect(listed(`${CELLS}  observe most = max(component_size(a, Bond) for a: A)`)).toEqual(expected);
  expect(listed(CELLS)).toHaveLength(1);
  expect(() => listed(CELLS, { by: ["Bonds"] })).toThrow('no object "Bonds"');
});

test("two kinds of bond with the same links are told apart", () => {
  const text = `object A  object B { x: A, y: A }  object C { x: A, y: A }
    init { create a: A  create B(x = a, y = a)  create b: A  create C(x = b, y = b) }`;
  expect(listed(text)).toEqual(["1 1 A(B.x[1], B.y[1])", "1 1 A(C.x[1], C.y[1])"]);
});

test("a site has its state and its bond together, and a bond that is stored both ways is written once", () => {
  const text = `enum S { u, p }  object A { x: S = u }  object B
    object A_A { x: A unique, partner: A unique }  object A_B { A_x: A unique, B_x: B unique }
    init {
      create a: A  create b: A(x = p)  create A_A(x = a, partner = b)  create A_A(x = b, partner = a)
      create c: A  create d: B  create A_B(A_x = c, B_x = d)  create A
    }`;
  expect(listed(text)).toEqual(["1 1 A(x{u}[.])", "1 2 A(x{p}[1]), A(x{u}[1])", "1 2 A(x{u}[1]), B(x[1])"]);
});
