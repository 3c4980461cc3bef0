// Which lines are rows, and which columns fill which fields.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readSettings } from "../../src/experiment/sweep/settings-file.ts";
import { Source } from "../../src/formats/data.ts";
import { csvLine } from "../../src/formats/tables/csv.ts";
import { FakeWorld } from "../support/fake-world.ts";
import { modelOf } from "../support/models.ts";
import { loaded } from "./files.ts";

const people = (f, fields = "age: real = 0") =>
  loaded(`object P { id: string, ${fields} }  init { table(P, "f") }`, { f });
const rows = (f, fields) => people(f, fields).objects[0].join(" ");
const settings = (text) =>
  readSettings(
    new Source("s", text),
    modelOf("param beta = 0.3  param day = 1  schedule { start 2020-03-01  until 1 }"),
  );

describe("a line that starts with # or %", () => {
  test("is data if it is a full row under a header", () => {
    const { objects, notes } = people("# made today\nid,age\n#ff0000,1\n%off,2\nann,3\n");
    expect(objects[0].join(" ")).toBe("#ff0000,1 %off,2 ann,3");
    expect(notes).toEqual([expect.stringMatching(/^f:3:1: .*"#ff0000", and 1 more like it, are read as data/)]);
    expect(settings("scenario,beta\n#1,0.1\n#2,0.2\n").rows.join(" ")).toBe("#1,0.1 #2,0.2");
  });

  test.each(["# bob,4", "#id,age", "#Total,3", "#,Total", "#Source: us,", "#bob,4,5"])(
    "%j is skipped, with a note",
    (line) => {
      const { objects, notes } = people(`id,age\nann,3\n${line}\n`);
      expect(objects[0]).toEqual([["ann", 3]]);
      expect(notes).toEqual([expect.stringMatching(/^f:3:1: .* is skipped as a comment/)]);
    },
  );

  test("is skipped in silence if it is no row", () => {
    expect(people('id,age\n#adults\nann,3\n# a, b, "c\n').notes).toEqual([]);
  });

  test("is the header if it is the last comment and names fields", () => {
    expect(rows("# by NumPy\n# age id\n3 ann\n4 bob\n")).toBe("ann,3 bob,4");
    expect(rows("#,id,age\n1,ann,3\n")).toBe("ann,3");
  });
});

describe("a column's name", () => {
  test.each(["age (years)", "Age [y]", "AGE(yrs)", "age..years."])("%s is that of age", (name) => {
    expect(people(`id,${name}\na,3\n`)).toEqual({ objects: [[["a", 3]]], notes: [] });
  });

  test("without a unit comes before one with, and two with units are refused", () => {
    expect(rows("id,age (band),age\na,0,3\n")).toBe("a,3");
    expect(() => rows("id,age (y),age (m)\na,3,36\n")).toThrow("would both fill");
    expect(loaded('object P { age: int }  init { table(P, "f") }', { f: "age (years)\n3\n" }).objects).toEqual([[[3]]]);
  });

  test.each(["age_years", "aeg", "ageYears", "Age in years", "ages", "person_age"])(
    "%s is refused beside an unfilled age",
    (name) => {
      expect(() => rows(`id,${name}\na,3\n`)).toThrow(`f:1:4: column "${name}" is not read`);
      expect(rows(`id,${name},age\na,3,4\n`)).toBe("a,4");
    },
  );

  test("that is unlike leaves a note on the fields that keep their defaults", () => {
    const { objects, notes } = people("id,town\na,x\n", "age: real = 7, ill: bool = false");
    expect(objects[0]).toEqual([["a", 7, false]]);
    expect(notes).toEqual(['f:1:1: no column fills the fields "age", "ill", so a new P takes their defaults']);
  });

  test("is judged with the other files that describe the same parts", () => {
    const two = (g) =>
      loaded('object P { id: string, age: int = 0 }  init { table(P, "f")  table(P, "g") }', { f: "id,age\na,3\n", g });
    expect(two("id\na\n").notes).toEqual([]);
    expect(two("id,age_band\na,0\n").objects[0]).toEqual([["a", 3]]);
    expect(() => two("id,aeg\nb,4\n")).toThrow('g:1:4: column "aeg"');
  });

  test("is judged alike for edges and in GraphML", () => {
    const graph =
      'object V { id: string, age: int = 0 }  object E { src: V, tgt: V, weight: real = 1 }  init { edges(V, E, "f") }';
    expect(() => loaded(graph, { f: "src,tgt,wieght\na,b,2\n" })).toThrow('column "wieght"');
    const f = '<graphml><key id="k" for="node" attr.name="age_years"/><graph><node id="a"/></graph></graphml>';
    expect(() => loaded(graph, { f })).toThrow('column "age_years"');
  });

  test("in a settings file is a param's, or is refused if it is nearly one", () => {
    expect(settings("beta (1/day)\n0.5\n")).toMatchObject({
      factors: [{ kind: "param", name: "beta" }],
      rows: [["0.5"]],
    });
    expect(() => settings("day,beta_per_day\n1,0.5\n")).toThrow('did you mean "beta"');
    expect(settings("day,beta\n23.03.2020,1\n").rows).toEqual([["2020-03-23", "1"]]);
  });
});

describe("1.200", () => {
  test.each([
    "id;age;height\na;1.200;1,75\n",
    "id\tage\tshare\na\t1.200\t12,5%\n",
    'id,age,height\na,1.200,"1,750"\n',
    "id;age\na;1.200\n",
  ])("is refused in %j", (f) => expect(() => rows(f)).toThrow('"1.200" in column "age" could be 1.2 or 1200'));

  test.each(["id,age\na,1.200\n", "id;age;height\na;1.200;1.75\n", "id;age;height\na;1,200;1,75\n"])(
    "is 1.2 in %j",
    (f) => {
      expect(rows(f)).toBe("a,1.2");
    },
  );
});

test("R's bare NA among quoted texts is missing, and its row names need no heading", () => {
  expect(rows('"id" "town"\n"1" "a" "NA"\n"2" "b" NA\n', 'town: string = "?"')).toBe("a,NA b,?");
  expect(people("id,town\na,NA\nb,DE\n", "town: string").notes).toEqual([expect.stringContaining("is read as text")]);
});

test("a remark of two words is no row of two cells", () => {
  expect(() => rows("id,town\na,x\nPrepared today\n", "town: string")).toThrow('f:3:1: this row has 1 cell and no ","');
});

describe("our CSV", () => {
  test("keeps formulas from running, and leaves numbers alone", () => {
    expect(csvLine(["=1+1", "@a", "-x", "+1+1", "-0.5", -1, "a;=b", "#1"])).toBe(
      `"'=1+1","'@a","'-x","'+1+1",-0.5,-1,"a;=b","#1"\n`,
    );
  });

  test("is read back unchanged", () => {
    const cell = fc.string({ unit: fc.constantFrom(..."a1 \t\n\r,;\"'=+-@#%"), minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(fc.array(fc.tuple(cell, cell)), (written) => {
        const text = [["left", "right"], ...written].map(csvLine).join("");
        expect(new FakeWorld({ X: { left: "string", right: "string" } }).table(text).rows(0)).toEqual(written);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
