import { describe, expect, test } from "vitest";
import { FakeWorld } from "../support/fake-world.ts";

const world = (fields = {}) =>
  new FakeWorld({ V: { id: "string", age: "int" }, E: { src: "V", tgt: "V", ...fields } }, { age: 0, weight: 1 });
const arcs = (text, options = {}, fields = {}) =>
  world(fields)
    .edges(text, { directed: true, ...options })
    .arcs();
const WEIGHTED = { weight: "real" };

describe("edge lists", () => {
  test.each([
    "1 2\n2 3\n3 4\n",
    "1,2,\n2,3,\n3,4,\n",
    "# Nodes: 4\r\n# From\tTo\r\n1\t2\r\n2 3\r\n3\t4\r\n",
    "% konect\n 1   2 \n 2   3\n 3   4\n",
    "Target;Type;Source\n2;x;1\n3;x;2\n4;x;3\n",
    "node1,node2\n1,2\n2,3\n3,4\n",
    "Contacts from Monday to Friday\n1 2\n2 3\n3 4\n",
    "Our network\nego,alter\n1,2\n2,3\n3,4\n",
    "Our network\n\nfrom to\n1 2\n2 3\n3 4\n",
  ])("%j is a path", (text) => {
    expect(arcs(text)).toEqual(["1>2", "2>3", "3>4"]);
  });

  test.each([
    ["20 1 2 0,5\n40 2 3 2\n60 1 2 0,5\n", "t, src, tgt, weight"],
    ["1;2;0,5\n2;3;2\n", "src, tgt, weight"],
    ["i j w\n1 2 0.5\n2 3 2\n", "src, tgt, weight"],
    ["source,target,value\n1,2,0.5\n2,3,2\n", "src, tgt, weight"],
  ])("%j is read by its columns", (text, columns) => {
    expect(arcs(text, { columns }, WEIGHTED)).toEqual(["1>2 0.5", "2>3 2"]);
  });

  test.each([
    ["node1,node2\nnode3,node4\n", ["node1>node2", "node3>node4"]],
    ["c d\na b\n", ["a>b", "c>d"]],
    ["Ann Lee,Bob\nBob,Ann Lee\n", ["Ann Lee>Bob", "Bob>Ann Lee"]],
    ["hub,1\nhub,2\n", ["hub>1", "hub>2"]],
    ["01 1\n0 9999999\n10000000 9999999\n", ["01>1", "0>9999999", "10000000>9999999"]],
    ["src,tgt\n", []],
  ])("%j loses no edge", (text, expected) => {
    expect(arcs(text)).toEqual(expected);
  });

  test("from and to are not the ends if they fill fields", () => {
    expect(arcs("from,to,src,tgt\n1,5,a,b\n", {}, { from: "int", to: "int" })).toEqual(["a>b 1 5"]);
  });

  test.each([
    ["20 1 2\n40 2 3\n", "f:1:1: no header says which of the 3 columns"],
    ["1 2 0,5\n2 3 1,5\n", "which of the 3 columns"],
    ["1;2;0,5\n", "which of the 3 columns"],
    ["a,b,w\n1,2,3\n", "which of the 3 columns"],
    ["person1,person2\nann,bob\n", "could be a heading or a row of data"],
    ["FromNodeId ToNodeId\nann bob\n", "could be a heading or a row of data"],
    ["Our network\nann,bob\nbob,cy\n", '"Our network" could be a heading'],
    ["1 2\n2 3 4\n3 4\n", "f:2:5: this row has 3 cells"],
    ["src,tgt\na,\n", 'f:2:3: this edge has no "tgt"'],
    ["source,target,from,to\na,b,1,2\n", '"source" and "from" could each be'],
    ["src,tgt\n1,2.0\n2,3.0\n", 'f:3:1: "2" here and "2.0" on line 2 could be one id or two'],
    ["1\n2\n", "an edge needs two cells"],
    ["1 2\n", "none of the columns is an edge's src", "i, j"],
    ["20 1 2\n", "name every column", "src, tgt"],
  ])("%j is refused", (text, message, columns) => {
    expect(() => arcs(text, { columns })).toThrow(message);
  });

  test("a repeated pair counts once, and a loop gives one edge", () => {
    const text = "src,tgt,weight\na,b,2\nb,a,2\na,b,2\nb,c,\nb,c,\nc,c,5\n";
    expect(arcs(text, { directed: undefined }, WEIGHTED)).toEqual(["a>b 2", "b>a 2", "b>c 1", "c>b 1", "c>c 5"]);
    expect(arcs(text, {}, WEIGHTED)).toEqual(["a>b 2", "b>a 2", "b>c 1", "c>c 5"]);
  });

  test("a repeated pair may differ only in what is ignored or in direction", () => {
    const text = "src,tgt,weight\na,b,1\nb,a,2\n";
    expect(arcs(text, { directed: false })).toEqual(["a>b", "b>a"]);
    expect(arcs(text, {}, WEIGHTED)).toEqual(["a>b 1", "b>a 2"]);
    expect(() => arcs(text, { directed: false }, WEIGHTED)).toThrow(
      'f:3:5: the weight of "b" and "a" is "2" here, but "1" on line 2',
    );
  });
});

