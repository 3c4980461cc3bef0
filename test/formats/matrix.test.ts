// Square matrices, and link columns that create their targets.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseModel, printModel } from "../../src/index.ts";
import { loadModel } from "../../src/loader/model.ts";
import { arcsOf, loaded } from "./files.ts";

const SCHEMA = "object Band { id: string }  object Mix { src: Band, tgt: Band, rate: real }";
const read = (f, before = "") => arcsOf(loaded(`${SCHEMA}  init { ${before}  matrix(Band, Mix, "f") }`, { f })).join();
const named = (a, b) => [`${a}>${a} 4`, `${a}>${b} 0.5`, `${b}>${a} 0`, `${b}>${b} 3`].sort().join();

test.each([
  ["4,0.5\n0,3\n", "1", "2"],
  ["4.0e+00 5e-1\n0 3\n", "1", "2"],
  ['"","[0,5)","5+"\n"[0,5)",4,0.5\n"5+",0,3\n', "[0,5)", "5+"],
  ['"","[0,5)","5+"\n"1",4,0.5\n"2",0,3\n', "[0,5)", "5+"],
  ['"X.0.5." "X5."\n"[0,5)" 4 0.5\n"5+" 0 3\n', "[0,5)", "5+"],
  ["Contacts a day\n\nage;young;old\nyoung;4;0,5\nold;0;3\nSource: invented\n", "young", "old"],
  ["young,old\n4,0.5\n0,3\n", "young", "old"],
  ["young\t4\t0.5\nold\t0\t3\n", "young", "old"],
  [",old,young\nyoung,0.5,4\nold,3,0\n", "young", "old"],
  ["X1,X2\n4,0.5\n0,3\n", "1", "2"],
  [",0,1\n0,4,0.5\n1,0,3\n", "0", "1"],
  ["0,1\n4,0.5\n0,3\n", "0", "1"],
  ["age,0,20\n0,4,0.5\n20,0,3\n", "0", "20"],
])("%j has the bands %s and %s", (f, a, b) => expect(read(f)).toBe(named(a, b)));

const BANDS = 'create Band(id = "young"), Band(id = "old")';

test("parts that are there are found by label, or by order if there is none", () => {
  expect(read("4,0.5\n0,3\n", BANDS)).toBe(named("young", "old"));
  expect(read("old,young\n3,0\n0.5,4\n", BANDS)).toBe(named("young", "old"));
});

test.each([
  ["1,2,3\n1,5,6\n", "", "2 rows of 3 cells are not a square matrix"],
  ["0.5,2\n4,5\n6,7\n", "", "not a square matrix"],
  ["1,2,3\n4,5\n7,8,9\n", "", "f:2:1: this row has 2 cells"],
  [",a,b\na,1,2\nc,3,4\n", "", 'no column has the label of the row "c"'],
  ["a,a\n1,2\n3,4\n", "", "twice"],
  [",a,Total\na,1,1\nTotal,1,1\n", "", "could be the totals"],
  ["NA,0.5\n3,4\n", "", 'f:1:1: "rate" has no value here'],
  ["1,NA\n3,4\n", "", 'f:1:3: "rate" has no value here'],
  ["1\n", BANDS, "there are 2 parts of Band"],
  ["young,elderly\n1,2\n3,4\n", BANDS, 'no Band has the id "elderly"'],
])("%j is refused", (f, before, message) => expect(() => read(f, before)).toThrow(message));

test("a family over the parts of a file has their labels, and can be checked again without it", () => {
  const folder = mkdtempSync(join(tmpdir(), "bands-"));
  writeFileSync(join(folder, "m.csv"), "0-17,18+\n4,0.5\n0,3\n");
  writeFileSync(join(folder, "t.csv"), "id\nyoung\nold\n");
  const load = (init) => {
    writeFileSync(join(folder, "m.rules"), `${SCHEMA}  init { ${init} }  observe n[b: Band] = count(Mix(src = b))`);
    return parseModel(printModel(loadModel(join(folder, "m.rules")))).observables.map(({ name }) => name);
  };
  expect(load('matrix(Band, Mix, "m.csv")')).toEqual(["n_0-17", "n_18+"]);
  expect(load('table(Band, "t.csv")  matrix(Band, Mix, "m.csv")')).toEqual(["n_young", "n_old"]);
});

const people = (home, f, before = "") =>
  loaded(`object Home ${home}  object Person { home: Home, second: Home }  init { ${before}  table(Person, "f") }`, {
    f,
  }).objects;

test("link columns create their targets if there are none", () => {
  const f = "home,second\n7,9\n3,3\n7,3\n";
  const links = [
    [0, 2],
    [1, 1],
    [0, 1],
  ];
  expect(people("{ id: int, rooms: int = 2 }", f)).toEqual([
    [
      [7, 2],
      [3, 2],
      [9, 2],
    ],
    links,
  ]);
  expect(people("", f)).toEqual([[[], [], []], links]);
});

test.each([
  ["{ id: string }", "home,second\na,b\n", 'create Home(id = "a")', 'no Home has the id "b"'],
  ["{ id: string, rooms: int }", "home,second\na,a\n", "", 'no Home has the id "a"'],
  ["", "home,second\na,a\n", "create Home", "no id to know its parts by"],
  ["", "home,second\na,a\nNA,a\n", "", "NA stands for a missing value"],
  ["", "home,second\n1,1.0\n", "", "could be one id or two"],
])("%#: a link that would be a slip is refused", (home, f, before, message) => {
  expect(() => people(home, f, before)).toThrow(message);
});
