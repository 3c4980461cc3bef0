// growing-cells.rules by hand: Dormand–Prince takes each new cell's size and cumulative hazard to its division or
// death, which is located on the dense output. A binary heap carries these out in order of time.
import { exponential, params, random, report, seed } from "./common.mjs";

const { n, until, ...given } = params({ n: 10000, until: 5 });
const DIVISION_SIZE = 2;
const TOLERANCE = 1e-6;

const growth = (size) => size * (1 - size / 4);
const hazard = (size) => 0.45 * size;

// The tableau's last rows, for the slopes of either value: the solution, its error and the dense output's quartic term.
const mean = (k1, k3, k4, k5, k6) =>
  (35 / 384) * k1 + (500 / 1113) * k3 + (125 / 192) * k4 - (2187 / 6784) * k5 + (11 / 84) * k6;
const error = (k1, k3, k4, k5, k6, k7) =>
  Math.abs(
    (71 / 57600) * k1 - (71 / 16695) * k3 + (71 / 1920) * k4 - (17253 / 339200) * k5 + (22 / 525) * k6 - k7 / 40,
  );
const quartic = (k1, k3, k4, k5, k6, k7) =>
  (-12715105075 / 11282082432) * k1 +
  (87487479700 / 32700410799) * k3 -
  (10690763975 / 1880347072) * k4 +
  (701980252875 / 199316789632) * k5 -
  (1453857185 / 822651844) * k6 +
  (69997945 / 29380423) * k7;

/** The share of a step at which a value has risen by `rise`, by Newton's method on its dense output. */
function crossing(rise, slope, first, last, c4) {
  const c2 = 3 * slope - 2 * first - last + c4,
    c3 = first + last - 2 * slope - 2 * c4;
  let s = rise / slope;
  for (let change = 1; Math.abs(change) > 1e-5; s -= change) {
    change = (s * (first + s * (c2 + s * (c3 + s * c4))) - rise) / (first + s * (2 * c2 + s * (3 * c3 + 4 * s * c4)));
  }
  return s;
}

/** The pending events, earliest first. Each is a time, and whether it is a division. */
class Heap {
  times = new Float64Array(2 * n + 16);
  divides = new Uint8Array(2 * n + 16);
  size = 0;

  push(time, divides) {
    if (this.size === this.times.length) this.grow();
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && this.times[parent] > time; at = parent, parent = (at - 1) >> 1) {
      this.times[at] = this.times[parent];
      this.divides[at] = this.divides[parent];
    }
    this.times[at] = time;
    this.divides[at] = divides;
  }

  pop() {
    const { times, divides } = this;
    const size = --this.size,
      time = times[size];
    let at = 0;
    for (let child = 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && times[child + 1] < times[child]) child++;
      if (times[child] >= time) break;
      times[at] = times[child];
      divides[at] = divides[child];
    }
    times[at] = time;
    divides[at] = divides[size];
  }

  grow() {
    const { times, divides, size } = this;
    this.times = new Float64Array(2 * size);
    this.divides = new Uint8Array(2 * size);
    this.times.set(times);
    this.divides.set(divides);
  }
}

/** Follows a cell of size `x` from `time`, and schedules its event if that comes before the end. */
function follow(heap, time, x) {
  // The cell dies when its cumulative hazard has used this up.
  let life = exponential(1);
  let k1 = growth(x);
  for (let h = 0.4; time < until; ) {
    const k2 = growth(x + (h / 5) * k1);
    const x3 = x + h * ((3 / 40) * k1 + (9 / 40) * k2),
      k3 = growth(x3);
    const x4 = x + h * ((44 / 45) * k1 - (56 / 15) * k2 + (32 / 9) * k3),
      k4 = growth(x4);
    const x5 = x + h * ((19372 / 6561) * k1 - (25360 / 2187) * k2 + (64448 / 6561) * k3 - (212 / 729) * k4),
      k5 = growth(x5);
    const x6 =
        x + h * ((9017 / 3168) * k1 - (355 / 33) * k2 + (46732 / 5247) * k3 + (49 / 176) * k4 - (5103 / 18656) * k5),
      k6 = growth(x6);
    const speed = mean(k1, k3, k4, k5, k6),
      next = x + h * speed,
      k7 = growth(next);
    const r1 = hazard(x),
      r3 = hazard(x3),
      r4 = hazard(x4),
      r5 = hazard(x5),
      r6 = hazard(x6),
      r7 = hazard(next);
    const risk = mean(r1, r3, r4, r5, r6);
    // An absolute error in the cumulative hazard is a relative one in the chance of survival.
    const excess = (h / TOLERANCE) * Math.max(error(k1, k3, k4, k5, k6, k7) / next, error(r1, r3, r4, r5, r6, r7));
    if (excess <= 1) {
      if (next >= DIVISION_SIZE || h * risk >= life) {
        const division =
          next < DIVISION_SIZE ? 2 : crossing((DIVISION_SIZE - x) / h, speed, k1, k7, quartic(k1, k3, k4, k5, k6, k7));
        const death = h * risk < life ? 2 : crossing(life / h, risk, r1, r7, quartic(r1, r3, r4, r5, r6, r7));
        const due = time + h * Math.min(division, death);
        if (due <= until) heap.push(due, division < death ? 1 : 0);
        return;
      }
      time += h;
      life -= h * risk;
      x = next;
      k1 = k7;
    }
    // The power -3/16, from square roots, is near enough to -1/5 and much cheaper.
    const root = Math.sqrt(Math.sqrt(excess + 1e-20));
    h *= Math.min(5, Math.max(0.2, (0.9 * Math.sqrt(Math.sqrt(root))) / root));
  }
}

report("growing-cells", () => {
  seed(given.seed);
  const heap = new Heap();
  const sizes = Float64Array.from({ length: n }, () => 1 + random());

  return () => {
    let events = 0,
      cells = n;
    for (let cell = 0; cell < n; cell++) follow(heap, 0, sizes[cell]);
    for (; heap.size > 0; events++) {
      const time = heap.times[0],
        divides = heap.divides[0];
      heap.pop();
      cells += divides ? 1 : -1;
      if (!divides) continue;
      follow(heap, time, DIVISION_SIZE / 2);
      follow(heap, time, DIVISION_SIZE / 2);
    }
    return { events, cells };
  };
});
