import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sharedScales } from "../../src/render/state/colouring.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { pack, unpack } from "../../src/web/page/models/link.ts";
import { modelOf, PLAIN } from "../../src/web/site.ts";
import { inspect } from "../../src/web/worker/inspect.ts";
import { matchStatus } from "../../src/web/worker/match-status.ts";
import { Session } from "../../src/web/worker/session.ts";
import { libraryText } from "../support/library.ts";

const sourceOf = (text) => ({ name: "m.rules", text, files: [] });

function started(text, settings = {}, view = {}) {
  const session = new Session(sourceOf(text), { ...PLAIN, ...settings }, view);
  return { session, first: session.settle() };
}

const EPIDEMIC = `
enum Health { S, I, R }
object Person { state: Health = S }
object Contact { src: Person, tgt: Person }
rule infect  { keep s: Person(state = S), i: Person(state = I), Contact(src = i, tgt = s)  set s.state = I  timer ContinuousHazard(0.5) }
rule recover { keep p: Person(state = I)  set p.state = R  timer DiscreteHazard(3) }
`;

describe("however a run is sliced, stepped and looked at, its rows are those of one go", () => {
  const text = `${EPIDEMIC}
    rule part { delete Contact  timer ContinuousHazard(0.05 * (1 + sin(time))) }
    init { create 60 of Person  erdos_renyi(Person, Contact, degree = 4)  for 3 of p: Person { set p.state = I } }
    observe ill = count(Person(state = I))
    observe recoveries = delta(count(Person(state = R)))
    schedule { until 12.5  sample 0.3 }`;
  const stopping = `${text}\nwhen count(Person(state = R)) > 5 { stop }`;

  test.each([
    ["events", text, "until"],
    ["events", stopping, "stop"],
    ["synchronous", text, "until"],
    ["random", stopping, "stop"],
  ])("update %s, case %#", (update, model, end) => {
    const settings = { ...PLAIN, seed: 7, update };
    const whole = [...new Run(prepare(modelOf(sourceOf(model), settings)), { seed: 7 }).rows()];
    const { session, first } = started(model, settings);
    const frames = [first];
    for (let k = 0; !frames.at(-1).ended; k++) {
      frames.push(k % 3 ? session.advance(frames.at(-1).time + 0.0137 * (k % 11)) : session.step());
      inspect(session.run, 1 + (k % 60));
    }
    expect(frames.flatMap(({ rows }) => rows)).toEqual(whole);
    expect(frames.at(-1).ended).toBe(end);
  });
});

test("one event is one firing, and one step is one step", () => {
  const text = "object A  rule die { delete A  timer ContinuousHazard(0.1) }  init { create 50 of A }";
  const { session } = started(text);
  expect([1, 2, 3].map(() => session.step().fired)).toEqual([[1], [2], [3]]);
  const stepped = started(text, { update: "uniform" }).session;
  expect([1, 2, 3].map(() => stepped.step().time)).toEqual([1, 2, 3]);
});

test("a run that fails keeps its rows, and says where", () => {
  const { session } = started("var v = 0\nevery 1 { set v += 1 }\ninvariant v < 3\nobserve x = v");
  const frames = [session.advance(10)];
  while (!frames.at(-1).ended) frames.push(session.advance(10));
  expect(frames.flatMap(({ rows }) => rows.map(({ values }) => values[0]))).toEqual([1, 2]);
  expect(frames.at(-1).faults).toMatchObject([{ place: { line: 3 }, message: expect.stringContaining("at time 3") }]);
});

