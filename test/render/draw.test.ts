import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { installed } from "../cli/command.ts";
import { elements, texts } from "./read.ts";

const folder = installed();
const MODEL = `param n = 30
  enum Health { I, R }  object Person { state: Health = I }
  rule recover { keep p: Person(state = I)  set p.state = R  timer ContinuousHazard(1) }
  init { create n of Person }
  observe ill = count(Person(state = I))  schedule { until 9 }`;
const here = () => folder({ "m.rules": MODEL });

test("draw prints the schema and the rules, or the one asked for", () => {
  const { pushout } = here();
  const headings = (flags) =>
    texts(pushout(`draw m.rules${flags}`).stdout).filter((text) => /^(schema|recover)$/.test(text));
  expect(["", " --schema", " --rule recover"].map(headings)).toEqual([["schema", "recover"], ["schema"], ["recover"]]);
});

test("the state is the first, or the one that run reaches with that seed", () => {
  const { pushout } = here();
  const legend = (flags) => texts(pushout(`draw m.rules --state --seed 4 --set n=500${flags}`).stdout).slice(-4);
  expect(legend("")).toEqual(["I", "500", "R", "0"]);
  const ill = pushout("run m.rules --seed 4 --set n=500 --until 1").stdout.trim().split(",").at(-1);
  expect(legend(" --until 1")).toEqual(["I", ill, "R", String(500 - ill)]);
});

test("a PNG is twice the size of the SVG", () => {
  const { pushout, read, path } = here();
  for (const file of ["a.svg", "a.PNG"])
    expect(pushout(`draw m.rules --out ${file}`)).toMatchObject({ status: 0, stdout: "" });
  const png = readFileSync(path("a.PNG"));
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.readUInt32BE(16)).toBe(2 * elements(read("a.svg"))[0].attributes.width);
});

test.each([
  ["--rule recovr --out a.svg", /no rule or flow "recovr"\n.*"recover"/],
  ["--out a.pdf", /\.svg or \.png/],
  ["--out missing/a.svg", /cannot write/],
  ["--until 3", /add --state/],
  ["--schema --state", /cannot be used with/],
  ["--state --colour age --out a.png", /Person\.state/],
])("draw %s is refused and leaves no file", (flags, message) => {
  const { pushout, list } = here();
  expect(pushout(`draw m.rules ${flags}`)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(list()).toEqual(["m.rules"]);
});
