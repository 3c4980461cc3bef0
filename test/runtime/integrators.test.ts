import { describe, expect, test } from "vitest";
import { Integrator } from "../../src/runtime/integrators/index.ts";

function system(size, derivative) {
  return {
    size,
    calls: 0,
    derivative(time, y, dy) {
      this.calls++;
      derivative(time, y, dy);
    },
  };
}

const scalar = (rate) => system(1, (time, y, dy) => dy.fill(rate(y[0], time), 0, 1));
const vector = (size, rates) => system(size, (time, y, dy) => dy.set(rates(y, time)));

function torus(side, diffusion, reaction?) {
  const size = side * side;
  return system(size, (_, y, dy) => {
    for (let row = 0; row < size; row += side) {
      const up = (row + size - side) % size;
      const down = (row + side) % size;
      for (let x = 0; x < side; x++) {
        const around = y[up + x] + y[down + x] + y[row + (x || side) - 1] + y[row + (x + 1 < side ? x + 1 : 0)];
        dy[row + x] = diffusion * (around - 4 * y[row + x]);
      }
    }
    if (reaction) for (let i = 0; i < size; i++) dy[i] += reaction(y[i], i);
  });
}

/** The heat kernel on a ring, by its Fourier series. */
function kernel(side, spread) {
  return Array.from({ length: side }, (_, x) => {
    const waves = Array.from({ length: side }, (_, k) => (2 * Math.PI * k) / side);
    return sum(waves.map((w) => Math.cos(w * x) * Math.exp(-spread * (2 - 2 * Math.cos(w))))) / side;
  });
}

const sum = (values) => values.reduce((a, b) => a + b, 0);
const point = (side) => new Float64Array(side * side).fill(1, 0, 1);

function run(method, flow, start, step, steps = 1, fields?) {
  const integrator = new Integrator(method);
  const y = Float64Array.from(start);
  const findings = [];
  for (let k = 0; k < steps; k++) findings.push(...integrator.advance(flow, y, k * step, step, fields));
  return { y, findings, kinds: findings.map(({ kind }) => kind) };
}

function expectNear(value, truth, tolerance = 2e-6) {
  expect(Math.abs(value / truth - 1)).toBeLessThan(tolerance);
}