describe("pictures", () => {
  const WALK = `
    object Cell { x: int, y: int, wet: bool = false }  object Edge { src: Cell, tgt: Cell }  object Ant { at: Cell }
    rule walk { keep a: Ant, c: Cell(x = a.at.x + 1, y = a.at.y)  set a.at = c  timer DiscreteHazard(1) }
    init {
      create spare: Cell(x = 9, y = 9)
      grid(Cell, Edge, width = 3, height = 2, neighbours = 4)
      delete spare cascade
      for c: Cell(x = 0, y = 1) { create Ant(at = c) }
    }`;

  test("a mark follows its link, and the lattice is sent once", () => {
    const { session, first } = started(`${WALK} view { colour Ant }`);
    expect(first.readout.picture.shape).toMatchObject({ width: 3, height: 2 });
    expect([...first.readout.picture.layers[0].classes]).toEqual([0, 0, 0, 1, 0, 0]);
    const { shape, layers } = session.step().readout.picture;
    expect([shape, [...layers[0].classes]]).toEqual([undefined, [0, 0, 0, 0, 1, 0]]);
  });

  test("a choice by hand wins over the view, and a view that does not fit says so", () => {
    expect(started(`${WALK} view { colour Ant }`, {}, { layout: "table" }).first.readout.picture).toMatchObject({
      layout: "table",
      note: undefined,
    });
    const { picture } = started("object A  init { create A }  view { layout lattice }").first.readout;
    expect(picture).toMatchObject({ layout: "table", note: "this state is no lattice", summaries: [{ size: 1 }] });
  });

  test("an object with too many parts is counted, and not drawn", () => {
    const { picture } = started("object A { k: int = 1 }  init { create 1100000 of A }").first.readout;
    expect(picture).toMatchObject({ note: "too many parts to draw: A", summaries: [{ size: 1_100_000, lines: [] }] });
  });

  test("two runs can be coloured on one scale", () => {
    const text =
      "param top = 100  object Cell { x: int, y: int, h: real }  init { create Cell(x = 0, y = 0, h = 0), Cell(x = 1, y = 0, h = top) }";
    const both = ["100", "50"].map((top) => started(text, { set: [["top", top]] }));
    const scales = sharedScales(both.flatMap(({ first }) => first.readout.picture.layers));
    const layers = both.map(({ session }) => {
      session.shareScales(scales);
      return session.view().readout.picture.layers[0];
    });
    expect(layers.map(({ greatest, classes }) => [greatest, ...classes])).toEqual([
      [100, 1, 64],
      [100, 1, 33],
    ]);
  });

  test("two kinds of part that are shaded by a number share no colour", () => {
    const set = [
      ["n", "9"],
      ["sheep", "20"],
      ["wolves", "20"],
    ];
    const { first } = started(libraryText("wolf-sheep"), { set }, { colour: ["Sheep.energy", "Wolf.energy"] });
    const [sheep, wolves] = first.readout.picture.layers.map(({ colours }) => colours);
    expect(sheep.filter((colour) => wolves.includes(colour))).toEqual([]);
  });

  test("of very many components only some are drawn", () => {
    const { shape } = started(libraryText("polymerisation")).first.readout.picture;
    expect([shape.rows.length, shape.total.nodes]).toEqual([200, 10_000]);
  });

  test("a network is laid out again when its edges have changed", () => {
    const { session, first } = started(`object N  object E { src: N, tgt: N }
      rule cut { delete E  timer DiscreteHazard(1) }  init { create a: N, b: N, E(src = a, tgt = b) }`);
    expect([first, session.step()].map(({ readout }) => readout.picture.shape.total.lines)).toEqual([1, 0]);
  });
});

