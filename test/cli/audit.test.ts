import { once } from "node:events";
import { expect, test } from "vitest";
import { listingsOf } from "../support/listings.ts";
import { installed } from "./command.ts";
import { finished } from "./studies.ts";

const folder = installed();
const block = (language) => listingsOf("docs/audit.md", language)[0];
const FILES = { "chain.rules": block("rules") };
const AUDIT = "audit chain.rules --seed 1 --vary update=events,uniform";

test("the example of the manual prints what the manual says", () => {
  const { status, stdout } = folder(FILES).pushout(block("sh").trim().replace("pushout ", ""));
  expect({ status, stdout }).toEqual({ status: 0, stdout: block("text") });
});

test("a difference that a param makes is not put down to timing", () => {
  const m = `param rate = 0.4\n${FILES["chain.rules"].replaceAll("(0.4)", "(rate)")}`;
  const { pushout } = folder({ m });
  expect(pushout("audit m --seed 1 --vary rate=0.2,0.4").stdout).toMatch(/^The result depends on what was varied/);
  expect(pushout("audit m --seed 1 --set rate=0.5 --vary update=uniform").stdout).toMatch(
    /^The result depends on timing/,
  );
});

test("CSV and JSON hold the same whole table", () => {
  const { pushout } = folder(FILES);
  const { verdict, rows } = JSON.parse(pushout(`${AUDIT} --format json`).stdout);
  const lines = pushout(`${AUDIT} --format csv --threads 1`).stdout.trimEnd().split("\n");
  expect(verdict).toBe("quantitative");
  expect(lines).toEqual([Object.keys(rows[0]).join(), ...rows.map((row) => Object.values(row).join())]);
});

test("--plot and --report write the picture, the verdict and a command that repeats the audit", () => {
  const { pushout, read } = folder(FILES);
  const { stdout } = pushout(`${AUDIT} --plot a.svg --report a.html`);
  expect(read("a.svg")).toContain("update=uniform");
  expect(read("a.html")).toContain(stdout.split("\n")[0]);
  expect(pushout(/<pre>pushout (audit.*?)<\/pre>/.exec(read("a.html"))[1]).stdout).toBe(stdout);
});

test.each([
  ["--runs 5", /from 20/],
  ["--vary update=events,randm", /did you mean "random"/],
  ["--vary updat=random", /did you mean "update"/],
  ["--plot a.pdf", /\.svg or \.png/],
  ["--report chain.rules", /it is the model/],
  ["--until 0", /no sample time/],
])("%s is refused", (flags, message) => {
  const result = folder(FILES).pushout(`audit chain.rules --seed 1 ${flags}`);
  expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test("a reference that fails is a run error, with the command that repeats it", () => {
  const { status, stderr } = folder(FILES).pushout(`${AUDIT} --max-events 1`);
  expect(status).toBe(1);
  expect(stderr).toContain("pushout audit chain.rules --vary update=events,uniform --max-events 1 --seed 1");
  expect(stderr).toContain("every run failed under update=events");
});

test("a run that fails under another schedule is a result, and `run` repeats it", () => {
  const model = `${FILES["chain.rules"]} var least = 0  at 1 { set least = 1 }
    invariant time != 1 or count(Fly(stage = Adult)) >= least`;
  const { pushout } = folder({ "chain.rules": model });
  const { status, stdout, stderr } = pushout(AUDIT);
  expect(status).toBe(1);
  expect(stdout).toContain("30 of 30 runs failed under update=uniform");
  expect(pushout(/to repeat it: pushout (.*)/.exec(stderr)[1]).stderr).toContain("the invariant");
});

test("on a terminal, one count covers all the schedules, and a signal clears it and leaves no file", async () => {
  const { start, list } = folder({ ...FILES, "tty.cjs": 'require("node:tty").isatty = (fd) => fd === 2;' });
  const env = { ...process.env, NODE_OPTIONS: "--require ./tty.cjs" };
  const child = start(`${AUDIT} --runs 100000 --threads 1 --plot a.svg`, { env });
  await once(child.stderr, "readable");
  child.kill("SIGINT");
  const { stdout, stderr } = await finished(child);
  expect([child.signalCode, stdout, list()]).toEqual(["SIGINT", "", ["chain.rules", "tty.cjs"]]);
  expect(stderr).toMatch(/\d+ of 200000 runs/);
  expect(stderr.slice(-4)).toBe("\r\x1b[K");
});
