import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { loadModel } from "../../src/loader/model.ts";
import { InputError } from "../../src/model/errors.ts";
import { LIMITS } from "../../src/model/limits.ts";

const folder = mkdtempSync(join(tmpdir(), "pushout-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test("imports are read once by any path, overrides apply, and the texts are kept", () => {
  mkdirSync(join(folder, "lib"));
  const library = file("lib/a.rules", "\uFEFFparam n = 1\r\n");
  symlinkSync("lib", join(folder, "alias"));
  const main = file("main.rules", 'import "lib/a.rules" import "alias/a.rules" param twice = 2 * n');
  const sources = new Map();
  const { params } = loadModel(main, parseOverrides({ set: ["n=4"] }), sources);
  expect(params.map(({ name, value }) => `${name}=${value}`)).toEqual(["n=4", "twice=8"]);
  expect([...sources.keys()]).toEqual([main, library]);
});

test.each([
  ["a sum", (n) => `observe y = x${" + x".repeat(n)}`],
  ["an else-if expression", (n) => `observe y = ${"if x == 1 then 1 else ".repeat(n)}0`],
  ["an else-if statement", (n) => `init { ${"if x == 1 { stop } else ".repeat(n)}{} }`],
])("%s of any length is loaded or refused, and never overflows the stack", (_, chain) => {
  const load = (n) => loadModel(file("long.rules", `var x = 0  ${chain(n)}`));
  expect(load(150).vars).toHaveLength(1);
  expect(() => load(LIMITS.depth + 1)).toThrow(InputError);
  try {
    load(LIMITS.depth - 10);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
  }
});

test.each([
  ["no such file", () => join(folder, "gone.rules")],
  ["it is a folder", () => folder],
  ["not UTF-8", () => file("wide.rules", Buffer.from("\uFEFFobject A", "utf16le"))],
  ["too large", () => file("large.rules", " ".repeat(LIMITS.modelBytes + 1))],
])("a model is refused: %s", (reason, path) => {
  expect(() => loadModel(path())).toThrow(InputError);
  expect(() => loadModel(path())).toThrow(reason);
});
