// What earlier releases wrote must still open. In releases/, each made its own folder V with these commands:
//
//   run town.rules --seed 1 --set beta=0.3 --until 2 --stats V/record.json --save V/state.json --checkpoint V/day2.ckpt > V/rows.csv
//   run town.rules --seed 1 --init V/state.json --until 0 --stats V/init-record.json
//   run town.rules --set beta=0.3 --resume V/day2.ckpt --stats V/resume-record.json
//   sweep town.rules --seed 1 --vary stay=1,2 --runs 3 --out V/sweep
//
// and from 0.3.0 on:
//
//   run ward.rules --seed 1 --sample 2 --until 3.5 --checkpoint V/ward.ckpt
//   run ward.rules --resume V/ward.ckpt > V/ward.csv
//   run pecking.rules --seed 1 --until 2 --checkpoint V/pecking.ckpt
//   run pecking.rules --resume V/pecking.ckpt > V/pecking.csv
//   fit dose.rules --data levels.csv --seed 1 --draws 20 --out V/fit
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installed, ROOT } from "./command.ts";

const folder = installed();

const rowsOf = (csv) =>
  csv
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => row.split(","));
const total = (rows, column) => rows.reduce((sum, row) => sum + Number(row[column]), 0);

function copyOf(release) {
  const place = folder();
  cpSync(join(ROOT, "test/cli/releases"), place.path("."), { recursive: true });
  return { ...place, old: (name) => place.read(`${release}/${name}`) };
}

describe.each(["0.1.0", "0.2.0", "0.3.0"])("what %s wrote", (release) => {
  const copied = () => copyOf(release);
  const isEarly = ["0.1.0", "0.2.0"].includes(release);

  test("a record repeats its run, and a saved state is read and written back to the byte", () => {
    const { pushout, read, old } = copied();
    for (const record of ["record.json", "init-record.json"]) {
      const { status, stderr } = pushout(`run --from ${release}/${record} --stats r --save s.json`);
      expect([status, stderr]).toEqual([0, expect.stringContaining(`is from version ${release}`)]);
      const { model, data, start, params, seed } = JSON.parse(old(record));
      expect(JSON.parse(read("r"))).toMatchObject({ model, data, params, seed, ...(start && { start }) });
    }
    expect([read("s.json"), read("s.vars.json")]).toEqual([old("state.json"), old("state.vars.json")]);
  });

  test("a checkpoint has its whole state and its params, and goes on", () => {
    const { pushout, read, old } = copied();
    const { stderr } = pushout(`run town.rules --resume ${release}/day2.ckpt --until 2 --save s.json`);
    expect(stderr).toMatch(/kept from .*: beta=0.3\n/);
    expect(stderr.includes("kept no schedule")).toBe(isEarly);
    expect([read("s.json"), read("s.vars.json")]).toEqual([old("state.json"), old("state.vars.json")]);
    const { status, stdout } = pushout(`run --from ${release}/resume-record.json`);
    const [before, after] = [rowsOf(old("rows.csv")).at(-1), rowsOf(stdout)];
    expect([status, Number(after[0][0]) > 2]).toEqual([0, true]);
    expect(Number(before.at(-2)) + total(after, 8)).toBe(Number(after.at(-1).at(-2)));
  });

  test("a sweep's folder gives its table, and a summary whose deltas add up", () => {
    const { pushout, old, path } = copied();
    expect(pushout(`merge ${release}/sweep`).stdout).toBe(old("sweep/results.csv"));
    const summary = rowsOf(pushout(`merge ${release}/sweep --summary`).stdout);
    expect(summary.some((row) => row[4] > 0)).toBe(true);
    const fresh = summary.filter((row) => row[2] === "fresh");
    expect(3 * total(fresh, 5)).toBeCloseTo(total(rowsOf(old("sweep/results.csv")), 10), 9);
    rmSync(path("town.rules"));
    const alone = pushout(`merge ${release}/sweep --summary`);
    if (isEarly) {
      const stderr = expect.stringContaining('the model "town.rules", which is not here');
      expect(alone).toMatchObject({ status: 2, stdout: "", stderr });
    } else expect(rowsOf(alone.stdout)).toEqual(summary);
    expect(pushout(`merge ${release}/sweep`).stdout).toBe(old("sweep/results.csv"));
  });
});

describe.each(["0.3.0"])("what else %s wrote", (release) => {
  test("a checkpoint keeps its drawn delays, flowing values, dates and schedule", () => {
    const { pushout, old } = copyOf(release);
    const { status, stdout } = pushout(`run ward.rules --resume ${release}/ward.ckpt`);
    // The last column is integrated, so it holds only to the integrator's tolerance.
    const near = ([time, date, ...cells]) => [time, date, ...cells.map((cell) => expect.closeTo(Number(cell), 4))];
    const numbers = ([time, date, ...cells]) => [time, date, ...cells.map(Number)];
    expect([status, rowsOf(stdout).map(numbers)]).toEqual([0, rowsOf(old("ward.csv")).map(near)]);
  });

  test("a checkpoint keeps the order of fixed_random", () => {
    const { pushout, old } = copyOf(release);
    expect(pushout(`run pecking.rules --resume ${release}/pecking.ckpt`).stdout).toBe(old("pecking.csv"));
  });

  test("a fit's folder gives its draws, and is never mixed with a fit by this release", () => {
    const { pushout, old } = copyOf(release);
    const [log, draws] = [old("fit/fit.log"), old("fit/draws.csv")];
    const runs = rowsOf(pushout(`run dose.rules --seed 1 --until 0 --draws ${release}/fit/draws.csv`).stdout);
    expect(runs.map((row) => row[1])).toEqual(rowsOf(draws).flat());
    expect(pushout(`fit dose.rules --data levels.csv --draws 20 --out ${release}/fit`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`holds a fit by pushout ${release}`),
    });
    expect([old("fit/fit.log"), old("fit/draws.csv")]).toEqual([log, draws]);
  });
});
