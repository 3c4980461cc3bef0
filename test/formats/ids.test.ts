import { describe, expect, test } from "vitest";
import { arcsOf, loaded } from "./files.ts";

const GRAPH = "object P { id: string, age: int = 0 }  object E { src: P, tgt: P }";
const both = (people, links, init = 'table(P, "p")  edges(P, E, "e")') =>
  loaded(`${GRAPH}  init { ${init} }`, { p: people, e: links });
const table = (text) => both(text, "", 'table(P, "p")');
const edges = (text) => both("", text, 'edges(P, E, "e", directed = true)');

describe.each([
  ["1", "1.0"],
  ["100000", "1e+05"],
  ["100000", "1e5"],
  ["12000000", "1.2E7"],
  ["1.5", "1.50"],
  ["-3", "-3,0"],
  ["1000", "1,000"],
])("%s and %s", (a, b) => {
  test("are refused across files, in either order, with both places", () => {
    const [people, links] = [`id;age\nx;1\n${a};2\n`, `src;tgt\nx;${b}\n`];
    expect(() => both(people, links)).toThrow(`e:2:3: "${b}" here and "${a}" on line 3 of p could be one id or two`);
    expect(() => both(people, links, 'edges(P, E, "e")  table(P, "p")')).toThrow(
      `p:3:1: "${a}" here and "${b}" on line 2 of e`,
    );
    expect(() => both(people, `t;i;j\n0;x;${b}\n`, 'table(P, "p")  contacts(P, E, "e", duration = 1)')).toThrow(
      "e:2:5",
    );
  });

  test("are refused within a file", () => {
    expect(() => table(`id;age\n${a};1\n${b};2\n`)).toThrow(`p:3:1: "${b}" here and "${a}" on line 2 could`);
  });
});

test("ids that are spelt alike everywhere, or are different numbers, are kept", () => {
  expect(arcsOf(both("id,age\n1.0,5\n2.0,6\n", "src,tgt\n1.0,2.0\n"))).toEqual(["1.0>2.0", "2.0>1.0"]);
  expect(edges("9007199254740992 9007199254740993.0\n").objects[0]).toHaveLength(2);
  expect(edges("1e03 1000\n00af 1000\n").objects[0]).toHaveLength(3);
});

test("leading zeros tell ids apart only where one file has both spellings", () => {
  const { objects, notes } = both("id,age\n007,1\n7,2\n", "src,tgt\n7,007\n");
  expect(objects[0].join(" ")).toBe("007,1 7,2");
  expect(notes).toEqual([expect.stringContaining("are taken as two ids")]);
  expect(() => both("id,age\n007,1\n", "src,tgt\n7,x\n")).toThrow('"7" here and "007" on line 2 of p');
});

test("letter case tells ids apart likewise, and the way that an accent is saved never does", () => {
  expect(() => both("id,age\nAnn,1\n", "src,tgt\nann,x\n")).toThrow('"ann" here and "Ann" on line 2 of p');
  expect(edges("src,tgt\nA,a\n").notes).toEqual([expect.stringContaining("are taken as two ids")]);
  expect(both("id,age\nZoe\u0308,1\n", "src,tgt\nZo\u00eb,x\n").objects[0].join(" ")).toBe("Zo\u00eb,1 x,0");
});

test.each(["NA", "nan", "NULL", "#N/A", "None"])("%s is no id unless it is in quotes", (word) => {
  expect(() => edges(`src,tgt\na,"${word}"\nb,${word}\n`)).toThrow(`e:3:3: ${word} stands for a missing value`);
  expect(() => table(`id,age\n${word},3\n`)).toThrow("p:2:1: ");
  expect(arcsOf(edges(`src,tgt\nNa,"${word}"\n`))).toEqual([`Na>${word}`]);
});

test("a repeated id is refused if any of its cells differ, read or not", () => {
  expect(() => table("id,age\na,5\nb,1\na,6\n")).toThrow('p:4:3: the id "a" has age "6" here, but "5" on line 2');
  expect(() => table("id,age,sex\na,5,f\na,5,m\n")).toThrow('has sex "m" here, but "f" on line 2');
  expect(() => table("id,age\na,\na,5\na,6\n")).toThrow('but "5" on line 3');
  expect(() => loaded('object P { id: int, a: int }  init { table(P, "p") }', { p: "id,a\n1,5\n1.0,6\n" })).toThrow(
    "p:3:5",
  );
  const { objects, notes } = table(",id,age\n0,a,5\n1,a,5.0\n");
  expect(objects[0]).toEqual([["a", 5]]);
  expect(notes).toEqual([expect.stringContaining('the id "a" is also on line 2')]);
});

test("an id that a spreadsheet has rounded is refused", () => {
  expect(() => edges("src,tgt\na,1.23457E+11\n")).toThrow('e:2:3: the id "1.23457E+11" has been rounded');
});