describe("adaptive", () => {
  test.each([1, 1e-12, 1e12])("secretion and decay from zero, in units of %d", (unit) => {
    const flow = scalar((c) => 0.8 * unit - 0.2 * c);
    const { y, findings } = run("adaptive", flow, [0], 0.5, 20);
    expectNear(y[0], 4 * unit * (1 - Math.exp(-2)));
    expect(findings).toEqual([]);
    expect(flow.calls).toBeLessThan(8 * 20);
  });

  test("logistic growth from a tiny seed beside a huge field", () => {
    const flow = vector(2, ([, x]) => [0, x * (1 - x)]);
    expectNear(run("adaptive", flow, [1e9, 1e-12], 27, 1, [0, 1]).y[1], 1 / (1 + (1e12 - 1) * Math.exp(-27)), 5e-6);
  });

  test("an oscillator over ten periods in one step", () => {
    const flow = vector(2, ([x, v]) => [v, -x]);
    const { y } = run("adaptive", flow, [1, 0], 63, 1, [0, 1]);
    expect(Math.hypot(y[0] - Math.cos(63), y[1] + Math.sin(63))).toBeLessThan(1e-5);
  });

  test.each([1e3, 1e6, 1e9])("a stiff pair with rates 1 and %d", (fast) => {
    const flow = vector(2, ([a, b]) => [-a, fast * (a - b)]);
    const { y, findings } = run("adaptive", flow, [1, 0], 1, 1, [0, 1]);
    expectNear(y[1], (Math.exp(-1) * fast) / (fast - 1), 1e-5);
    expect(findings).toEqual([]);
    expect(flow.calls).toBeLessThan(100 * Math.sqrt(fast));
  });

  test("Robertson's reactions reach the published values at time 40", () => {
    const flow = vector(3, ([a, b, c]) => [1e4 * b * c - 0.04 * a, 0.04 * a - 1e4 * b * c - 3e7 * b * b, 3e7 * b * b]);
    const { y } = run("adaptive", flow, [1, 0, 0], 40, 1, [0, 1, 2]);
    expectNear(y[0], 0.7158270687, 1e-5);
    expectNear(y[1], 9.185534765e-6, 1e-5);
    expectNear(sum(y), 1, 1e-12);
  });

  test.each([
    [8, 2, 3000],
    [200, 1000, 7000],
  ])(
    "heat spreads from a point on a torus of side %d for time %d, keeping its mass",
    { timeout: 60_000 },
    (side, time, budget) => {
      const flow = torus(side, 1);
      const { y, findings } = run("adaptive", flow, point(side), time);
      const ring = kernel(side, time);
      const worst = y.reduce(
        (most, c, i) => Math.max(most, Math.abs(c - ring[i % side] * ring[Math.floor(i / side)])),
        0,
      );
      expect(worst / ring[0] ** 2).toBeLessThan(1e-5);
      expectNear(sum(y), 1, 1e-12);
      expect(findings).toEqual([]);
      expect(flow.calls).toBeLessThan(budget);
    },
  );

  test("a chain of fields that all start at zero follows the Poisson law", () => {
    const fields = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    const flow = vector(9, (y) => fields.map((i) => (i ? y[i - 1] : 0) - y[i]));
    const { y, findings } = run("adaptive", flow, point(3), 2, 1, fields);
    expectNear(y[8], (Math.exp(-2) * 2 ** 8) / 40320);
    expect(findings).toEqual([]);
    expect(flow.calls).toBeLessThan(15_000);
  });

  test.each([0.137, 0.5, 1, 1.61])("a source that starts at time %d", (onset) => {
    for (const start of [0, 1]) {
      const flow = scalar((_, time) => (time >= onset ? 1 : 0));
      const { y, findings } = run("adaptive", flow, [start], 1, 3);
      expectNear(y[0], start + 3 - onset);
      expect(findings).toEqual([]);
      expect(flow.calls).toBeLessThan(1500);
    }
  });

  test("a short pulse inside a step is seen", () => {
    const flow = scalar((_, time) => (time > 3.4 && time < 3.42 ? 1 : 0));
    expectNear(run("adaptive", Object.assign(flow, { readsTime: true }), [0], 1, 5).y[0], 0.02);
  });

  test.each([1, 1e4])("a field that comes to rest at zero by cancellation, at rate %d, stays cheap", (rate) => {
    const flow = vector(2, ([x, v]) => [rate * (1 - x + 0.3 * v), rate * (0.3 * (1 - x) - v)]);
    const { y, findings } = run("adaptive", flow, [0, 0], 1, 100, [0, 1]);
    expect(findings).toEqual([]);
    expect(Math.hypot(y[0] - 1, y[1])).toBeLessThan(1e-9);
    expect(flow.calls).toBeLessThan(5000 * Math.sqrt(rate));
  });

  test("says which entry chattered, and only while it does", () => {
    const flow = vector(2, ([, x], time) => [1, x < 1 && time < 1.5 ? 2 : -1]);
    const integrator = new Integrator("adaptive");
    const y = Float64Array.of(1, 1);
    const chatter = [0, 1, 2].map((time) => {
      integrator.advance(flow, y, time, 1, [0, 1]);
      return integrator.chatter;
    });
    expect(chatter).toEqual([1, 1, -1]);
  });

  test("a square wave that switches twenty times in a step", () => {
    const flow = scalar((_, time) => (Math.sin(600 * Math.PI * time) > 0 ? 1 : 0));
    const { y, findings } = run("adaptive", Object.assign(flow, { readsTime: true }), [0], 1 / 30, 30);
    expectNear(y[0], 0.5, 1e-4);
    expect(findings).toEqual([]);
  });

  test.each([0, 1])("a thermostat holds its threshold of %d, and the fuel adds up", (threshold) => {
    const flow = vector(2, ([x]) => (x < threshold ? [2, 3] : [-1, 0]));
    const { y, findings } = run("adaptive", flow, [threshold + 0.5, 0], 1, 3, [0, 1]);
    expect(Math.abs(y[0] - threshold)).toBeLessThan(1e-5);
    expectNear(y[1], 2.5, 1e-5);
    expect(findings).toEqual([]);
    expect(flow.calls).toBeLessThan(60_000);
  });

  test("a tank drains by Torricelli's law and stays empty", () => {
    const flow = scalar((x) => -Math.sqrt(x));
    const { y, findings } = run("adaptive", flow, [1], 1.5, 3);
    expect(findings).toEqual([]);
    expect(y[0]).toBe(0);
  });

  test("a fractional power of a field survives the edge of its front", () => {
    const exact = run(
      "adaptive",
      torus(16, 1, (c) => -(Math.abs(c) ** 2.5)),
      point(16),
      1,
      2,
    );
    const { y, findings } = run(
      "adaptive",
      torus(16, 1, (c) => -(c ** 2.5)),
      point(16),
      1,
      2,
    );
    expect(findings).toEqual([]);
    expectNear(y[0], exact.y[0]);
  });

  test.each([
    ["x²", (x) => x * x, 1],
    ["-1/x", (x) => -1 / x, 0.5],
    ["a pole in time", (_, time) => 1 / (time - 0.7) ** 2, 0.7],
    ["the root of a negative number", (x) => -1 + 0 * Math.sqrt(x), 1],
  ])("%s diverges when it should", (_, rate, time) => {
    const flow = vector(2, (y, t) => [0, rate(y[1], t)]);
    const { findings } = run("adaptive", flow, [1, 1], 2, 1, [0, 1]);
    expect(findings).toEqual([{ kind: "diverged", index: 1, time: expect.closeTo(time, 4) }]);
  });
});

