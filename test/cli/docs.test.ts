import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listingsOf } from "../support/listings.ts";
import { installed, ROOT } from "./command.ts";

const folder = installed();
const pageOf = (name) => readFileSync(join(ROOT, "docs", name), "utf8");
const blocks = (page, kind) => listingsOf(`docs/${page}`, kind);

/** Gives a page's commands to a shell, in a folder with these files. */
function follow(page, files) {
  const place = folder(files);
  const { status, stdout, stderr } = place.shell(blocks(page, "sh").join(""));
  expect(status, stderr).toBe(0);
  return { ...place, stdout, stderr };
}

/** The mean of an observable at the last time, for each setting of a summary. */
const means = (csv, time, name) =>
  [...csv.matchAll(new RegExp(`^[^,]+,${time},${name},\\d+,\\d+,([^,]+)`, "gm"))].map(([, mean]) => Number(mean));

test("the tutorial on rules prints what it says, and isolation shrinks the outbreak", () => {
  const page = "tutorials/rules.md";
  const files = Object.fromEntries(blocks(page, "rules").map((text) => [/^# (.*)/.exec(text)[1], text]));
  const { stdout, stderr, read } = follow(page, files);
  expect(stdout).toContain(blocks(page, "text")[0]);
  expect(stderr).toBe("");
  const sizes = means(read("effect.csv"), 80, "people_R");
  expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
  expect(sizes[3]).toBeLessThan(sizes[0] / 2);
  expect(read("effect.svg")).toContain(">detection<");
});

test("the study goes from a contact list to bands", () => {
  const { read, stderr } = follow("tutorials/study.md");
  expect(stderr).not.toContain("warning");
  expect(read("bands.svg")).toContain("5–95% and 25–75% quantiles");
  // With no transmission, all but the two first cases escape.
  expect(means(read("study/summary.csv"), 5, "susceptible")[0]).toBe(22);
  expect(read("study.html")).toContain("pushout sweep office.rules --vary beta=0:100:20 --seed 1 --runs 100");
  expect(read("late.svg")).toContain(">beta = 10<");
});

test("the examples of the command's page run, and the page has every subcommand and flag", () => {
  const { read } = follow("command.md");
  expect(read("first.csv") + read("rest.csv").replace(/.*\n/, "")).toBe(read("sir.csv"));
  const source = ["main", "options"].map((name) => readFileSync(join(ROOT, `src/cli/${name}.ts`), "utf8")).join("");
  const names = [...source.matchAll(/"(--[a-z-]+)(?: <|")|(?:\.command\(|modelCommand\(program, )"(\w+)"/g)];
  expect(names.length).toBeGreaterThan(50);
  for (const [, flag, name] of names) expect(pageOf("command.md")).toMatch(new RegExp(`\`${flag ?? name}[ \`]`));
});

test("the examples of the page on sweeps run", () => {
  const [[csv], [program]] = ["csv", "ts"].map((kind) => blocks("sweeps.md", kind));
  const { shell } = follow("sweeps.md", { "s.csv": csv, "example.mjs": program });
  expect(shell("pushout sweep sir.rules --settings s.csv --until 0").stdout).toContain("\ntreatment,0.3,0.2,1,0,");
  const { stdout, stderr } = shell(`"${process.execPath}" example.mjs`);
  expect(stdout.match(/^0\.\d 0\.\d \d+ \d+$/gm), stderr).toHaveLength(60);
});

test("the page on tables prints what it says", () => {
  const [[model], [program], shown] = ["rules", "ts", "text"].map((kind) => blocks("tables.md", kind));
  const { stdout, shell, read } = follow("tables.md", { "outbreak.rules": model, "example.mts": program });
  for (const text of shown) expect(stdout).toContain(text);
  const counted = shell(`"${process.execPath}" --import tsx example.mts`).stdout.match(/\d+$/gm);
  const total = counted.reduce((sum, count) => sum + Number(count), 0);
  expect(read("cases/Infection.csv").trim().split("\n")).toHaveLength(1 + total);
});

test("the Python of its page finds the final sizes of the epidemic, and the same people in the tables", () => {
  const { shell } = follow("python-and-r.md", { "study.py": blocks("python-and-r.md", "python")[0] });
  const { stdout, stderr } = shell("python3 study.py");
  const [, mild, , severe, people] = stdout.split(/\s+/).map(Number);
  // z = 1 - exp(-3 z) gives 0.94.
  expect(Math.abs(severe - 940), stderr).toBeLessThan(15);
  expect(people).toBe(Math.round(20 * (mild + severe)));
});

test("the README's commands run its model with no warning", () => {
  const page = "../README.md";
  const script = blocks(page, "sh").join("");
  const commands = [...script.matchAll(/npx (pushout (?!play).*)/g)].map(([, command]) => command);
  expect(commands.length).toBeGreaterThan(4);
  const { shell, read } = folder({ "masks.rules": blocks(page, "rules")[0] });
  const { status, stdout, stderr } = shell([`ln -s "${ROOT}rules" rules`, ...commands].join("\n"));
  expect([status, stderr.replace(/^seed .*\n/gm, "")]).toEqual([0, ""]);
  expect(means(stdout, 60, "infected")).toHaveLength(3);
  expect(stdout).toContain("The result depends on timing");
  expect(read("masks.svg")).toContain("5–95% and 25–75% quantiles");
});
