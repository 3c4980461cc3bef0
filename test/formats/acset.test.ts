import { describe, expect, test } from "vitest";
import {
  enumeration,
  instance,
  int,
  real,
  rows,
  sameInstance,
  schema,
  string,
  toData,
  unique,
  variable,
  withDefault,
} from "../../src/algebra/index.ts";
import {
  readAcset,
  readAcsetSchema,
  readAcsetState,
  writeAcset,
  writeAcsetSchema,
} from "../../src/formats/states/acset.ts";
import { StateReader } from "../../src/formats/states/state-reader.ts";
import { InputError } from "../../src/model/errors.ts";
import { arbitraryInstance } from "../../src/testing/arbitraries/index.ts";
import { abstracted, law, Symmetric } from "../algebra/examples.ts";

const Town = schema({
  Person: { state: withDefault(enumeration("Health", ["S", "I"]), "S"), mass: real },
  Mask: { wearer: unique("Person") },
});
const state = (text) => readAcsetState(text, "town.json", Town, (_, field) => field === 0);

test("links count from 1, tables come in any order, and the form is kept", () => {
  const old = {
    Mask: [{ wearer: 2 }],
    Person: [
      { state: "S", mass: 1 },
      { state: "I", mass: 2.5 },
    ],
  };
  const read = readAcset(JSON.stringify(old), "town.json", Town);
  expect(toData(read.instance)).toEqual({ ...old, Mask: [{ wearer: 1 }] });
  expect(JSON.parse(writeAcset(read.instance, read))).toEqual(old);
  expect(JSON.parse(writeAcset(read.instance)).Mask).toEqual([{ _id: 1, wearer: 2 }]);
});

test("variables are numbered within their type, and unused ones and empty tables are kept", () => {
  const file = {
    Person: [
      { _id: 1, state: { _var: 1 }, mass: { _var: 2 } },
      { _id: 2, state: "I", mass: { _var: 2 } },
    ],
    Mask: [],
    Health: [{ _id: 1 }],
    Real: [{ _id: 1 }, { _id: 2 }],
    Name: [],
  };
  const read = readAcset(JSON.stringify(file), "town.json", Town);
  expect(rows(read.instance, "Person")[0]).toEqual({ state: variable("Health#1"), mass: variable("Real#2") });
  expect(JSON.parse(writeAcset(read.instance, read))).toEqual(file);
  expect(() => state(JSON.stringify(file))).toThrow("is a variable, and a state needs a value");
  expect(() => readAcset(JSON.stringify({ ...file, Real: [] }), "f", Town)).toThrow("the table Real has no rows");
});

test("any schema and instance comes back as it was", () => {
  law(
    (S) => [arbitraryInstance(S)],
    (X) => {
      const S = readAcsetSchema(writeAcsetSchema(X.schema), "schema.json");
      const fields = ({ objects }) => objects.map(({ name, fields }) => [name, new Set(fields)]);
      expect([fields(S), S.equations.length]).toEqual([fields(X.schema), X.schema.equations.length]);
      expect(toData(readAcset(writeAcset(X), "x.json", S).instance)).toEqual(toData(X));
      const text = writeAcset(abstracted(X));
      expect(writeAcset(readAcset(text, "x.json", X.schema).instance)).toBe(text);
    },
  );
});

test("awkward numbers and names survive", () => {
  const S = schema({ ["__proto__"]: { x: real, 'a"{b': string } });
  const data = [Number.NaN, Number.NEGATIVE_INFINITY, -0, 1e300].map((x) => ({ x, 'a"{b': '"x":\\' }));
  const X = instance(S, { ["__proto__"]: data });
  const back = readAcset(writeAcset(X), "x.json", S).instance;
  expect([sameInstance(back, X), back.tables[0].columns[0][2]]).toEqual([true, -0]);
  expect(() => writeAcset(instance(schema({ A: { _id: int } })))).toThrow("A has a field _id");
});

test("a state leaves defaults to its caller", () => {
  const { tables } = state('{"Person": [{"mass": 1}, {"mass": 2, "state": null}, {"mass": 3, "state": "I"}]}');
  expect(tables.map(({ size }) => size)).toEqual([3, 0]);
  expect(tables[0].columns[0]).toEqual([undefined, undefined, "I"]);
  expect(tables[0].columns[1]).toEqual([1, 2, 3]);
});