describe("a part", () => {
  // Persons 1 and 2 are ill; 3 meets both, and 4 meets nobody.
  const text = `${EPIDEMIC} init {
    create a: Person(state = I), b: Person(state = I), c: Person, Person
    create Contact(src = a, tgt = c), Contact(src = b, tgt = c)
  }`;
  const { run } = started(text).session;
  const { model } = run.prepared;
  const statusOf = (rule, part) => matchStatus(model, { state: run.state(), time: 0 }, model.rules[rule], part);

  test("has its fields, links and clocks", () => {
    expect(inspect(run, 1)).toMatchObject({
      fields: [{ name: "state", value: "I" }],
      incoming: [{ link: "Contact.src", first: [{ object: "Contact", part: 5 }] }, { count: 0 }],
      clocks: [{}, { count: 1, first: [{ due: 3 }] }],
    });
    expect(inspect(run, 6).fields.map(({ value }) => value.part)).toEqual([2, 3]);
    expect(inspect(run, 7)).toBeUndefined();
  });

  test("has a status for each rule", () => {
    expect(statusOf(0, 3)).toMatchObject({ atoms: [{ atom: "s", matches: 2 }, { matches: 0 }], rate: 1, idle: false });
    expect(statusOf(0, 4).atoms[0].obstacle.message).toBe("there is no Contact(tgt = s)");
    expect(statusOf(1, 4).atoms).toMatchObject([{ matches: 0, obstacle: { message: "its state is not I" } }]);
  });

  /** A library model as it starts, and the status of the oldest part of an object. */
  function library(name, set = []) {
    const { run } = started(libraryText(name), { set }).session;
    const [{ model }, state] = [run.prepared, run.state()];
    const oldest = (object) => state.births[model.schema.objects.findIndex((one) => one.name === object)][0];
    const status = (rule, object) =>
      matchStatus(
        model,
        { state, time: 0 },
        model.rules.find((one) => one.name === rule),
        oldest(object),
      );
    return { run, oldest, status };
  }

  test("a wolf with no sheep has a clock and no match, and its rules ring at every turn", () => {
    const { run, oldest, status } = library("wolf-sheep", [
      ["n", "3"],
      ["sheep", "0"],
      ["wolves", "1"],
    ]);
    expect(status("hunt", "Wolf")).toMatchObject({
      atoms: [{ atom: "w", matches: 0, obstacle: { message: "there is no Sheep(at = w.at)" } }],
      idle: true,
    });
    const everyTurn = (object) => inspect(run, oldest(object)).clocks.flatMap((own) => own?.everyTurn ?? []);
    expect([everyTurn("Wolf"), everyTurn("Cell")]).toEqual([
      [true, true, true, true],
      [true, false],
    ]);
  });

  test("is searched along links, in worlds of the library's own sizes", () => {
    expect(library("polymerisation").status("bind", "Monomer")).toMatchObject({
      atoms: [{ matches: 9999 }, { matches: 9999 }],
      rate: expect.closeTo(2 * 9999 * 0.001),
    });
    // Everyone is unsettled, and a fifth of the 2,500 sites are vacant.
    expect(library("schelling", [["tolerance", "-1"]]).status("jump", "Agent").atoms).toEqual([
      { atom: "a", matches: 500 },
    ]);
  });
});

describe("a link", () => {
  const shared = { name: "m.rules", text: "object Zoë # ✓", settings: { seed: 3, set: [["__proto__", "1"]] } };

  test("carries the model and its settings, and nothing else", async () => {
    expect(await unpack(await pack({ ...shared, files: [["a", "b"]] }))).toEqual(shared);
  });

  test("is refused if it is cut short, ill-typed or huge", async () => {
    await expect(unpack((await pack(shared)).slice(0, -9))).rejects.toThrow("damaged or cut short");
    await expect(unpack(await pack({ ...shared, settings: { seed: "1", set: [] } }))).rejects.toThrow("damaged");
    await expect(unpack(await pack({ ...shared, text: " ".repeat(2 ** 24) }))).rejects.toThrow("more than a model can");
  });
});

test("the page makes no element from markup", () => {
  const folder = new URL("../../src/web/page/", import.meta.url);
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts")))
    expect(readFileSync(new URL(file, folder), "utf8")).not.toMatch(/(inner|outer|Adjacent)HTML|DOMParser/);
});

test("the view in the docs suits wolf-sheep", () => {
  const [view] = /^view .*/m.exec(readFileSync(new URL("../../docs/playground.md", import.meta.url), "utf8"));
  const { picture } = started(libraryText("wolf-sheep").replace(/^view .*/m, view)).first.readout;
  expect(picture.layers.map(({ colouring }) => colouring.name)).toEqual(["Cell.grown", "Sheep", "Wolf"]);
  expect(new Set(picture.layers.flatMap(({ colours }) => colours)).size).toBe(4);
});
