import { expect, test } from "vitest";
import { RunError } from "../../src/model/errors.ts";
import { parametric } from "../../src/simulation/parametric.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { ProgramCache } from "../../src/simulation/reuse/programs.ts";
import { Run } from "../../src/simulation/run.ts";
import { randomModel, textOf } from "../differential/generate/models.ts";
import { seeds } from "../differential/seeds.ts";
import { LIBRARY_DATA, libraryText } from "../support/library.ts";
import { modelOf } from "../support/models.ts";

const DATA = new Map(Object.entries(LIBRARY_DATA));

function outcomeOf(prepared, options) {
  try {
    const run = new Run(prepared, { seed: 1, maxEvents: 2000, ...options });
    return { rows: [...run.rows(4)], stats: run.stats(), warnings: run.warnings(), end: run.portable() };
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    return { failure: error.message };
  }
}

/** Holds each run in one cache to the same run alone, and gives how many times the program was linked. */
function compare(settings) {
  let cache = new ProgramCache();
  const programs = new Set();
  for (const [i, prepared] of settings.entries()) {
    const shared = outcomeOf(prepared, { run: i + 1, cache });
    // A copy of the prepared model has no earlier run whose builders it could copy.
    expect(shared).toEqual(outcomeOf({ ...prepared }, { run: i + 1 }));
    if (cache.kept) programs.add(cache.kept.program);
    if (shared.failure) cache = new ProgramCache();
  }
  return programs.size;
}

const linksOf = (text, sets = []) => compare(new Array(3).fill(prepare(modelOf(text, sets), DATA)));

test.each([
  ["wolf-sheep", ["n=8", "sheep=20", "wolves=5"]],
  ["stochastic-life", ["n=8"]],
  ["temporal-sir", []],
  ["mg1-queue", []],
])("runs of %s share one program, and each goes as it would alone", (name, sets) => {
  expect(linksOf(libraryText(name), sets)).toBe(1);
});

const SPREAD = `
  param level = 1.5
  object Node { group: int = draw(UniformInt(min = 0, max = 2)), limit: real = 9 * random(), name: string = "", seen: int = 0 }
  object Edge { src: Node, tgt: Node }
  var turns = 0
  rule look { keep a: Node  when a.limit < count(n: Node where n.seen > 0) + 3
    set turns += 1, a.seen += turns + count(e: Edge(src = a) where e.tgt.group == a.group), a.name = "seen"  timer ContinuousHazard(level) }`;

test.each([
  ["random constants", "grid(Node, Edge, width = 4, height = 4, neighbours = 4)", "events"],
  ["a draw before the builder", "create Node  grid(Node, Edge, width = 4, height = 4, neighbours = 4)", "fixed_random"],
  ["gaps", "grid(Node, Edge, width = 4, height = 4, neighbours = 4)  for 3 of e: Edge { delete e }", "ordered"],
  ["a network of a random size", "create 12 of Node  erdos_renyi(Node, Edge, degree = 3)", "uniform"],
])("a world with %s leaves nothing behind for the next", (name, init, update) => {
  const links = linksOf(`${SPREAD}  init { ${init} }  schedule { update ${update} }`);
  if (name === "random constants") expect(links).toBe(1);
});

test("a second builder leaves alone the edges that runs share", () => {
  const init = "grid(Node, Edge, width = 5, height = 5, neighbours = 4)  erdos_renyi(Node, Edge, degree = 0.3)";
  compare(new Array(5).fill(prepare(modelOf(`${SPREAD}  init { ${init} }`), DATA)));
});

test("settings whose lattices differ can take turns in one program", () => {
  const text = `${SPREAD}  param wide = 2  init { grid(Node, Edge, width = wide, height = 8 - wide, neighbours = 4, wrap = true) }`;
  const settingOf = parametric(modelOf(text), DATA, ["wide"]);
  const [a, b] = [settingOf([3]), settingOf([5])];
  // After these, the next cache's program is linked to tables that are shared.
  compare([a, a]);
  compare([a, b, b, a, b, a]);
});

test("settings of one compiled model share a program", () => {
  const text = `${SPREAD}  init { grid(Node, Edge, width = 4, height = 4, neighbours = 4) }`;
  const settingOf = parametric(modelOf(text), DATA, ["level"]);
  expect(compare([1.1, 1.9, 1.3].map((level) => settingOf([level])))).toBe(1);
});

test.each(["events", "events, per agent", "stepped", "rewriting", "space"])(
  "random models do too: %s",
  (family) => {
    const { first, count } = seeds(4);
    for (let seed = first; seed < first + count; seed++) linksOf(textOf(randomModel(seed, family).pieces));
  },
  0,
);
