// What earlier releases wrote must still open. In releases/, each made its own folder V with these commands:
//
//   run town.rules --seed 1 --set beta=0.3 --until 2 --stats V/record.json --save V/state.json --checkpoint V/day2.ckpt > V/rows.csv
//   run town.rules --seed 1 --init V/state.json --until 0 --stats V/init-record.json
//   run town.rules --set beta=0.3 --resume V/day2.ckpt --stats V/resume-record.json
//   sweep town.rules --seed 1 --vary stay=1,2 --runs 3 --out V/sweep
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

describe.each(["0.1.0", "0.2.0"])("what %s wrote", (release) => {
  function copied() {
    const place = folder();
    cpSync(join(ROOT, "test/cli/releases"), place.path("."), { recursive: true });
    return { ...place, old: (name) => place.read(`${release}/${name}`) };
  }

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
    expect(stderr).toMatch(/kept from .*: beta=0.3\n.*kept no schedule/);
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
    expect(pushout(`merge ${release}/sweep --summary`)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining('the model "town.rules", which is not here'),
    });
    expect(pushout(`merge ${release}/sweep`).stdout).toBe(old("sweep/results.csv"));
  });
});
