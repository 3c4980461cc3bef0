import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../cli/command.ts";
import { examplesOf, projects } from "../package/project.ts";
import { listingsOf } from "../support/listings.ts";

const PAGE = "docs/testing.md";
const project = projects();

const blocks = (language) => listingsOf(PAGE, language);

/** The figures in these lines follow the engine's order of draws. */
const steady = (text) =>
  text.replace(/^(buy {2}|no gap|the models differ).*/gm, (line) => line.replace(/ *[\d.]+/g, " N"));

test("the tutorial's program compiles, and prints what it says", { timeout: 120_000 }, () => {
  const { files, printed } = examplesOf(PAGE);
  const { folder, tsc, tsx } = project(files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(ROOT, "node_modules/fast-check"), join(folder, "node_modules/fast-check"));
  expect(tsc()).toEqual({ status: 0, stdout: "", stderr: "" });
  const { status, stdout, stderr } = tsx("main.ts");
  expect({ status, stdout: steady(stdout), stderr }).toEqual({ status: 0, stdout: steady(printed), stderr: "" });
});

test("the tutorial's commands print what it says", { timeout: 120_000 }, () => {
  const { pushout } = project({ "market.rules": blocks("rules")[0] });
  const statuses = blocks("console").map((block) => {
    const [command, ...lines] = block.split("\n");
    const { status, stdout, stderr } = pushout(command.split(" ").slice(2));
    expect(steady(stdout + stderr)).toBe(steady(lines.join("\n")));
    return status;
  });
  expect(statuses).toEqual([1, 0]);
});
