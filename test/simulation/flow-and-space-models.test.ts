// The library's models with flows for each part or with space, against their closed forms and invariants.
import { expect, test } from "vitest";
import { libraryText } from "../support/library.ts";
import { runnerOf } from "../support/models.ts";
import { meanTest, SIGNIFICANCE, sample } from "../support/statistics.ts";

/** The first and last rows of each of some runs, with `more` declared after the model. */
function ends(name, sets, until, runs, more = "") {
  const text = libraryText(name).replace(/until \S+ +sample \S+/, `until ${until}  sample ${until}`);
  const rows = runnerOf(`${text}\n${more}`, { sets });
  return sample(runs, (run) => rows({ run: run + 1 }));
}

const lastOf = (runs, column) => runs.map(([, last]) => last[column]);

test("dividing cells lose no mass at a division, and none outgrows the size", () => {
  const [[first, last]] = ends("dividing-cells", ["n=20", "risk=0"], 3, 1, "observe most = max(c.size for c: Cell)");
  expect(last.biomass / first.biomass / Math.exp(3)).toBeCloseTo(1, 5);
  expect(last.most).toBeLessThan(2);
});

test("dividing cells multiply by 2 exp(-risk / growth) in each generation", () => {
  const runs = ends("dividing-cells", ["n=10", "spread=0"], 2, 400);
  const size = Math.exp(2 - 2 * Math.LN2);
  const expected = 10 * (2 * Math.exp(-0.45)) ** 2 * Math.exp(-0.45 * (size - 1));
  expect(meanTest(lastOf(runs, "cells"), expected)).toBeGreaterThan(SIGNIFICANCE);
});

test("birds keep their speed, and find one heading by alignment", () => {
  const speeds = "observe stray = max(abs(b.vx ^ 2 + b.vy ^ 2 - 1) for b: Bird)";
  const [[, flock]] = ends("flocking", ["n=60", "side=30"], 150, 1, speeds);
  const [[, swarm]] = ends("flocking", ["n=60", "side=30", "alignment=0"], 150, 1);
  expect(flock.stray).toBeLessThan(1e-12);
  expect(flock.order).toBeGreaterThan(0.9);
  expect(swarm.order).toBeLessThan(0.4);
});

test("walkers stay evenly spread", () => {
  const runs = ends("moving-epidemic", ["n=25"], 3, 300);
  expect(meanTest(lastOf(runs, "in_reach"), (24 * Math.PI) / 25)).toBeGreaterThan(SIGNIFICANCE);
});

test("one who stands still infects another with the chance that they are within reach and it comes before recovery", () => {
  const runs = ends("moving-epidemic", ["n=2", "seeds=1", "side=2.5", "stride=0", "beta=3", "gamma=1"], 15, 1000);
  const escapes = 1 - (Math.PI / 2.5 ** 2) * (3 / 4);
  expect(meanTest(lastOf(runs, "susceptible"), escapes)).toBeGreaterThan(SIGNIFICANCE);
});

test("the overlap of two cells decays as stated", () => {
  const [[first, last]] = ends("pushing-cells", ["n=2", "division=0"], 0.3, 1);
  expect(last.overlap / first.overlap).toBeCloseTo(Math.exp(-2 * 5 * 0.3), 5);
});

test("pushes leave a colony's centre where it is", () => {
  const [[first, last]] = ends("pushing-cells", ["n=12", "division=0"], 2, 1, "observe centre = mean(c.x for c: Cell)");
  expect(last.centre).toBeCloseTo(first.centre, 9);
  expect(last.width).toBeGreaterThan(2 * first.width);
});
