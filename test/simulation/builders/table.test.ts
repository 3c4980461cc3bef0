import fc from "fast-check";
import { expect, test } from "vitest";
import { NumberMap } from "../../../src/simulation/builders/number-map.ts";
import { FakeWorld } from "../../support/fake-world.ts";

const towns = () =>
  new FakeWorld({ Town: { id: "int" }, Person: { id: "string", age: "int", home: "Town" } }, { age: 30 }).table(
    "id\n10\n20\n",
  );
const PERSON = { object: 1 };

test("a link column holds the target's id", () => {
  expect(towns().table("id,home\nann,20\nbob,10.0\n", PERSON).rows(1)).toEqual([
    ["ann", 30, 2],
    ["bob", 30, 1],
  ]);
});

test("a link may name a later row, or its own", () => {
  const world = new FakeWorld({ Person: { id: "string", boss: "Person" } });
  expect(world.table("id,boss\nann,cy\nbob,ann\ncy,cy\n").rows(0).join(" ")).toBe("ann,3 bob,1 cy,3");
});

test("a known id is filled in, and keeps what the row leaves empty", () => {
  const world = towns().table("id,age,home\nann,50,10\nbob,60,10\n", PERSON);
  world.table("id,age\nbob,61\nann,\n", PERSON).table("id,home\ncy,20\ncy,20\n", PERSON);
  expect(world.rows(1).join(" ")).toBe("ann,50,1 bob,61,1 cy,30,2");
});

test("edges join the parts that are there, and their link columns are looked up", () => {
  const world = new FakeWorld({ V: { id: "string" }, E: { src: "V", tgt: "V", via: "V" } }).table("id\nz\nb\n");
  expect(world.edges("src,tgt,via\na,b,z\n").arcs()).toEqual(["a>b 1", "b>a 1"]);
  expect(world.rows(0).flat()).toEqual(["z", "b", "a"]);
});

test.each([
  ["id,home\nann,10\n\nbob,30\n", 'f:4:5: no Town has the id "30"'],
  ["id,home\nann,\n", 'f:2:5: "home" has no value here'],
  ["id,age\nann,5\n", 'f:2:1: this makes a new Person, but the file does not give its "home"'],
])("%j is refused before any part is made", (text, message) => {
  const world = towns();
  expect(() => world.table(text, PERSON)).toThrow(message);
  expect(world.rows(1)).toEqual([]);
});

test("an id that two parts share names neither", () => {
  const world = towns();
  world.creator(0)([10]);
  expect(() => world.table("id,home\nann,10\n", PERSON)).toThrow('more than one Town has the id "10"');
});

test("a link needs a target with an id", () => {
  const world = new FakeWorld({ Town: {}, Person: { home: "Town" } });
  expect(() => world.table("home\n1\n", PERSON)).toThrow("Town has no id");
});

test("a NumberMap agrees with a Map", () => {
  const key = fc.oneof(fc.nat(20), fc.maxSafeInteger(), fc.double({ noNaN: true }));
  fc.assert(
    fc.property(fc.array(fc.tuple(key, fc.integer())), key, (entries, other) => {
      const [map, expected] = [new NumberMap(entries.length), new Map(entries)];
      for (const [k, value] of entries) map.set(k, value);
      for (const k of [other, ...expected.keys()]) expect(map.get(k)).toBe(expected.get(k) ?? 0);
    }),
    { seed: 1, numRuns: 500 },
  );
});
