import { expect, test } from "vitest";
import { simulate } from "../../src/simulation/simulation.ts";
import { modelOf } from "../support/models.ts";

const model = modelOf(`object P { id: string }  object C { src: P, tgt: P }
  init { edges(P, C, "net.csv") }
  at 2 { table(P, "more.csv") }
  observe people = count(P)
  schedule { until 2  sample 2 }`);
const dataWith = (net, more = "id\nc\n") => new Map(Object.entries({ "net.csv": net, "more.csv": more }));

test("a checkpoint or a state opens though a file that only init reads is now refused", () => {
  const first = simulate(model, { seed: 1, data: dataWith("src,tgt\na,b\n") }).run(1);
  const data = dataWith("src,tgt\na,NA\n");
  expect(() => simulate(model, { data })).toThrow("missing value");
  for (const start of [{ checkpoint: first.checkpoint(), seed: 2 }, { state: first.snapshot() }]) {
    expect(
      simulate(model, { ...start, data })
        .run()
        .rows()
        .at(-1).people,
    ).toBe(3);
    expect(() => simulate(model, { ...start, data: dataWith("", "id\nNA\n") })).toThrow("missing value");
  }
});