describe("GraphML", () => {
  const graphml = (body, keys = "", edgedefault = "undirected") =>
    `<?xml version="1.0"?>\r\n<graphml>${keys}\r\n<graph edgedefault="${edgedefault}">\r\n${body}</graph></graphml>`;
  const KEYS =
    '<key id="d0" for="node" attr.name="Age"><default>7</default></key><key id="d1" attr.name="weight"/>' +
    '<key id="d2" for="edge" attr.name="weight"/><key id="d3" for="node" attr.name="id"/>';

  test("keys fill fields, with their own defaults before the model's", () => {
    const text = graphml(
      `<edge source="a &amp; b" target="c"><data key="d1"> 2.5 </data></edge>
       <node id="a &amp; b"><data key="d0">40</data><data key="d3">other</data></node><node id="c"/><node id="alone"/>
       <edge source="c" target="new" directed="true"><data key="d2">3</data></edge><edge source="c" target="c"/>`,
      KEYS,
    );
    const built = world(WEIGHTED).edges(text);
    expect(built.rows(0).join(" ")).toBe("a & b,40 c,7 alone,7 new,7");
    expect(built.arcs()).toEqual(["a & b>c 2.5", "c>a & b 2.5", "c>c 1", "c>new 3"]);
  });

  test("directed overrides the file", () => {
    const text = graphml('<edge source="a" target="b"/>', "", "directed");
    expect(arcs(text, { directed: undefined })).toEqual(["a>b"]);
    expect(arcs(text, { directed: false })).toEqual(["a>b", "b>a"]);
  });

  test("prefixes, nested graphs and a blank first line are read", () => {
    const text = `\n<?xml version="1.0"?><g:graphml xmlns:g="g"><g:graph edgedefault="directed">
      <g:node id="a"><g:graph><g:node id="b"/><g:edge source="b" target="a"/></g:graph></g:node></g:graph></g:graphml>`;
    expect(arcs(text, { directed: undefined })).toEqual(["b>a"]);
  });

  test.each([
    [
      graphml('<node id="é😀"/>\r\n<node id="a"><data key="d0">old</data></node>', KEYS),
      'f:5:14: "old" in column "age"',
    ],
    [graphml('<node id="a">\r\n'), "f:5:1: bad XML: Missing end tag for element node"],
    [graphml('<edge source="a"/>'), 'f:4:1: this <edge> has no "target"'],
    [graphml('<node id="a"/><node id="a"/>'), 'f:4:15: a second node is "a"'],
    [graphml("<hyperedge/>"), "hyperedge"],
    [graphml("</graph><graph>"), "2 graphs"],
    [graphml("", "", "mixed"), "neither directed nor undirected"],
    [graphml("<a>".repeat(50_000)), "nested too deeply"],
    ['<?xml version="1.0"?><gexf/>', "<gexf>, not <graphml>"],
  ])("fault %# is placed and named", (text, message) => {
    expect(() => arcs(text)).toThrow(message);
  });
});
