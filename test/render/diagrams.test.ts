import { expect, test } from "vitest";
import { sketchSpan } from "../../src/render/diagrams/sketch.ts";
import { modelSvg, reportPage, ruleSvg, schemaSvg } from "../../src/render/index.ts";
import { LIBRARY, libraryText } from "../support/library.ts";
import { modelOf } from "../support/models.ts";
import { elements, MARKUP, MARKUP_LITERAL, texts } from "./read.ts";

const SCHEMA = `var eaten = 0
  object Site { grass: real = 1 }  object Edge { src: Site, tgt: Site }
  object Sheep { at: Site unique, fed: bool = false }`;

function span(clauses, schema = SCHEMA) {
  const model = modelOf(`${schema} rule r { ${clauses} timer Immediate }`);
  const sides = Object.values(sketchSpan(model, model.rules[0]));
  const label = (part) => part.name || model.schema.objects[part.object].name;
  return sides.map((side) =>
    [...side.values()]
      .map((part) => {
        const facts = part.facts.map(({ text, target }) => (target ? `${text} -> ${label(side.get(target))}` : text));
        return `${label(part)}(${facts.join(", ")})`;
      })
      .join(" "),
  );
}

test("I forgets what a rule sets", () => {
  expect(span("keep s: Sheep(fed = false), e: Edge(src = s.at) set s.at = e.tgt, s.fed = true")).toEqual([
    "s(fed = false, at -> s.at) e(src -> s.at, tgt -> e.tgt) s.at() e.tgt()",
    "s() e(src -> s.at, tgt -> e.tgt) s.at() e.tgt()",
    "s(at -> e.tgt, fed = true) e(src -> s.at, tgt -> e.tgt) s.at() e.tgt()",
  ]);
});

test("deleted parts are in L alone, and created ones in R alone", () => {
  expect(span("keep a: Site delete Sheep(at = a) create Edge(src = a, tgt = b), b: Site")).toEqual([
    "a() Sheep(at -> a)",
    "a()",
    "a() Edge(src -> a, tgt -> b) b(grass = 1)",
  ]);
});

test("a clone is two parts of I over one of L, and a merge two over one of R", async () => {
  expect(span("keep a: Site(grass = 2) clone a as b set a.grass = 1")).toEqual([
    "a = b(grass = 2)",
    "a() b(grass = 2)",
    "a(grass = 1) b(grass = 2)",
  ]);
  expect(span("keep a: Site(grass = 2), b: Site, Edge(src = a) merge a into b")).toEqual([
    "a(grass = 2) b() Edge(src -> a)",
    "a() b() Edge(src -> a)",
    "a = b() Edge(src -> a = b)",
  ]);
  const model = modelOf(
    `${SCHEMA} rule r { keep a: Site  clone a as b except e: Edge where e.src == a  timer Immediate }`,
  );
  expect(texts(await ruleSvg(model, model.rules[0]))).toContain("a as b except e: Edge where e.src == a");
});

test("a path through a stated link ends at that link's atom, in whichever order they come", () => {
  expect(span("keep Sheep(at = e.tgt), e: Edge(tgt = b), b: Site")[0]).toBe("Sheep(at -> b) e(tgt -> b) b()");
});

test("links that are stated by each other lead to one part", () => {
  const [L] = span("keep a: Edge(src = b.src), b: Edge(src = a.src)");
  expect(L).toBe("a(src -> a.src) b(src -> a.src) a.src()");
});

test("a rule's picture has its conditions and every clause", async () => {
  const model = modelOf(`${SCHEMA} rule r {
    per s: Sheep  keep e: Edge(src = s.at)  forbid Sheep(at = e.tgt)  require o: Sheep where o.fed  when eaten < 9
    weight e.tgt.grass  let k = 2  set eaten += k  chance 0.5  priority 3  ties in_turn  timer DiscreteHazard(4) }`);
  const shown = texts(await ruleSvg(model, model.rules[0])).join("|");
  expect(shown).toMatch(/^rule\|r\|L\|.*\|I\|.*\|R\|.*\|forbid\|.*\|require\|o: Sheep\|where o.fed\|/);
  expect(shown.slice(shown.indexOf("when"))).toBe(
    "when|eaten < 9|per|s: Sheep|weight|e.tgt.grass|let|k = 2|set|eaten += k|chance|0.5|priority|3|ties|in_turn|timer|DiscreteHazard(4)",
  );
});

test("the schema shows objects, attributes, links and vars", async () => {
  const shown = texts(await schemaSvg(modelOf(`${SCHEMA} object Node { next: Node }`)));
  expect(shown).toEqual(
    expect.arrayContaining(["Site", "grass: real", "src", "at (unique)", "next", "var eaten: int"]),
  );
});

test.each(LIBRARY)("the sheet of %s names every rule", async (name) => {
  const model = modelOf(libraryText(name));
  const svg = await modelSvg(model);
  expect(texts(svg)).toEqual(expect.arrayContaining([...model.rules, ...model.flows].map((rule) => rule.name)));
  expect(svg).not.toMatch(/NaN|undefined/);
});

test("a sheet past the limits says so", async () => {
  const many = Array.from({ length: 301 }, (_, k) => `object X${k} rule r${k} { delete X${k} timer Immediate }`);
  const shown = texts(await modelSvg(modelOf(many.join("\n"))));
  expect([shown[1], shown.at(-1)]).toEqual([
    "301 objects and 0 links: too many to draw",
    "The first 100 of 301 rules and flows.",
  ]);
});

const MARKED = `object node { edge: node, __proto__: string }
  rule constructor { keep graph: node(edge = graph) set graph.__proto__ = ${MARKUP_LITERAL} timer ContinuousHazard(1) }`;

test("markup and the words of DOT stay text in a diagram", async () => {
  const svg = await modelSvg(modelOf(MARKED));
  expect(texts(svg)).toEqual(expect.arrayContaining([`graph.__proto__ = ${MARKUP_LITERAL}`, "graph: node", "edge"]));
  expect(elements(svg).map(({ name }) => name)).not.toContain("script");
});

test("a report holds what it is given as text, and nothing that runs or is fetched", async () => {
  const model = modelOf(MARKED);
  const record = { seed: 7, params: { [MARKUP]: MARKUP } };
  const page = await reportPage({
    title: MARKUP,
    model,
    figures: [{ svg: await schemaSvg(model), caption: `${MARKUP}\u0000` }],
    sources: [{ name: MARKUP, text: MARKED }],
    activity: [{ name: MARKUP, fired: 1234, rejected: { chance: 5, no_completion: 0 } }],
    command: `pushout run '${MARKUP}'`,
    record,
  });
  const all = elements(page.replace("<!doctype html>", ""));
  const within = (...names) => all.filter(({ name }) => names.includes(name)).map(({ text }) => text);
  expect(within("h1", "h3", "figcaption")).toEqual([MARKUP, `${MARKUP}\ufffd`, MARKUP]);
  expect(within("pre")).toEqual([MARKED, `pushout run '${MARKUP}'`, JSON.stringify(record, null, 2)]);
  expect(within("th", "td").filter(Boolean)).toEqual([
    "Rule",
    "Fired",
    "Rejected: chance",
    "Rejected: no completion",
    MARKUP,
    "1,234",
    "5",
    "0",
  ]);
  expect(within("svg")).toHaveLength(3);
  expect(within("script", "link", "img", "image", "a")).toEqual([]);
  expect(all.flatMap(({ attributes }) => Object.keys(attributes)).filter((key) => /^on|href|^src/.test(key))).toEqual(
    [],
  );
});
