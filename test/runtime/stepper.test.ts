import { describe, expect, test } from "vitest";
import { Rosenbrock } from "../../src/runtime/integrators/methods/rosenbrock.ts";
import { Trial } from "../../src/runtime/integrators/methods/schemes.ts";
import { controlSize, Stepper } from "../../src/runtime/integrators/stepper.ts";

const valueAt = (c, y, i, s) => y[i] + s * (c[4 * i] + s * (c[4 * i + 1] + s * (c[4 * i + 2] + s * c[4 * i + 3])));

/** Integrates to `until`. `exact(t, i)` is compared with the dense output; `jolt` changes y at each multiple of `every`. */
function solve(
  derivative,
  start,
  until,
  { exact, floor = 0, every = until, jolt, mayFail = false, stepper = () => shared } = {},
) {
  const size = start.length;
  const y = Float64Array.from(start);
  const control = new Float64Array(3 + controlSize(size));
  const run = { y, time: 0, steps: 0, calls: 0, error: 0, lowest: Infinity, culprit: -1, strayed: false };
  let stop = every;
  const ode = {
    size,
    derivative(t, state, dy) {
      run.calls++;
      run.strayed ||= t < run.time || t > run.time + (stop - run.time);
      derivative(t, state, dy);
    },
  };
  while (run.time < until && run.steps < 50000) {
    const taker = stepper();
    const h = taker.step(ode, y, run.time, stop - run.time, control, 3);
    if (h === 0) {
      expect(mayFail).toBe(true);
      return { ...run, culprit: taker.culprit };
    }
    for (let i = 0; i < size; i++) {
      for (const s of [0.03, 0.3, 0.5, 0.8, 1]) {
        const value = valueAt(taker.coefficients, y, i, s);
        run.lowest = Math.min(run.lowest, value);
        const right = exact?.(run.time + s * h, i) ?? value;
        if (value !== right) run.error = Math.max(run.error, Math.abs(value - right) / (Math.abs(right) + floor));
      }
      y[i] = valueAt(taker.coefficients, y, i, 1);
    }
    run.steps++;
    run.time = h === stop - run.time ? stop : run.time + h;
    if (run.time === stop && stop < until) {
      jolt?.(y, stop);
      stop += every;
    }
  }
  expect(run.strayed).toBe(false);
  expect(run.time).toBe(until);
  return run;
}

const shared = new Stepper();
const system = (f) => (t, y, dy) => dy.set(f(t, y));
const robertson = system((_, [a, b, c]) => [
  -0.04 * a + 1e4 * b * c,
  0.04 * a - 1e4 * b * c - 3e7 * b * b,
  3e7 * b * b,
]);
const diffusion = (n, rate) => (_, y, dy) => {
  for (let i = 0; i < n; i++) dy[i] = rate * (y[Math.max(0, i - 1)] - y[i] + (y[Math.min(n - 1, i + 1)] - y[i]));
};

describe("order", () => {
  // y = 1 / (1 + t²)
  const ode = { size: 1, derivative: system((t, [y]) => [-2 * t * y * y]) };
  const exact = (t) => 1 / (1 + t * t);
  function rosenbrockErrors(h) {
    const [trial, method, y, c] = [new Trial(), new Rosenbrock(), Float64Array.of(exact(0.7)), new Float64Array(4)];
    trial.resize(1);
    ode.derivative(0.7, y, trial.rate);
    method.jacobian.evaluate(ode, 0.7, y, trial.rate, y);
    method.attempt(ode, 0.7, y, h, trial, c);
    return [1, 0.4].map((s) => Math.abs(valueAt(c, y, 0, s) - exact(0.7 + s * h)));
  }

  test("the local error of Dormand–Prince's dense output is of order 5", () => {
    const [long, short] = [0.04, 0.02].map((h) => {
      const y = Float64Array.of(exact(0.7));
      expect(shared.step(ode, y, 0.7, h, new Float64Array(controlSize(1)), 0)).toBe(h);
      return Math.abs(valueAt(shared.coefficients, y, 0, 0.3) - exact(0.7 + 0.3 * h));
    });
    expect(Math.log2(long / short)).toBeGreaterThan(4.6);
  });

  test("Rosenbrock's local error is of order 5, and that of its dense output 4", () => {
    const [long, short] = [rosenbrockErrors(0.04), rosenbrockErrors(0.02)];
    expect(Math.log2(long[0] / short[0])).toBeGreaterThan(4.6);
    expect(Math.log2(long[1] / short[1])).toBeGreaterThan(3.6);
  });
});