describe("euler", () => {
  test("takes exactly one forward step", () => {
    expect(
      run(
        "euler",
        scalar((c) => 0.8 - 0.2 * c),
        [1],
        0.5,
      ).y[0],
    ).toBe(1.3);
    expect(
      run(
        "euler",
        scalar((x) => -5 * x),
        [1],
        0.1,
        10,
      ).y[0],
    ).toBe(2 ** -10);
  });

  test("refuses an unstable step, leaves y alone and names a step that would do", () => {
    const { y, findings } = run(
      "euler",
      vector(2, ([a, b]) => [-a, -5 * b]),
      [1, 1],
      0.5,
    );
    expect(findings).toEqual([{ kind: "unstable", index: 1, safeStep: expect.closeTo(0.2, 5) }]);
    expect([...y]).toEqual([1, 1]);
  });

  test.each([0, 1, 1e-12])("finds the checkerboard in a field that is %d everywhere", (level) => {
    const field = new Float64Array(2500).fill(level);
    expect(run("euler", torus(50, 1), field, 0.252).kinds).toEqual(["unstable"]);
    expect(run("euler", torus(50, 1), field, 0.25, 50).kinds).toEqual([]);
  });

  test.each([0.1, 0.25])("costs few derivatives at step %d once warm", (step) => {
    const flow = torus(30, 1);
    expect(run("euler", flow, point(30), step, 500).kinds).toEqual([]);
    expect(flow.calls / 500).toBeLessThan(12);
  });

  test("notices at once a site that becomes stiff", () => {
    let sink = -1;
    const flow = torus(50, 1, (c, i) => (i === sink ? -20 * c : 0));
    const integrator = new Integrator("euler");
    const y = new Float64Array(2500).fill(1);
    for (let k = 0; k < 50; k++) expect(integrator.advance(flow, y, k / 10, 0.1)).toEqual([]);
    sink = 1234;
    expect(integrator.advance(flow, y, 5, 0.1)).toMatchObject([{ kind: "unstable", index: 1234 }]);
  });

  test.each([
    ["growth", [1], ([x]) => [5 * x]],
    ["oscillation", [1, 0], ([x, v]) => [v, -25 * x]],
    ["a threshold", [0], ([x]) => [x > 0 ? -1 : 0]],
    ["a chain of compartments", [1, 0, 0, 0], ([a, b, c, d]) => [-a, a - b, b - c, c - d].map((r) => 1.8 * r)],
  ])("%s is not instability", (_, start, rates) => {
    expect(run("euler", vector(start.length, rates), start, 1, 5).kinds).not.toContain("unstable");
  });

  test("faster growth does not hide a decaying mode", () => {
    const flow = vector(4, ([a, b, c, d]) => [20 * a, 10 * b, -3 * c, -d]);
    expect(run("euler", flow, [1, 1, 1, 1], 1).findings).toMatchObject([{ kind: "unstable", index: 2 }]);
  });

  test("names the quantity that goes negative first", () => {
    const { y, findings } = run(
      "euler",
      vector(3, () => [-2, -4, -9]),
      [1, 1, -1],
      1,
    );
    expect(findings).toEqual([{ kind: "negative", index: 1, safeStep: 0.25 }]);
    expect([...y]).toEqual([-1, -3, -10]);
  });
});

describe.each(["adaptive", "euler"])("%s", (method) => {
  test("reports a jump in a small field beside a large one", () => {
    const { findings } = run(
      method,
      vector(2, () => [0, 900]),
      [1e9, 1],
      1,
      1,
      [0, 1],
    );
    expect(findings).toEqual([{ kind: "jump", index: 1, from: 1, to: 901, safeStep: 0.01 }]);
  });

  test("a front spreading from a source into an empty field is no jump", () => {
    const flow = torus(20, 1, (_, i) => (i === 0 ? 1 : 0));
    expect(run(method, flow, new Float64Array(400), 0.1, 30).findings).toEqual([]);
  });

  test("a rate that is not a number is reported where it arises", () => {
    const { findings } = run(
      method,
      vector(2, () => [1, Number.NaN]),
      [1, 1],
      1,
    );
    expect(findings).toEqual([{ kind: "diverged", index: 1, time: 0 }]);
  });

  test("the size may change, and entries beyond it are left alone", () => {
    const flow = system(0, (_, __, dy) => dy.fill(1, 0, flow.size));
    const integrator = new Integrator(method);
    const y = new Float64Array(6);
    for (const size of [0, 2, 5, 1]) {
      flow.size = size;
      expect(integrator.advance(flow, y, 0, 1)).toEqual([]);
    }
    expect([...y]).toEqual([3, 2, 1, 1, 1, 0]);
  });

  test("a copy of its own fields continues identically", () => {
    const flow = torus(12, method === "euler" ? 0.2 : 100, (c, i) => (i === 0 ? 1 : -0.1 * c));
    const original = new Integrator(method);
    const y = point(12);
    for (let k = 0; k < 3; k++) original.advance(flow, y, k, 1);
    const restored = Object.assign(new Integrator(method), structuredClone({ ...original }));
    const z = y.slice();
    for (let k = 3; k < 6; k++) expect(restored.advance(flow, z, k, 1)).toEqual(original.advance(flow, y, k, 1));
    expect(z).toEqual(y);
    expect({ ...restored }).toEqual({ ...original });
  });
});
