// The labels that rules read agree with a walk of each component, which is what observables do.
import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";

test.each([1, 2, 3])("as joints come, go, move, merge and are cloned, alone and in rounds (seed %d)", (seed) => {
  const model = modelOf(`
    object A
    object B
    object Bond { a: A, b: B }
    object Knot { x: A, y: A, z: B }
    rule together { keep a: A, b: B where connected(a, b, Bond, Knot)  timer DiscreteHazard(1000) }
    rule large { keep a: A where component_size(a, Knot, Bond) > 3  timer DiscreteHazard(1000) }
    rule bind { keep a: A, b: B  create Bond(a = a, b = b)  timer ContinuousHazard(0.03) }
    rule tie { per x: A  keep y: A, z: B  create Knot(x = x, y = y, z = z)  timer ContinuousHazard(0.1) }
    rule untie { delete Knot  timer ContinuousHazard(1) }
    rule snap { delete Bond  chance 0.3  timer DiscreteHazard(0.5) }
    rule slide { per e: Bond  keep b: B  set e.b = b  timer ContinuousHazard(0.5) }
    rule fuse { per a: A  keep b: A  merge a into b  timer ContinuousHazard(0.2) }
    rule split { keep a: A  clone a as twin  timer ContinuousHazard(0.2) }
    rule lose { delete B  dangling cascade  create B  timer ContinuousHazard(0.2) }
    init { create 20 of A, 20 of B }
    every 1 { for e: Bond where random() < 0.3 { delete e } }
    observe pairs = count(a: A, b: B where connected(a, b, Bond, Knot))
    observe inLarge = count(a: A where component_size(a, Bond, Knot) > 3)
    observe slowly = count(a: A, b: B where connected(a, b, Bond, Knot) or a != a)
    schedule { until 8  sample 0.05 }`);
  const run = new Run(prepare(model), { seed });
  let most = 0;
  for (const { values } of run.rows()) {
    expect([...run.matchCounts().slice(0, 2), values[0]]).toEqual(values);
    most = Math.max(most, values[1]);
  }
  expect(most).toBeGreaterThan(5);
});