describe("a long state is read in pieces", () => {
  const S = schema({ A: { word: string, x: real }, B: { of: "A" } });
  const A = Array.from({ length: 9000 }, (_, x) => ({ word: ['"],{\\', "é]}"][x % 2], x }));
  const read = (text, length) => {
    const reader = new StateReader("s", S, () => false);
    for (let at = 0; at < text.length; at += length) reader.write(text.slice(at, at + length));
    return reader.end();
  };

  test.each([7, 1e9])("wherever its text is cut: every %d characters", (length) => {
    const { tables, strings } = read(JSON.stringify({ B: [{ of: 9000 }], A }), length);
    const [words, xs] = tables[0].columns;
    expect([...xs].map((x, row) => ({ word: strings[words[row]], x }))).toEqual(A);
    expect([...tables[1].columns[0]]).toEqual([8999]);
  });

  test("and a fault has its place in the whole file", () => {
    const lines = writeAcset(instance(S, { A }));
    expect(() => read(lines.replace('"x":8000', '"x":8000,"x":1'), 999)).toThrow('s:8003:43: "x" is given twice');
    const line = JSON.stringify({ A });
    expect(() => read(line.replace('"x":8000', '"x":8000,'), 999)).toThrow(
      `s:1:${line.indexOf(":8000") + 7}: not valid`,
    );
    expect(() => read(JSON.stringify({ B: [], A }).replace(/}$/, ',"B":[]}'), 999)).toThrow('"B" is given twice');
    expect(() => read(line.slice(0, -2), 999)).toThrow("not valid JSON");
  });
});

test.each([
  ['{"Person": [\n{"mass": 1,}]}', "town.json:2:12: not valid JSON"],
  ["", "not valid JSON"],
  ["[]", "an instance must be a JSON object, not a list"],
  ['{"Ob": [], "Hom": []}', "this is a schema, not an instance"],
  ['{"Mask": [],\n "Mask": []}', 'town.json:2:2: "Mask" is given twice'],
  ['{"person": [{}]}', 'the table "person" is not an object of the schema'],
  ['{"Person": {"mass": [1]}}', "the table Person must be a list"],
  ['{"Person": [{"mass": 1, "mas": 2}]}', 'Person 1 has "mas", which is not a field'],
  ['{"Person": [{"_id": 0, "mass": 1}]}', "Person 1 has the _id 0"],
  ['{"Person": [{}]}', "mass of Person 1 is missing, and has no default"],
  ['{"Person": [{"mass": "1,5"}]}', 'mass of Person 1 is "1,5", which is not a real'],
  ['{"Person": [{"mass": 1, "state": "R"}]}', "not a value of Health (S, I)"],
  ['{"Person": [{"mass": {"_var": 1}}]}', "is a variable"],
  ['{"Person": [{"mass": 1}], "Mask": [{"wearer": 0}]}', "a link is a row number, and Person has only row 1"],
  ['{"Person": [{"mass": 1}], "Mask": [{}]}', "wearer of Mask 1 is missing"],
  ['{"Person": [{"mass": 1}], "Mask": [{"wearer": 1}, {"wearer": 1}]}', "Mask 1 and Mask 2 both point at Person 1"],
])("a bad state is refused: %s", (text, message) => {
  expect(() => state(text)).toThrow(InputError);
  expect(() => state(text)).toThrow(message);
});

const weighted = {
  version: { ACSetSchema: "0.0.1" },
  Ob: [{ name: "V", title: "Vertex" }, { name: "E" }],
  Hom: [{ name: "src", dom: "E", codom: "V", description: null }],
  AttrType: [{ name: "Weight", ty: "float" }],
  Attr: [
    { name: "w", dom: "E", codom: "Weight" },
    { name: "size", dom: "V", codom: "Weight" },
  ],
};
const readSchema = (changes, types) => readAcsetSchema(JSON.stringify({ ...weighted, ...changes }), "s.json", types);

test("a schema file is written back whole, and ours carry their equations and defaults", () => {
  expect(JSON.parse(writeAcsetSchema(readSchema({})))).toEqual(weighted);
  expect(readSchema({ AttrType: [{ name: "Weight" }] }, { Weight: int }).objects[0].fields[0].type).toEqual(int);
  const written = writeAcsetSchema(Symmetric);
  expect(JSON.parse(written).equations[1]).toEqual({
    name: null,
    dom: "E",
    codom: "V",
    paths: [["inv", "src"], ["tgt"]],
  });
  expect(readAcsetSchema(written, "s.json").equations).toEqual(Symmetric.equations);
  expect(readAcsetSchema(writeAcsetSchema(Town), "s.json").objects).toEqual(Town.objects);
});

test.each([
  [{ AttrType: [{ name: "Weight" }] }, "Weight does not say what it holds"],
  [{ AttrType: [] }, 'w has the type "Weight", which AttrType does not list'],
  [{ Ob: [{ name: "V" }, { name: "V" }] }, 'the schema has "V" twice'],
  [{ Hom: [{ name: "src", dom: "E", codom: "W" }] }, 's.json: the schema has no object "W"'],
  [{ Hom: [{ name: "src", dom: "E" }] }, '"codom" in entry 1 of Hom must be a string'],
  [{ equations: [{ dom: "E", paths: [["src"], []] }] }, "end at different types"],
])("a bad schema is refused: %j", (changes, message) => {
  expect(() => readSchema(changes)).toThrow(message);
});
