import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { listingsOf } from "../support/listings.ts";
import { checked } from "./checked.ts";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const manual = read("docs/language.md");
const examples = listingsOf("docs/language.md", "rules");

test("every model in the manual is sound, ready to run, and has no warnings", () => {
  expect(examples.length).toBeGreaterThan(0);
  for (const text of examples) {
    const { warnings, schedule } = checked(text);
    expect(warnings).toEqual([]);
    expect(schedule.until).toBeGreaterThan(0);
  }
});

test.each(readdirSync(new URL("rules", root)).filter((name) => name.endsWith(".rules")))(
  "%s has no warnings",
  (name) => {
    expect(checked(read(`rules/${name}`)).warnings).toEqual([]);
  },
);

test.each([
  ["Bytes of a model", LIMITS.modelBytes],
  ["Depth of brackets", LIMITS.nesting],
  ["Depth of an expression", LIMITS.depth],
  ["Terms of an expression", LIMITS.expressionNodes],
  ["Terms written out", LIMITS.modelNodes],
  ["Atoms in", LIMITS.atoms],
  ["Conditions in", LIMITS.depth],
  ["Output columns", LIMITS.observables],
  ["Faults reported", LIMITS.faults],
  ["Parts of one", LIMITS.parts],
  ["Different strings", LIMITS.strings],
  ["Matches listed", LIMITS.matches],
  ["Rounds at", LIMITS.rounds],
])("the manual's limit on %s is the real one", (row, limit) => {
  expect(manual.split("\n").find((line) => line.startsWith(`| ${row}`))).toContain(
    `| ${limit.toLocaleString("en-US")} |`,
  );
});
