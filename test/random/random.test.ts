import jStat from "jstat";
import { describe, expect, test } from "vitest";
import { Random } from "../../src/random/random.ts";
import {
  chiSquare,
  equallyLikely,
  frequencyTest,
  kolmogorovSmirnov,
  SIGNIFICANCE,
  sample,
} from "../support/statistics.ts";

const fits = (p) => expect(p).toBeGreaterThan(SIGNIFICANCE);
const exponentialCdf = (x) => -Math.expm1(-x);
const isUniform = (values) => fits(kolmogorovSmirnov(values, (x) => x));
const areIndependent = (pairs) => {
  const cells = pairs.map(([a, b]) => 16 * Math.floor(16 * a) + Math.floor(16 * b));
  fits(frequencyTest(cells, equallyLikely(256)));
};

test("uniform is uniform, in its lowest bits too, and forgets the draw before", () => {
  const random = new Random(1);
  const values = sample(200_000, () => random.uniform());
  isUniform(values);
  const lowest = values.map((x) => (x * 2 ** 53) % 256);
  fits(frequencyTest(lowest, equallyLikely(256)));
  areIndependent(sample(100_000, (i) => [values[2 * i], values[2 * i + 1]]));
});

describe("below", () => {
  test.each([2, 3, 7, 1000])("gives each of %i values alike", (n) => {
    const random = new Random(2, n);
    const values = sample(100_000, () => random.below(n));
    fits(frequencyTest(values, equallyLikely(n)));
  });

  test("has no bias where 2^32 is far from a multiple of n", () => {
    const random = new Random(3);
    const n = 3 * 2 ** 29;
    const values = sample(100_000, () => random.below(n));
    isUniform(values.map((x) => x / n));
    const residues = values.map((x) => x % 3);
    fits(frequencyTest(residues, equallyLikely(3)));
  });

  test.each([1, 3, 2 ** 21 + 1, 1_234_567_891, 2 ** 31 - 1])("is the top word of word times %i, exactly", (n) => {
    const [random, twin] = [new Random(4), new Random(4)];
    const exact = () => {
      const product = BigInt(twin.word() >>> 0) * BigInt(n);
      return product % 2n ** 32n < 2n ** 32n % BigInt(n) ? exact() : Number(product >> 32n);
    };
    expect(sample(5000, () => random.below(n))).toEqual(sample(5000, exact));
  });
});

describe("bernoulli", () => {
  test.each([0.001, 0.4, 0.97])("is true with probability %f", (p) => {
    const random = new Random(10);
    const hits = sample(200_000, () => random.bernoulli(p)).filter(Boolean).length;
    fits(chiSquare([hits, 200_000 - hits], [p, 1 - p]));
  });

  test("is exact at the ends, and within the span of one word", () => {
    const random = new Random(11);
    /** Makes the next word this one. */
    const given = (word, p) => {
      random.state[0] = word - random.state[1] - random.state[3];
      return random.bernoulli(p);
    };
    expect([given(0, 0), given(-1, 1)]).toEqual([false, true]);
    const hits = sample(20_000, () => given(5, 5.25 / 2 ** 32)).filter(Boolean).length;
    fits(chiSquare([hits, 20_000 - hits], [0.25, 0.75]));
  });
});

test("a real is made of the stream's next two words", () => {
  const [random, twin] = [new Random(12), new Random(12)];
  const fromWords = () => ((twin.word() >>> 5) * 2 ** 26 + (twin.word() >>> 6)) / 2 ** 53;
  expect(sample(1000, () => random.uniform())).toEqual(sample(1000, fromWords));
});

describe("exponential", () => {
  test("fits in every one of 2000 equally likely bins", () => {
    const random = new Random(5);
    const counts = new Array(2000).fill(0);
    for (let i = 0; i < 10_000_000; i++) counts[Math.floor(2000 * exponentialCdf(random.exponential()))]++;
    fits(chiSquare(counts, equallyLikely(2000)));
  });

  test.each([6, 7.7, 9])("has the right tail beyond %f", (cut) => {
    const random = new Random(6, 10 * cut);
    const draws = 10_000_000;
    const excess = [];
    for (let i = 0; i < draws; i++) {
      const x = random.exponential();
      if (x > cut) excess.push(x - cut);
    }
    fits(chiSquare([excess.length, draws - excess.length], [Math.exp(-cut), exponentialCdf(cut)]));
    fits(kolmogorovSmirnov(excess, exponentialCdf));
  });
});

test("normal fits out to its tails", () => {
  const random = new Random(7);
  const counts = new Array(160).fill(0);
  for (let i = 0; i < 4_000_000; i++) counts[Math.floor(10 * random.normal()) + 80]++;
  const below = (bin) => jStat.normal.cdf((bin - 80) / 10, 0, 1);
  const probabilities = sample(160, (bin) => Math.max(below(bin + 1) - below(bin), 1e-18));
  fits(chiSquare(counts, probabilities));
});

test("shuffle gives each order alike, and leaves the rest alone", () => {
  const random = new Random(8);
  const counts = new Map();
  for (let i = 0; i < 48_000; i++) {
    const items = [1, 2, 3, 4, 5];
    random.shuffle(items, 4);
    counts.set(items.join(""), (counts.get(items.join("")) ?? 0) + 1);
  }
  expect([...counts.keys()].map((order) => order[4])).toEqual(new Array(24).fill("5"));
  fits(chiSquare([...counts.values()], equallyLikely(24)));
});

describe("streams", () => {
  test("the state is all there is to a stream", () => {
    const [random, copy] = [new Random(9, 1), new Random(0)];
    random.normal();
    copy.state.set(random.state);
    expect(sample(50, () => copy.normal())).toEqual(sample(50, () => random.normal()));
  });

  test.each([
    ["seeds", (k) => [k, 1], (k) => [k + 1, 1]],
    ["runs", (k) => [1, k], (k) => [1, k + 1]],
    ["last keys", (k) => [1, k, 0], (k) => [1, k, 1]],
    ["swapped keys", (k) => [k, k + 1], (k) => [k + 1, k]],
    ["high words", (k) => [k * 2 ** 32], (k) => [(k + 1) * 2 ** 32]],
    ["lengths", (k) => [k], (k) => [k, 0]],
  ])("neighbouring %s are independent from the first draw", (_, left, right) => {
    const streams = sample(40_000, (k) => [new Random(...left(2 * k)), new Random(...right(2 * k))]);
    for (let draw = 0; draw < 3; draw++) {
      const pairs = streams.map(([a, b]) => [a.uniform(), b.uniform()]);
      areIndependent(pairs);
      isUniform(pairs.map(([a, b]) => (a - b + 1) % 1));
    }
  });

  test("no two of 250,000 seeds and runs start alike", () => {
    const starts = sample(250_000, (k) => new Random(k % 500, Math.floor(k / 500)).uniform());
    expect(new Set(starts).size).toBe(starts.length);
  });
});
