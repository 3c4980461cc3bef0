// Whole files, read from disk as the command reads them.
import { expect, test } from "vitest";
import { readText } from "../../src/loader/data.ts";
import { rowsOf } from "../support/models.ts";
import { imported } from "./files.ts";

const model = (name) => imported(readText({ path: `test/import/cases/${name}` }));
const rows = (name) => rowsOf(model(name));

test("a mole is not run as one molecule", () => {
  expect(rows("mole.xml")[10].A).toBeCloseTo(1 / 11, 6);
});

test("a reversible reaction has a rule for each direction", () => {
  expect(model("reversible.xml").match(/ContinuousHazard.*/g)).toEqual([
    "ContinuousHazard(2 * A)",
    "ContinuousHazard(1 * B)",
  ]);
  const late = rows("reversible.xml").slice(1);
  expect(Math.abs(late.reduce((sum, { B }) => sum + B, 0) / 100 - 200 / 3)).toBeLessThan(2.5);
});

test("the empty set is never used up", () => {
  const { X, Source } = rows("empty-set.xml")[100];
  expect(Math.abs(X - 100)).toBeLessThan(40);
  expect(Source).toBe(0);
});

test("a concentration that an event sets is a whole count", () => {
  expect(rows("last-molecule.xml")[100]).toEqual({ time: 100, X: 0, Y: 29 });
});

test("an event may not leave half a molecule", () => {
  expect(() => model("event-fraction.xml")).toThrow('event "halve" sets an amount of 2.5, which is not a count');
});

test.each([
  ["tapaal.xml", { A: 6, B: 0 }, { A: 0, B: 3 }],
  ["pipe-tagged.xml", { A: 1 }, { A: 0 }],
  ["latin1.pnml", { Prüfung: 0 }, { Prüfung: 0 }],
])("the net %s", (name, first, last) => {
  const all = rows(name);
  expect([all[0], all[100]]).toEqual([
    { time: 0, ...first },
    { time: 100, ...last },
  ]);
});
