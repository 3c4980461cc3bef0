// The models of docs/studies against published values and hand-coded simulations of the same settings.
import { describe, expect, test } from "vitest";
import { libraryText } from "../support/library.ts";
import { runnerOf } from "../support/models.ts";
import { mean, sample } from "../support/statistics.ts";

/** Runs of a library model, with these entries in place of its schedule. */
function runs(name, schedule, sets = [], count = 1) {
  const runner = runnerOf(libraryText(name).replace(/^schedule \{[^}]*\}/m, `schedule { ${schedule} }`), { sets });
  return sample(count, (index) => runner({ run: index + 1 }));
}
const finals = (ensemble, column) => ensemble.map((rows) => rows.at(-1)[column]);

describe("Nowak and May's game", () => {
  test("grows one defector into the known counts", () => {
    const [rows] = runs("nowak-may", "update synchronous until 217");
    expect([1, 2, 30, 217].map((time) => rows[time].cooperators)).toEqual([9792, 9776, 7364, 3920]);
  });

  test("settles near 12 ln 2 - 8 from a random start", () => {
    const [rows] = runs("nowak-may", "update synchronous until 250", ["n=100", "defectors=0.1"]);
    expect(Math.abs(mean(rows.slice(100).map((row) => row.share)) - (12 * Math.LN2 - 8))).toBeLessThan(0.015);
  });

  test("ends in defection when cells update one at a time, unless b is below 1.8", () => {
    const schedule = "update random until 250 sample 250";
    expect(finals(runs("nowak-may", schedule, ["n=39"], 3), "cooperators")).toEqual([0, 0, 0]);
    expect(finals(runs("nowak-may", schedule, ["n=39", "b=1.4", "defectors=0.1"]), "share")[0]).toBeGreaterThan(0.5);
  });
});

describe("Schelling's model", () => {
  test.each(["Anywhere", "Nearby"])("moves nobody at tolerance 8, and segregates at 3, with range %s", (range) => {
    const last = (tolerance) =>
      runs("schelling", "update uniform until 50 sample 50", [`range=${range}`, `tolerance=${tolerance}`])[0].at(-1);
    const [tolerant, choosy] = [last(8), last(3)];
    expect(tolerant.moves).toBe(0);
    expect(Math.abs(tolerant.alike - 999 / 1999)).toBeLessThan(0.025);
    expect(choosy.alike).toBeGreaterThan(0.65);
  });
});

describe("the Demographic Prisoner's Dilemma", () => {
  test("dies out by agent when cooperation pays 1", () => {
    const ensemble = runs("demographic-pd", "update uniform until 1000 sample 1000", ["setting=4"], 3);
    expect([...finals(ensemble, "cooperators"), ...finals(ensemble, "defectors")]).toEqual([0, 0, 0, 0, 0, 0]);
  });

  test.each([
    ["by_agent", 682],
    ["by_rule", 483],
  ])("%s keeps about %i cooperators", (mode, expected) => {
    const [rows] = runs("demographic-pd", `update uniform mode ${mode} until 600 sample 20`);
    expect(Math.abs(mean(rows.slice(15).map((row) => row.cooperators)) - expected)).toBeLessThan(80);
  });
});

test("wolves, sheep and grass agree with twenty hand-coded runs", () => {
  const runner = runnerOf(libraryText("wolf-sheep"));
  const ensemble = sample(6, (index) => runner({ run: index + 1 }));
  const coded = { sheep: [1371, 158], wolves: [2519, 205], grass: [6127, 223] };
  for (const [column, [centre, sd]] of Object.entries(coded)) {
    expect(Math.abs(mean(finals(ensemble, column)) - centre)).toBeLessThan(4 * sd * Math.sqrt(1 / 6 + 1 / 20));
  }
});

describe("signalling cells", () => {
  const last = (update, phases = "phase diffuse, decay, secrete phase sense") =>
    runs("signalling", `update ${update} step 0.5 ${phases} phase move until 24 sample 24`, ["n=24"])[0].at(-1);

  test("drift against the scan, while the signal follows its closed form", () => {
    const [ordered, reversed] = [last("ordered"), last("reversed")];
    expect(ordered.drift).toBeLessThan(-0.5);
    expect(reversed.drift).toBeGreaterThan(0.5);
    // Diffusion conserves the signal, so its mean solves c' = density q - k c.
    expect(ordered.signal).toBeCloseTo(((0.25 * 0.4) / 0.2) * (1 - Math.exp(-0.2 * 24)), 5);
  });

  test("are more often active if they sense their secretion before it spreads", () => {
    const now = last("uniform", "phase diffuse, decay phase secrete phase sense");
    const later = last("uniform", "phase diffuse, decay phase sense phase secrete");
    expect(now.active).toBeGreaterThan(1.5 * later.active);
  });
});
