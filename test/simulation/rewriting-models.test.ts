// The library's models that merge, clone and ask for connection, against their closed forms.
import { expect, test } from "vitest";
import { libraryText } from "../support/library.ts";
import { runnerOf } from "../support/models.ts";
import { mean } from "../support/statistics.ts";

/** The last row of each of many runs. */
function ends(name, sets, until, runs) {
  const rows = runnerOf(libraryText(name).replace(/^schedule .*/m, `schedule { until ${until}  sample ${until} }`), {
    sets,
  });
  return Array.from({ length: runs }, (_, run) => rows({ run: run + 1 }).at(-1));
}

/** To within four standard errors. */
function expectMean(rows, column, expected) {
  const values = rows.map((row) => row[column]);
  const found = mean(values);
  const error = Math.sqrt(mean(values.map((value) => (value - found) ** 2)) / (values.length - 1));
  expect(Math.abs(found - expected)).toBeLessThan(4 * error);
}

const upTo = (from, to) => Array.from({ length: to - from }, (_, k) => from + k);

test("the coalescent's tree has Kingman's height and length, and every sample ends on its root", () => {
  const rows = ends("coalescent", ["n=10"], 50, 400);
  expect(rows.filter(({ lineages, largest }) => lineages !== 1 || largest !== 10)).toEqual([]);
  expectMean(rows, "height", 2 * (1 - 1 / 10));
  expectMean(
    rows,
    "length",
    upTo(1, 10).reduce((sum, k) => sum + 2 / k, 0),
  );
});

test("a duplication among k proteins multiplies the mean number of interactions by 1 + 2p/k", () => {
  const rows = ends("duplication-divergence", ["n=20", "p=0.7"], 50, 400);
  expectMean(
    rows,
    "interactions",
    upTo(3, 20).reduce((edges, k) => edges * (1 + 1.4 / k), 3),
  );
});

test("aggregation makes trees, and leaves as many monomers alone as a random graph does", () => {
  const [n, t] = [20, 1.5];
  const rows = ends("aggregation", [`n=${n}`], t, 400);
  expect(rows.filter(({ bonds, clusters }) => bonds + clusters !== n)).toEqual([]);
  expectMean(rows, "alone", n * Math.exp((-(n - 1) * t) / n));

  // The chance that k given vertices are connected in a random graph, by Gilbert's recurrence.
  const q = Math.exp(-t / n);
  const choose = (a, b) => upTo(0, b).reduce((ways, k) => (ways * (a - k)) / (k + 1), 1);
  const joined = [0];
  for (const k of upTo(1, n + 1)) {
    joined.push(upTo(1, k).reduce((rest, j) => rest - choose(k - 1, j - 1) * joined[j] * q ** (j * (k - j)), 1));
  }
  expectMean(
    rows,
    "clusters",
    upTo(1, n + 1).reduce((sum, k) => sum + choose(n, k) * joined[k] * q ** (k * (n - k)), 0),
  );
});
