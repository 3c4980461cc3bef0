// What a network file says of itself.
import { expect, test } from "vitest";
import { arcsOf, loaded } from "./files.ts";

const read = (f, args = "") =>
  loaded(
    `object V { id: string, age: int = 0 }  object E { src: V, tgt: V, weight: real = 1 }  init { edges(V, E, "f"${args}) }`,
    { f },
  );
const matrix = (kind, body) => `%%MatrixMarket matrix coordinate ${kind}\n% a comment\n${body}`;

test.each([
  ["Source,Target,Type,Weight\na,b,Directed,2\nb,c,Undirected,3\n", "a>b 2,b>c 3,c>b 3"],
  ["from,to,type\na,b,friend\n", "a>b 1,b>a 1"],
  ["% asym positive\n% 2 3 3\n1 2 5 1000\n2 3 6 1001\n", "1>2 5,2>3 6"],
  ["% sym unweighted\n1 2 \n", "1>2 1,2>1 1"],
  ["% bip unweighted\n1 1\n", "1>right:1 1,right:1>1 1"],
  ["# Directed graph (each unordered pair of nodes is saved once)\n# FromNodeId\tToNodeId\n1\t2\n", "1>2 1"],
  [matrix("real general", "3 3 2\n1 2 .5\n2 1 2e0\n"), "1>2 0.5,2>1 2"],
  [matrix("pattern symmetric", "3 3 2\n2 1\n3 3\n"), "1>2 1,2>1 1,3>3 1"],
  [matrix("integer general", "1 2 1\n1 1 4\n"), "1>right:1 4,right:1>1 4"],
  [matrix("pattern symmetric", "%2 2 1\n2 1\n"), "1>2 1,2>1 1"],
  ["id1,id2\n1,2\n", "1>2 1,2>1 1"],
  ["state,city\ncity,state\n", "city>state 1,state>city 1"],
])("%j has the edges %s", (f, arcs) => expect(arcsOf(read(f)).join()).toBe(arcs));

test("the statement comes before the file", () => {
  expect(arcsOf(read("% asym unweighted\n1 2\n", ", directed = false"))).toEqual(["1>2 1", "2>1 1"]);
  expect(arcsOf(read("id,age\n1,2\n", ', directed = true, columns = "src, tgt"'))).toEqual(["1>2 1"]);
});

test("a matrix has all its nodes, in order", () => {
  expect(read(matrix("pattern general", "4 4 1\n3 2\n")).objects[0].map(([id]) => id)).toEqual(["1", "2", "3", "4"]);
});

test.each([
  [matrix("real general", "3 3 2\n1 2 1\n"), "f:3:1: the size line counts 2 entries, but the file has 1"],
  [matrix("real general", "3 3 1\n1 0 1\n"), "f:4:3: this entry is outside the matrix"],
  [matrix("pattern general", "1 2\n"), "needs its numbers of rows"],
  [matrix("pattern general", "99999999 99999999 0\n"), "over 16000000 nodes"],
  [matrix("real skew-symmetric", "2 2 1\n2 1 1\n"), '"skew-symmetric"'],
  ["%%MatrixMarket matrix array real general\n2 2\n1\n", '"array"'],
  ["% sym dynamic\n1 2 -1 5\n", "remove edges"],
  ["id,age\n1,50\n2,31\n", 'a table headed "id,age" is no edge list'],
  ["person,Age (years)\n1,50\n", "is no edge list"],
  ["name,group\nann,red\nbob,red\n", "is no edge list"],
  ["id,friend\nann,bob\nbob,cy\n", "could be a heading"],
  ["infector,infectee\nann,bob\n", "could be a heading"],
  ["ann #sun\n#rain ann\n", '"#rain" could start a comment or a row of data'],
  ['% made by Pajek\n*Vertices 2\n1 "a"\n2 "b"\n*Edges\n1 2\n', "Pajek"],
  ['Creator "Mark"\ngraph\n[\n  node\n  [\n id 1\n ]\n]\n', "GML"],
  ["digraph G {\n a -> b\n}\n", "DOT"],
  ["DL n=2\nformat = edgelist1\ndata:\n1 2\n", "UCINET"],
  ["c a graph\np edge 2 1\ne 1 2\n", "DIMACS"],
  ['{"nodes": [], "links": []}', "JSON"],
])("%j is refused", (f, message) => expect(() => read(f)).toThrow(message));
