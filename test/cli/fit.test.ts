import { existsSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { listingsOf } from "../support/listings.ts";
import { installed } from "./command.ts";
import { FIT, FITTED } from "./fits.ts";
import { kill, until } from "./studies.ts";

const folder = installed();

test("one seed gives the same bytes on any number of threads, and after a kill", async () => {
  const home = folder(FITTED);
  const one = home.pushout(`${FIT} --threads 1 --forecast one.csv`);
  expect(one.status, one.stderr).toBe(0);
  expect(one.stdout).toMatch(/^rate\n(\d+\.\d+\n){200}$/);
  expect(one.stderr).toMatch(/^rate +[\d.]+ +[\d.]+ +[\d.]+ to [\d.]+$/m);
  expect(one.stderr).toContain("The log of the evidence is");
  expect(home.read("one.csv")).toMatch(/^draw,time,date,cases\n1,1,2024-03-02,\d+\n/);

  const child = home.start(`${FIT} --threads 2 --out o`);
  await until(() => existsSync(home.path("o/fit.log")) && statSync(home.path("o/fit.log")).size > 20_000);
  await kill(child);
  expect(existsSync(home.path("o/draws.csv"))).toBe(false);
  const rest = home.pushout(`${FIT.replace(" --seed 1", "")} --threads 3 --out o --forecast two.csv`);
  expect(rest.stderr).toMatch(/^going on from \d{3,} evaluations/);
  expect([rest.stdout, home.read("o/draws.csv"), home.read("two.csv")]).toEqual([
    one.stdout,
    one.stdout,
    home.read("one.csv"),
  ]);

  const further = home.pushout(`${FIT} --out o --until 2024-03-12 --forecast three.csv`);
  expect(further.stdout).toBe(one.stdout);
  expect(home.read("three.csv")).toContain("\n200,11,2024-03-12,");
  expect(home.pushout(`${FIT} --out o --particles 50`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("its --particles differs"),
  });
}, 120_000);

test("--likelihood prints a row for each run, and fails if all its particles collapse", () => {
  const home = folder(FITTED);
  const line = "fit arrivals.rules --data cases.csv --seed 1 --likelihood --particles 100 --runs 3";
  expect(home.pushout(line)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^run,loglik\n(\d,-\d+\.\d+\n){3}$/),
  });
  expect(home.pushout(`${line} --set rate=0`)).toMatchObject({
    status: 1,
    stdout: "run,loglik\n1,-Infinity\n2,-Infinity\n3,-Infinity\n",
    stderr: expect.stringContaining("no particle can explain cases = 3 at time 1 (2024-03-02)"),
  });
});

test("a fit that cannot be trusted exits with 1, and one that is refused with 2", () => {
  const model = "param a = 1.0 ~ Uniform(min = 0, max = 9)  observe y ~ Normal(mean = a, sd = 1)";
  const home = folder({ "m.rules": model, "y.csv": "time,y\n1,3\n2,4\n3,3\n4,40\n", "plain.rules": "observe y = 1" });
  const fit = (line) => home.pushout(`fit ${line} --data y.csv --seed 1 --threads 1`);
  const { status, stderr } = fit("m.rules --draws 200 --forecast f.csv");
  expect(status).toBe(1);
  for (const words of ["y = 40 at time 4", "the forecast has no row after the data"]) expect(stderr).toContain(words);
  expect(fit("m.rules --set a=2")).toMatchObject({ status: 2, stderr: expect.stringContaining("nothing to fit") });
  expect(fit("plain.rules")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("no param has a prior"),
  });
  expect(fit("plain.rules --likelihood")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("needs a distribution"),
  });
  expect(fit("m.rules --forecast y.csv").status).toBe(2);
});

test("the tutorial goes from dated case counts to a forecast, and prints what it says", () => {
  const listings = (kind) => listingsOf("docs/tutorials/fitting.md", kind);
  const home = folder({ "outbreak.rules": listings("rules")[0], "cases.csv": listings("csv")[0] });
  const { status, stdout, stderr } = home.shell(listings("sh").join(""));
  expect(status, stderr).toBe(0);
  expect(stderr).not.toContain("warning");
  for (const text of listings("text")) expect(stdout + stderr).toContain(text);
  for (const words of ["forecast: right of the dotted line", "dashed: prior", "points: data"])
    expect(home.read("fit.svg")).toContain(words);
  expect(home.read("fit.html")).toContain("The fit has converged.");
}, 300_000);

test("the examples of the page on fitting run", () => {
  const listings = (kind) => listingsOf("docs/fitting.md", kind);
  const home = folder({ "example.mjs": listings("ts")[0] });
  const { status, stdout, stderr } = home.shell(`${listings("sh").join("")}\n"${process.execPath}" example.mjs`);
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^run,loglik\n1,-6\d\./);
  expect(stdout).toMatch(/^true 0\.[23]/m);
}, 120_000);