describe("not stiff", () => {
  test("logistic growth", () => {
    const run = solve(
      system((_, [y]) => [y * (1 - y / 4)]),
      [1],
      20,
      { exact: (t) => 4 / (1 + 3 * Math.exp(-t)) },
    );
    expect(run.error).toBeLessThan(1e-6);
    expect(run.steps).toBeLessThan(60);
  });

  test("an oscillation through zero", () => {
    const exact = (t, i) => (i ? Math.cos(t) : Math.sin(t));
    expect(
      solve(
        system((_, [x, v]) => [v, -x]),
        [0, 1],
        60,
        { exact, floor: 1 },
      ).error,
    ).toBeLessThan(1e-6);
  });

  test("values on very different scales", () => {
    const exact = (t, i) => [1e20 * Math.exp(-t / 100), 1e-20 * Math.exp(-3 * t), 1e-30 * (1 - Math.exp(-9 * t))][i];
    const f = system((_, [a, b, c]) => [-a / 100, -3 * b, 9 * (1e-30 - c)]);
    expect(solve(f, [1e20, 1e-20, 0], 4, { exact }).error).toBeLessThan(2e-6);
  });

  test("a chain that starts at zero follows Poisson's law, with a root of a value ahead of the front", () => {
    const n = 40;
    const poisson = (t, i) => (i === 0 ? Math.exp(-t) : (poisson(t, i - 1) * t) / i);
    const chain = (_, y, dy) => {
      for (let i = 0; i < n; i++) dy[i] = (i ? Math.sqrt(y[i - 1]) ** 2 : 0) - y[i];
    };
    const run = solve(
      chain,
      Array.from({ length: n }, (_, i) => +(i === 0)),
      20,
      { exact: poisson, floor: 1e-8 },
    );
    expect(run.error).toBeLessThan(3e-6);
    expect(run.lowest).toBe(0);
    expect(run.steps).toBeLessThan(600);
  });

  test("a constant derivative is exact, in growing steps", () => {
    const run = solve(
      system(() => [-0.5, 0]),
      [8, 3],
      2 ** 30,
    );
    expect([...run.y]).toEqual([8 - 2 ** 29, 3]);
    expect(run.steps).toBeLessThan(16);
  });

  test.each([1, 1.5])("decay is never negative and ends in long steps, when read to the power %d", (power) => {
    const run = solve(
      system((_, [x]) => [-50 * x, x ** power]),
      [1, 0],
      1e6,
    );
    expect(run.lowest).toBeGreaterThanOrEqual(0);
    expect(run.y[1] * 50 * power).toBeCloseTo(1, 6);
    expect(run.steps).toBeLessThan(1000);
  });

  test("a value that is all rounding error does not hold the step back", () => {
    const f = system((_, [a, b]) => [-a, -b, 3 * a - b]);
    expect(solve(f, [0.1, 0.3, 0], 10).steps).toBeLessThan(200);
  });

  test("the first coefficient is the derivative, and a shortened step does not shorten the next", () => {
    const ode = { size: 1, derivative: system((_, [y]) => [-0.3 * y]) };
    const [y, control] = [Float64Array.of(7), new Float64Array(controlSize(1))];
    const h = shared.step(ode, y, 1, Infinity, control, 0);
    expect(shared.coefficients[0]).toBe(h * (-0.3 * 7));
    expect(shared.step(ode, y, 1, 1e-9, control, 0)).toBe(1e-9);
    expect(shared.step(ode, y, 1, Infinity, control, 0)).toBeGreaterThan(h / 2);
  });
});

