import { describe, expect, test } from "vitest";
import { Source } from "../../src/formats/data.ts";
import { readObservations, readSeries } from "../../src/formats/tables/series.ts";
import { arcsOf, loaded } from "./files.ts";

const START = "2020-03-01";
const SCHEDULE = `schedule { start ${START}  until 30 }`;
const series = (text, start, more = {}) =>
  readSeries(new Source("f", text), { file: {}, scale: { start: 0, unit: 1 }, ...more }, start);
const file = (cells) => `date;beta\n${cells.map((cell) => `${cell};1\n`).join("")}`;
const days = (...cells) => [...series(file(cells), START).times];

test.each([
  "2020-03-23",
  "2020/3/23",
  "20200323",
  "23.03.2020",
  "23. 3. 2020",
  "23/03/2020",
  "23-03-2020",
  "3/23/20",
  "23 March 2020",
  "23-Mar-20",
  "23MAR2020",
  "Monday, March 23rd, 2020",
  "2020-W13",
  "2020-03-23 00:00:00+01:00",
  "3/23/2020 12:00 AM",
])("%s is day 22", (cell) => expect(days(cell)).toEqual([22]));

test("times of day are fractions, in the zone of the first", () => {
  expect(days("2020-02-29T18:00:00Z", "2020-03-01 8:00+02:00", "1 Mar 2020 6:00 pm")).toEqual([-0.25, 0.25, 0.75]);
});

test("one date settles the order of day and month for its file", () => {
  expect(days("01/04/2020", "13/04/2020")).toEqual([31, 43]);
  expect(days("01/04/2020", "04/13/2020")).toEqual([-57, 43]);
  expect(days("01.04.2020")).toEqual([31]);
});

test.each([
  [["01/03/2020", "04/03/2020"], 'f:2:1: "01/03/2020" could have its day first or its month first'],
  [["13/03/2020", "03/14/2020"], 'has its month first, but "13/03/2020" on line 2 its day'],
  [["2021-02-29"], "the calendar has no day"],
  [["20200227", "20200228", "20200229", "20200230", "20200301"], 'f:5:1: the calendar has no day "20200230"'],
  [["23/03/50"], "could be in 1950 or 2050"],
  [["20/03/15", "20/03/16"], "could have its year first or last"],
  [["20-03-23"], "year-month-day"],
  [["2020-03-23", "43914"], "f:3:1: .*a number here, but a date on line 2"],
])("%j are refused", (cells, message) => expect(() => days(...cells)).toThrow(new RegExp(message)));

test.each(["2020-03-23", "20200323"])("%s needs a start", (cell) => {
  expect(() => series(file([cell]))).toThrow("no start to count days from");
});

test("a series finds its dates under any heading, and takes no unit with them", () => {
  expect([...series("beta,Meldedatum\n5,2020-03-03\n", START, { column: "beta" }).times]).toEqual([2]);
  expect([...series("day,date,beta\n1,2020-03-03,5\n", START, { column: "beta" }).times]).toEqual([2]);
  expect([...series("2020-03-03,5\n2020-03-04,6\n", START).values]).toEqual([5, 6]);
  expect(() => series(file([START]), START, { scale: { start: 0, unit: 7 } })).toThrow('"unit" does not apply');
});

test.each([
  ["900,1\n901,2\n", "begins at time 900, after the run"],
  ["2019-03-01,1\n2020-02-28,2\n", "ends at time -2, before the run"],
])("the series %j is warned of", (f, message) => {
  expect(loaded(`observe x = series("f")  ${SCHEDULE}`, { f }).notes).toEqual([expect.stringContaining(message)]);
});

test("a table's dates are days since the start", () => {
  const text = `object P { id: int, onset: int = -1, well: real = -1 }  init { table(P, "f") }  ${SCHEDULE}`;
  const f = "id,onset,well\n20200301,02/03/2020,23/03/2020 12:00\n20200302,NA,\n";
  expect(loaded(text, { f }).objects[0].join(" ")).toBe("20200301,1,22.5 20200302,-1,-1");
  expect(() => loaded(text, { f: "id,onset\n1,2020-03-02 12:00\n" })).toThrow("has a time of day");
  expect(() => loaded(text, { f: "id,onset\n1,43892\n" })).toThrow("dates that a spreadsheet saved as numbers");
});

describe("dated contacts", () => {
  const contacts = (f, args, time) =>
    loaded(
      `object V { id: string }  object E { src: V, tgt: V, since: real = time }  init { contacts(V, E, "f", directed = true${args}) }  ${SCHEDULE}`,
      { f },
      time,
    );

  test("last from start to end", () => {
    const f = "i,j,start,end\na,b,2020-03-02,2020-03-04\n";
    expect([0.9, 2.9, 3].map((time) => arcsOf(contacts(f, "", time)))).toEqual([[], ["a>b 1"], []]);
    expect(() => contacts("i,j,start,end\na,b,2020-03-02,5\n", "")).toThrow("only one of");
  });

  test("have durations in the unit, and rows that touch are one contact", () => {
    const stamps = Array.from({ length: 90 }, (_, k) => new Date(Date.UTC(2020, 2, 8, 12, 0, 20 * k)).toISOString());
    const f = `time,i,j\n${stamps.map((stamp) => `${stamp},a,b\n`).join("")}`;
    const at = (seconds) => arcsOf(contacts(f, ", duration = 20, unit = 86400", 7.5 + seconds / 86400));
    expect([at(1799), at(1801)]).toEqual([["a>b 7.5"], []]);
    expect(contacts(f, ", duration = 20").notes).toEqual([expect.stringContaining("is taken in days")]);
  });
});

test("observations keep their missing cells and repeated times", () => {
  const text = "Date,Cases (new),n[S],note\n2020-03-05,NA,3,x\n2020-03-02,1,,\n2020-03-05,,,\n";
  const { times, columns } = readObservations(new Source("f", text), ["cases", "n[S]", "n[I]"], START);
  expect([...times]).toEqual([1, 4, 4]);
  expect(columns.map(({ name, values }) => `${name} ${values}`)).toEqual(["cases 1,NaN,NaN", "n[S] NaN,3,NaN"]);
  expect(() => readObservations(new Source("f", "t,csaes\n1,2\n"), ["cases"])).toThrow('did you mean "cases"');
});
