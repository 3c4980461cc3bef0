import { expect, test } from "vitest";
import { date, model, parseModel, printModel, schema } from "../../src/index.ts";
import { dateText, dateTimeText, dayNumber } from "../../src/model/values/dates.ts";
import { checked, faults, said } from "./checked.ts";

const START = "schedule { start 2020-03-01 }";
const value = (text, flags) => checked(`param x = ${text}  ${START}`, flags).params[0].value;

test.each([
  ["2020-03-23", 22],
  ["2020-3-2", 1],
  ["2020-02-28", -2],
  ["2021-03-01", 365],
  ["2020-03-23 + 0.5", 22.5],
  ["2020-04-01-2020-03-23", 9],
  ["2020 - 03 - 23", 1994],
  ["1/20/5000", 1e-5],
])("%s is %d", (text, days) => {
  expect(value(text)).toBe(days);
});

test("the calendar has its leap years, and time its dates", () => {
  expect([dayNumber(2000, 1, 1), dayNumber(2000, 2, 29), dayNumber(1900, 2, 29)]).toEqual([10957, 11016, undefined]);
  expect(dateTimeText("2020-02-28", 1.75)).toBe("2020-02-29T18:00:00");
  expect([dateText("2020-02-28", 2 - 1e-15), dateText("2020-02-28", 2e9)]).toEqual(["2020-03-01", ""]);
});

test("flags take dates, and --start leaves dates where they are in the calendar", () => {
  const text = "param t = 1.5  at t { stop }  at 2020-03-23 { stop }  schedule { until 2020-04-01 }";
  const flags = { start: "2020-3-20", until: "2020-06-01", set: ["t=2020-03-21"] };
  for (const written of [text, `${text}  ${START}`]) {
    const { schedule, blocks, params } = checked(written, flags);
    expect(schedule).toMatchObject({ start: "2020-03-20", until: 73 });
    expect(blocks.map(({ time }) => time)).toEqual([1, 3]);
    expect(params[0]).toMatchObject({ value: 1, date: "2020-03-21" });
  }
});

test.each([
  ["at 2020-03-23 { stop }", "no start"],
  [`at 2021-02-29 { stop }  ${START}`, "2021-02-29 is not a date"],
  [`at 2020-23-03 { stop }  ${START}`, "year-month-day"],
  [`at 2020-02-01 { stop }  ${START}`, "before the start"],
  ["at 2020-03-23 { stop }  schedule { start 20200301 }", '"start" must be a date'],
])("refuses %s", (text, words) => {
  expect(faults(text).map(said)).toEqual([expect.stringContaining(words)]);
});

test.each(["2020/03/23", "3/23/2020", "23-03-2020", "23.03.2020", "2020-03-23T12:00"])(
  "%s is no arithmetic",
  (text) => {
    expect(() => value(text)).toThrow("year-month-day");
  },
);

test("a block after the run is warned of, and one at its end is not", () => {
  const { warnings } = checked("at 3 * 0.1 { stop }  at 0.4 { stop }  every 7 { stop }  schedule { until 0.3 }");
  expect(warnings.map(said)).toEqual([expect.stringContaining("time 0.4"), expect.stringContaining("time 7")]);
});

test("the builder's dates are printed as dates", () => {
  const built = model(schema({}))
    .schedule({ start: "2020-03-01", until: date("2020-03-23") })
    .build();
  expect(printModel(built)).toContain("until 2020-03-23");
  expect(parseModel(printModel(built)).schedule).toMatchObject({ start: "2020-03-01", until: 22 });
});

test("with a start, a date with a short year or no day is no arithmetic either", () => {
  const faultsOf = (text, start = "start 2020-03-01") => faults(`observe x = ${text}  schedule { ${start} }`).map(said);
  for (const text of ["3/23/20", "23-03-20", "20/3/23", "2020-03"]) {
    expect(faultsOf(text)).toEqual([expect.stringContaining("could be a date or arithmetic")]);
    expect(faultsOf(text, "")).toEqual([]);
  }
  for (const text of ["3 / 23 / 20", "1/24/60", "2020 - 3", "1/7"]) expect(faultsOf(text)).toEqual([]);
});
