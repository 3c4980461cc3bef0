import { describe, expect, test } from "vitest";
import { resolveImports } from "../../../src/frontend/language/imports.ts";
import { overrideSources, parseOverrides } from "../../../src/frontend/language/overrides.ts";
import { report } from "../../../src/frontend/language/report.ts";
import { InputError } from "../../../src/model/errors.ts";
import { withoutPlaces } from "./trees.ts";

describe("imports", () => {
  const resolve = (files, entry = "m/main.rules") =>
    resolveImports(entry, (path) => {
      if (path in files) return files[path];
      throw new InputError({ message: `no ${path}` });
    }).map(({ name, place }) => `${name.text} ${place.file}`);

  test("each file stands once, in the place of its first import, cycles and all", () => {
    const files = {
      "m/main.rules": 'object A import "lib/b.rules" object D import "./c.rules"',
      "m/lib/b.rules": 'import "../main.rules" object B import "../c.rules"',
      "m/c.rules": 'import "lib//b.rules" object C',
    };
    expect(resolve(files)).toEqual(["A m/main.rules", "B m/lib/b.rules", "C m/c.rules", "D m/main.rules"]);
  });

  test("paths may be absolute, or leave the working folder", () => {
    const files = { main: 'import "/x/a" import "../../b"', "/x/a": "object A", "../../b": "object B" };
    expect(resolve(files, "main")).toEqual(["A /x/a", "B ../../b"]);
  });

  test("a missing file is blamed on its import", () => {
    expect(() => resolve({ "m/main.rules": '\n import "gone"' })).toThrow("m/main.rules:2:2: no m/gone");
  });
});

describe("overrides", () => {
  test("a value is parsed only if asked, and the last for a name wins", () => {
    const { params } = parseOverrides({ set: ["n=1", "file=C:\\a=b.csv", " n =2*k"] });
    expect(params.map(({ name, text }) => [name, text])).toEqual([
      ["n", "2*k"],
      ["file", "C:\\a=b.csv"],
    ]);
    expect(params[0].parse()).toMatchObject({ kind: "binary", op: "*" });
    expect(params[1].parse).toThrow("--set file:1:2:");
  });

  test.each(["n", "=1", ""])("--set %j is refused", (text) => {
    expect(() => parseOverrides({ set: [text] })).toThrow("name=value");
  });

  test("flags become schedule entries", () => {
    const texts = { until: "10", rule_order: "shuffled", phase: ["a,b", "c (ordered)"] };
    expect(withoutPlaces(parseOverrides(texts).schedule)).toEqual([
      { kind: "until", value: { kind: "number", value: 10, real: false } },
      { kind: "rule_order", value: { text: "shuffled" } },
      { kind: "phase", members: [{ text: "a" }, { text: "b" }] },
      { kind: "phase", members: [{ text: "c" }], update: { text: "ordered" } },
    ]);
    expect(overrideSources(texts).get("--until")).toBe("10");
  });

  test("a flag cannot smuggle in another entry", () => {
    expect(() => parseOverrides({ until: "1 sample 2" })).toThrow("--until:1:3:");
    expect(() => parseOverrides({ phase: ["a until 2"] })).toThrow("--phase:1:3:");
  });
});

describe("report", () => {
  const at = (line, column) => ({ place: { file: "m", line, column }, message: "wrong", mend: "mend it" });

  test("shows the line with a caret under the place", () => {
    expect(report(at(2, 6), () => "\uFEFFa\r\n\tset x\r\n")).toBe(
      "m:2:6: wrong\n  2 | \tset x\n    | \t    ^\n  mend it",
    );
  });

  test("shows no line where there is none", () => {
    expect(report(at(0, 0), () => "a")).toBe("m: wrong\n  mend it");
    expect(report(at(1, 1), () => undefined)).toBe("m:1:1: wrong\n  mend it");
  });

  test("cuts a long line around the caret, and defuses control characters", () => {
    const [, line, caret] = report(at(1, 5001), () => `${"a".repeat(5000)}X\x1b${"b".repeat(5000)}`).split("\n");
    expect(line.length).toBeLessThan(220);
    expect(line.slice(caret.indexOf("^"))).toMatch(/^X\uFFFDb/);
  });
});
