import { expect, test } from "vitest";
import { rowsOf, runnerOf } from "../support/models.ts";
import { arc, imported, place, pnml, transition, upTo } from "./files.ts";

const last = (file, until = 100) => rowsOf(upTo(until, file)).at(-1);

/** The share of runs whose row at time 1 passes the test is within four standard errors of `p`. */
function expectShare(file, holds, p) {
  const run = runnerOf(upTo(1, file));
  const hits = Array.from({ length: 4000 }, (_, k) => run({ run: k + 1 })[1]).filter(holds).length;
  expect(Math.abs(hits / 4000 - p)).toBeLessThan(4 * Math.sqrt((p * (1 - p)) / 4000));
}

test("standard PNML has pages, references, names and weights", () => {
  const file = `<p:pnml xmlns:p="http://www.pnml.org/version-2009/grammar/pnml"><p:net id="n"><p:page id="a">
    <p:place id="1"><p:name><p:text>raw parts</p:text></p:name><p:initialMarking><p:text>7</p:text></p:initialMarking></p:place>
    <p:page id="b"><p:referencePlace id="2" ref="1"/><p:place id="done"/><p:transition id="3"/>
    <p:arc id="4" source="2" target="3"><p:inscription><p:text>3</p:text></p:inscription></p:arc>
    <p:arc id="5" source="3" target="done"/></p:page></p:page></p:net></p:pnml>`;
  expect(last(file)).toEqual({ time: 100, raw_parts: 1, done: 2 });
});

test.each([
  ["a capacity", [place("q", 0, { capacity: 5 }), arc("t", "q", "Default,2")], 4],
  ["a loop at capacity", [place("q", 1, { capacity: 1 }), arc("t", "q"), arc("q", "t")], 1],
  ["an inhibitor with no weight", [place("q"), arc("t", "q"), arc("q", "t", "", "inhibitor")], 1],
  ["an inhibitor with a weight", [place("q"), arc("t", "q"), arc("q", "t", 3, "inhibitor")], 3],
  ["a read arc", [place("q", 5), arc("q", "t"), arc("q", "t", 3, "read")], 2],
  ["a reset arc", [place("q", 5), arc("q", "t", "", "reset")], 0],
  ["a transition that nothing enables", [place("q", 1), arc("q", "t"), arc("q", "t", 1, "inhibitor")], 1],
])("%s", (_, items, tokens) => {
  expect(last(pnml(transition("t"), ...items)).q).toBe(tokens);
});

test("TAPAAL's untimed nets have their labels as attributes", () => {
  const file = pnml(
    '<place id="p" name="raw" initialMarking="7" invariant="&lt; inf"/><place id="done" initialMarking="0"/>',
    '<transition id="t" urgent="false" priority="0" infiniteServer="false"/>',
    '<arc source="p" target="t" type="timed" inscription="[0,inf)" weight="2"/>',
    '<arc source="t" target="done" type="normal" inscription="1" weight="3"/>',
    '<arc source="done" target="t" type="tapnInhibitor" inscription="[0,inf)" weight="6"/>',
  );
  expect(last(file)).toEqual({ time: 100, raw: 3, done: 6 });
});

test("a single server keeps its rate, and an infinite one multiplies it", () => {
  const net = (infiniteServer) =>
    pnml(place("p", 7), transition("t", { rate: 0.5, timed: true, infiniteServer }), arc("p", "t", 2));
  expectShare(net(false), ({ p }) => p === 7, Math.exp(-0.5));
  expectShare(net(true), ({ p }) => p === 7, Math.exp(-1.5));
});

test("immediate transitions go by priority, then by weight among those enabled", () => {
  const branch = (id, rate, priority) => [
    place(`by_${id}`),
    transition(id, { timed: false, rate, priority }),
    arc("p", id),
    arc(id, `by_${id}`),
  ];
  const net = (a, b) =>
    pnml(
      place("p", 2),
      ...branch("low", 99, 1),
      ...branch("a", a, 2),
      ...branch("off", b, 2),
      ...branch("b", b, 2),
      arc("by_low", "off"),
    );
  expectShare(net(1, 3), ({ by_b }) => by_b === 2, 9 / 16);
  expectShare(net(2, 2), ({ by_b }) => by_b === 2, 1 / 4);
});

test("mass action counts ordered choices of tokens", () => {
  const file = JSON.stringify({
    S: [
      { _id: 1, sname: ["A", "young"], concentration: 3 },
      { _id: 2, sname: "B", concentration: 0 },
    ],
    T: [{ _id: 1, tname: "pair", rate: 0.1 }],
    I: [
      { _id: 1, is: 1, it: 1 },
      { _id: 2, is: 1, it: 1 },
    ],
    O: [{ _id: 1, os: 2, ot: 1 }],
    Name: [],
  });
  expectShare(file, ({ A_young, B }) => A_young === 3 && B === 0, Math.exp(-0.1 * 3 * 2));
});

test("a bare net takes its counts from outside", () => {
  const text = imported('{"S": [{}, {}], "T": [{}], "I": [{"is": 1, "it": 1}], "O": [{"os": 2, "ot": 1}]}');
  expect(text).toMatch(/^# Imported from in.xml, an AlgebraicPetri net/);
  expect(rowsOf(text, { sets: ["S1_0=4"] }).at(-1)).toEqual({ time: 100, S1: 0, S2: 4 });
});

test("names stay text, and apart", () => {
  const names = ["a b", "a_b", "a\nstop }", "2", "a_b"];
  const file = pnml(...names.map((name, k) => place(`p${k}`, k, { name })));
  expect(last(file, 1)).toEqual({ time: 1, a_b_: 0, a_b: 1, a_stop_: 2, _2: 3, a_b_2: 4 });
});
