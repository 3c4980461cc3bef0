// A flow takes in the whole of a pulse that is far shorter than its step.
import { expect, test } from "vitest";
import { rowsOf } from "../support/models.ts";

const total = (term, schedule, data) =>
  rowsOf(
    `object Patient { dose: real = 2, level: real = 0 }
    flow give { keep p: Patient  change p.level by ${term} }
    init { create Patient }
    observe level = sum(p.level for p: Patient)
    schedule { ${schedule}  until 14 }`,
    { data },
  ).at(-1).level;

test.each([
  ["if time % 1 >= 0.52 and time % 1 < 0.525 then p.dose / 0.005 else 0", 28],
  ["if time % 1 > 0.9999 then 10000 else 0", 14],
  ["if time > 7 and time < 7.0001 then p.dose / 0.0001 else 0", 2],
  ["if time > p.dose + 0.3 and time < p.dose + 0.301 then 1000 else 0", 1],
  ["if abs(time - 3.3) < 0.001 then 500 else 0", 1],
  ["p.dose * 1000 * (floor(time + 0.301) - floor(time + 0.3))", 28],
])("%s adds up to %d", (term, expected) => {
  for (const schedule of ["step 1", "step 7", "step 1  update ordered"])
    expect(total(term, schedule) / expected).toBeCloseTo(1, 4);
});

test.each([
  [false, 3],
  [true, 4.5],
])("a spike in a series, with interpolate = %s, adds up to %d", (interpolate, expected) => {
  const data = { "rain.csv": "time,rain\n0,0\n3.21,0\n3.212,3000\n3.213,0\n" };
  expect(total(`series("rain.csv", interpolate = ${interpolate})`, "step 7", data) / expected).toBeCloseTo(1, 4);
});
