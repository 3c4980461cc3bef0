import { expect, test } from "vitest";
import { Random } from "../../src/random/random.ts";
import { Particles } from "../../src/simulation/particles/particles.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { LIBRARY_DATA, libraryText } from "../support/library.ts";
import { modelOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE, sample } from "../support/statistics.ts";

const preparedOf = (text, sets = []) =>
  prepare(modelOf(text, sets), new Map(Object.entries(LIBRARY_DATA)), { ages: true });

const CELLS = `
  object Cell { size: real = draw(Uniform(min = 1, max = 2)) }
  var food = 5.0
  flow grow { keep c: Cell  change c.size by 0.6 * c.size }
  flow eat { change food by 1 - food * count(Cell) / 20 }
  rule divide { keep c: Cell where c.size >= 2  set c.size = 1  create Cell(size = draw(Uniform(min = 0.8, max = 1.2)))  timer Immediate }
  rule die { delete c: Cell  timer ContinuousHazard(0.3 * c.size) }
  init { create 10 of Cell }
  observe mass = sum(c.size for c: Cell)
  observe left = food`;
const HUBS = `
  object Hub {}  object Guest { at: Hub, appeal: real = random() }
  var met = 0.0
  rule come { keep h: Hub  create Guest(at = h)  timer ContinuousHazard(12) }
  rule leave { per h: Hub  delete g: Guest(at = h)  weight g.appeal  set met += g.appeal  timer ContinuousHazard(4) }
  init { create 2 of Hub }
  at 1.5 { create Hub }
  every 0.7 { set met += max(g.appeal for g: Guest) }
  when met > 4 { create Hub }
  observe gain = delta(met)`;

const COLONY = `
  space { x wrap 8, y }
  object Cell { x: real = 8 * random(), y: real = 3 * random(), reach: real = random() }
  object Bond { a: Cell, b: Cell }
  rule walk { keep c: Cell  set c.x += random(), c.y += random() - 0.5  timer ContinuousHazard(1) }
  rule stick { keep a: Cell, b: Cell  when distance(a, b) < a.reach and not connected(a, b, Bond)  create Bond(a = a, b = b)  timer ContinuousHazard(1) }
  rule part { delete Bond  timer ContinuousHazard(1) }
  rule divide { keep c: Cell  forbid d: Cell where d != c and distance(c, d) < 0.3  clone c as twin  timer ContinuousHazard(0.3) }
  rule fuse { keep e: Bond(a = a, b = b), a: Cell, b: Cell  merge a into b  timer ContinuousHazard(0.3) }
  init { create 25 of Cell }
  observe close = count(a: Cell, b: Cell where distance(a, b) < 1)
  observe complexes = components(Cell by Bond)`;

const MODELS = [
  ["network-sir", ["n=150", "beta=0.3"]],
  ["seir", ["n=300"]],
  ["temporal-sir", []],
  ["mg1-queue", []],
  ["stochastic-life", ["n=12"]],
  ["demographic-pd", []],
  ["wolf-sheep", ["n=15", "sheep=40", "wolves=10"]],
].map(([name, sets]) => [name, libraryText(name), sets]);

test.each([...MODELS, ["flows", CELLS, []], ["blocks and weights", HUBS, []], ["space and complexes", COLONY, []]])(
  "a particle of %s goes the same way whatever others do in between",
  (_, text, sets) => {
    const prepared = preparedOf(text, sets);
    const observables = [...prepared.model.observables.keys()];
    const rowsOf = (engine, disturbed) => {
      const [random, other] = [new Random(1), new Random(2)];
      const [particle] = engine.begin(prepared, 1, random);
      let rival = disturbed && engine.advanceCopy(particle, 5, other);
      return [1, 2, 3, 4].map((time) => {
        const row = [];
        engine.measure(engine.advance(particle, time, random), observables, row);
        if (!disturbed) return row;
        engine.advance(rival, rival.time + 1, other);
        engine.release(rival);
        rival = engine.advanceCopy(particle, time + 3, other);
        return row;
      });
    };
    const engine = new Particles();
    const alone = rowsOf(engine, false);
    expect(alone[3]).not.toEqual(alone[0]);
    expect(rowsOf(engine, true)).toEqual(alone);
  },
);

test.each([
  ["ContinuousHazard(0.5)", "shared", (t) => t / 2],
  ["ContinuousHazard(0.5)", "per_agent", (t) => t / 2],
  ["ContinuousHazard(Weibull(shape = 3, scale = 2))", "shared", (t) => (t / 2) ** 3],
  ["ContinuousHazard(Weibull(shape = 3, scale = 2))", "per_agent", (t) => (t / 2) ** 3],
  ["ContinuousHazard(elapsed)", "shared", (t) => t ** 2 / 2],
  ["ContinuousHazard(time / 2)", "per_agent", (t) => t ** 2 / 4],
])("copies of one particle have independent futures under %s, with %s streams", (timer, streams, hazard) => {
  const prepared = preparedOf(`object A {}  var ended = 0.0  init { create A }
    rule die { delete A  set ended = time  timer ${timer} }  observe at = ended  schedule { streams ${streams} }`);
  const [engine, random, row] = [new Particles(), new Random(1), []];
  const [world] = engine.begin(prepared, 1, random);
  const endOf = (particle) => {
    engine.measure(particle, [0], row);
    return row[0];
  };
  let parent = engine.advanceCopy(world, 1, random);
  while (endOf(parent) > 0) parent = engine.advanceCopy(world, 1, random);
  const ends = sample(1500, () => endOf(engine.advanceCopy(parent, 100, random)));
  expect(kolmogorovSmirnov(ends, (t) => 1 - Math.exp(hazard(1) - hazard(t)))).toBeGreaterThan(SIGNIFICANCE);
});

test("worlds share a linked program unless what never changes differs between them", () => {
  const programs = (init) => {
    const text = `object P { age: int = 0, ill: bool = false }  init { ${init} }
      rule r { keep p: P(ill = true) where p.age >= 0  set p.ill = false  timer ContinuousHazard(1) }`;
    const worlds = new Particles().begin(preparedOf(text), 5, new Random(1));
    return [worlds.length, new Set(worlds.map(({ linked }) => linked)).size];
  };
  expect(programs("create 30 of P")).toEqual([1, 1]);
  expect(programs("create 30 of P(ill = random() < 0.5)")).toEqual([5, 1]);
  expect(programs("create 30 of P(age = draw(UniformInt(min = 0, max = 90)))")).toEqual([5, 5]);
});

test("under fixed_random, worlds that share a program each keep an order of their own", () => {
  const prepared = preparedOf(`object A { id: real }  var last = 0.0  var made = 0
    init { create 50 of A(id = 0)  for a: A { set made += 1, a.id = made } }
    rule r { keep a: A  set last = a.id  timer DiscreteHazard(1) }  observe who = last  schedule { update fixed_random }`);
  const [engine, random, row] = [new Particles(), new Random(1), []];
  const worlds = engine.begin(prepared, 6, random);
  const lastAt = (time) =>
    worlds.map((world) => {
      engine.measure(engine.advance(world, time, random), [0], row);
      return row[0];
    });
  const first = lastAt(1);
  expect(new Set(first).size).toBeGreaterThan(2);
  expect(lastAt(2)).toEqual(first);
});