describe("stiff", () => {
  test("Robertson's reactions reach the published values and keep their total", () => {
    const { y, steps, lowest } = solve(robertson, [1, 0, 0], 1e5);
    expect(y[0] / 1.786592114e-2).toBeCloseTo(1, 6);
    expect(y[1] / 7.274751468e-8).toBeCloseTo(1, 6);
    expect(y[0] + y[1] + y[2]).toBeCloseTo(1, 11);
    expect(lowest).toBeGreaterThanOrEqual(0);
    expect(steps).toBeLessThan(1000);
  });

  test("van der Pol's oscillator with mu = 1000 reaches the published value", () => {
    const { y, steps } = solve(
      system((_, [x, v]) => [v, 1000 * (1 - x * x) * v - x]),
      [2, 0],
      2000,
    );
    expect(y[0] / 1.70616773217).toBeCloseTo(1, 6);
    expect(steps).toBeLessThan(3000);
  });

  test("the dense output follows the fast transient after each event", () => {
    const rate = 1e6;
    let last = 0;
    const run = solve(
      system((t, [y]) => [-rate * (y - 2 - Math.sin(t)) + Math.cos(t)]),
      [3],
      10,
      {
        exact: (t) => 2 + Math.sin(t) + Math.exp(-rate * (t - last)),
        every: 1,
        jolt(y, time) {
          y[0] += 1;
          last = time;
        },
      },
    );
    expect(run.error).toBeLessThan(1e-6);
    expect(run.steps).toBeLessThan(2000);
  });

  test("a system that stops being stiff goes back to the explicit method", () => {
    const f = system((t, [y]) => [-1e5 * Math.exp(-t) * (y - 2 - Math.sin(t)) + Math.cos(t)]);
    const run = solve(f, [2], 400, { exact: (t) => 2 + Math.sin(t) });
    expect(run.error).toBeLessThan(3e-6);
    expect(run.calls / run.steps).toBeLessThan(10);
  });

  test.each([100, 500])("diffusion on %d sites", (n) => {
    const decay = 4 * n * n * Math.sin(Math.PI / (2 * n)) ** 2;
    const exact = (t, i) => 2 + Math.exp(-decay * t) * Math.cos((Math.PI * (i + 0.5)) / n);
    const run = solve(
      diffusion(n, n * n),
      Array.from({ length: n }, (_, i) => exact(0, i)),
      0.5,
      { exact },
    );
    expect(run.error).toBeLessThan(2e-6);
    expect(run.calls).toBeLessThan(30000);
  });

  test("diffusion from a point keeps its total, is never negative, and spreads with variance 2t", () => {
    const run = solve(
      diffusion(501, 1),
      Array.from({ length: 501 }, (_, i) => +(i === 250)),
      1000,
    );
    expect(run.y.reduce((sum, y) => sum + y)).toBeCloseTo(1, 9);
    expect(run.y.reduce((sum, y, i) => sum + y * (i - 250) ** 2, 0) / 2000).toBeCloseTo(1, 5);
    expect(run.lowest).toBeGreaterThanOrEqual(0);
  });

  test("random reaction networks with rates over eight decades keep their total and are never negative", () => {
    let state = 1;
    const random = () => {
      state = (state * 48271) % 2147483647;
      return state / 2147483647;
    };
    const species = () => Math.floor(random() * 6);
    const total = (values) => values.reduce((sum, value) => sum + value);
    for (let network = 0; network < 15; network++) {
      const reactions = Array.from({ length: 8 }, () => ({
        from: [species(), species()].slice(0, random() < 0.5 ? 1 : 2),
        to: [species(), species()],
        k: 10 ** (8 * random() - 3),
        power: random() < 0.2 ? 1.5 : 1,
      }));
      const massAction = (_, y, dy) => {
        dy.fill(0, 0, 6);
        for (const { from, to, k, power } of reactions) {
          const flux = from.reduce((product, i) => product * y[i] ** power, k);
          for (const [place, i] of from.entries()) {
            dy[i] -= flux;
            dy[to[place]] += flux;
          }
        }
      };
      const start = [1, 0.01, random(), 0, 0, 0];
      const run = solve(massAction, start, 100);
      expect(run.time).toBe(100);
      expect(run.lowest).toBeGreaterThanOrEqual(0);
      expect(total(run.y) / total(start)).toBeCloseTo(1, 6);
    }
  });

  test("a stepper keeps nothing between steps", () => {
    const alone = solve(robertson, [1, 0, 0], 100, { stepper: () => new Stepper() });
    expect(solve(robertson, [1, 0, 0], 100)).toEqual(alone);
  });
});

describe("not smooth", () => {
  test("a tank that drains by Torricelli's law stops at zero", () => {
    const run = solve(
      system((_, [x]) => [-Math.sqrt(x)]),
      [1],
      100,
      { exact: (t) => Math.max(0, 1 - t / 2) ** 2, floor: 1 },
    );
    expect(run.error).toBeLessThan(1e-6);
    expect(run.lowest).toBeGreaterThanOrEqual(0);
    expect(run.steps).toBeLessThan(500);
  });

  test.each([0, 1, 7])("a source that starts late, as the power %d of time", (power) => {
    const { y } = solve(
      system((t) => [t > 1 ? (t - 1) ** power : 0]),
      [0],
      2,
    );
    expect(y[0] * (power + 1)).toBeCloseTo(1, 6);
  });

  test("a square wave is not chatter", () => {
    const { y } = solve(
      system((t) => [Math.floor(t) % 2 ? -1 : 1, Math.cos(5 * t)]),
      [1, 0],
      400,
    );
    expect(y[0]).toBeCloseTo(1, 2);
  });

  test.each([
    ["blow-up", (_, x) => x * x, 1],
    ["a pole in time", (t) => 1 / (1 - t) ** 2, 1],
    ["a pole in the value", (_, x) => -1 / x, 0.5],
    ["chatter at zero", (_, x) => (x > 0 ? -1 : 1), 1],
    ["chatter at a threshold", (_, x) => (x > 2 ? -3 : 1), 1],
    ["a derivative that ends", (t) => Math.sqrt(1 - t), 1],
    ["no derivative", () => NaN, 0],
  ])("%s fails at its time, and names the value", (_, f, time) => {
    const run = solve(
      system((t, [, x]) => [1, f(t, x)]),
      [1, 1],
      3,
      { mayFail: true },
    );
    expect(run.culprit).toBe(1);
    expect(run.time).toBeCloseTo(time, 1);
  });
});
