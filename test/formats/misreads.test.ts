// Files that a careless reader would take for other data.
import { expect, test } from "vitest";
import { textCell } from "../../src/formats/tables/csv.ts";
import { arcsOf, loaded } from "./files.ts";

const GRAPH = "object V { id: string, age: real = 0 }  object E { src: V, tgt: V }  schedule { start 2020-03-01 }";
const run = (init, f, time = 0, more = {}) => loaded(`${GRAPH}  var x = 0.0  init { ${init} }`, { f, ...more }, time);
const [EDGES, TABLE] = ['edges(V, E, "f")', 'table(V, "f")'];
const [CONTACTS, SERIES] = ['contacts(V, E, "f", duration = 1)', 'set x = series("f", column = "beta")'];

test.each([
  [EDGES, "boss,worker\nann,bob\nann,cy\n", "could be a heading or an edge"],
  [EDGES, "boss,worker\nann,bob\nboss,ann\n", 'or an edge, since no other edge has "worker"'],
  [EDGES, "eater,food\nfox,hare\nhare,food\n", 'or an edge, since no other edge has "eater"'],
  [EDGES, "boss,worker\nann,bob\nboss,worker\nbob,cy\n", 'no other edge has "boss" or "worker"'],
  [EDGES, "gene,gene\nabl,myc\nmyc,ras\n", 'no other edge has "gene"'],
  [EDGES, "parent,child\nteacher,child\nparent,teacher\n", "such words often head columns"],
  [EDGES, "x,y\na,b\nb,x\n", 'no other edge has "y"'],
  ['edges(V, E, "f", columns = "src, tgt, w")', "boss,worker,hours\nboss,ann,3\n", "could be a heading or a row"],
  [EDGES, '"V1","V2"\n"a","b"\n"b","c"\n', "could be a heading or an edge"],
  [EDGES, "source,target\nid,id\n1,2\n", "could be a second heading"],
  [CONTACTS, "start,i,j\n43891,a,b\n", "saved as numbers"],
  [EDGES, "0,1\nann,bob\n", "could be a heading or an edge"],
  [EDGES, "4 3\n1 2\n2 3\n3 4\n", "the numbers of nodes and edges"],
  [EDGES, "3 1\n0 1\n1 0\n", "the numbers of nodes and edges"],
  [EDGES, "% sym unweighted\n% 5 4 4\n1 2\n2 3\n", "counts 5 edges, but the file has 2"],
  [EDGES, "source,target\na,b\nc,.\n", ". stands for a missing value"],
  [EDGES, '<graphml><graph><node id="nan"/></graph></graphml>', "nan stands for a missing value"],
  [SERIES, "time (h),beta\n0,1\n480,2\n", "is not in days"],
  [SERIES, "week,beta\n0,1\n2,2\n", "is not in days"],
  [SERIES, "date,hour,beta\n2020-03-02,6,1\n", "could be the time of day"],
  [SERIES, "date,beta\n43891,1\n43892,2\n", "saved as numbers"],
  [CONTACTS, "date,i,j,duration (min)\n2020-03-02,a,b,20\n", "is not in days"],
])("%s refuses %j", (init, f, message) => expect(() => run(init, f)).toThrow(message));

test.each([
  ["ann,bob\nbob,cy\ncy,ann\n", 6],
  ["ann,bob\nbob,ann\n", 2],
  ["ann,room1\nbob,room2\n", 4],
  ["x,y\ny,z\nz,x\n", 6],
  ["a,b\nc,d\n", 4],
  ["n1,n2\nn3,n4\n", 4],
  ["4 3\n1 2\n2 5\n3 1\n", 8],
  ["src,tgt\nann,bob\ncy,di\n", 4],
])("the first pair of %j is an edge", (f, edges) => expect(arcsOf(run(EDGES, f))).toHaveLength(edges));

test("with columns, a first row that may be a heading is an edge, and is warned of", () => {
  const notesOn = (f) => run('edges(V, E, "f", columns = "src, tgt, kind")', f).notes.join();
  expect(notesOn("boss,worker,tie\nboss,ann,work\n")).toContain('though no other edge has "worker"');
  expect(notesOn("cy,bob,1\ncy,ann,2\n")).not.toContain("taken as an edge");
});

test("a contact list goes the way that it says, unless the statement says otherwise", () => {
  const f = "t,source,target,Type\n0,b,a,Directed\n0,b,c,Undirected\n";
  expect(arcsOf(run(CONTACTS, f))).toEqual(["b>a", "b>c", "c>b"]);
  expect(arcsOf(run(CONTACTS.replace(")", ", directed = false)"), f))).toHaveLength(4);
});

test("a contact lasts until its stop", () => {
  expect([3, 4].map((time) => arcsOf(run(CONTACTS, "start,stop,i,j\n1,4,a,b\n", time)).length)).toEqual([2, 0]);
});

test.each([
  ["All,30", 2],
  ["Mean,15", 2],
  ["All,7", 3],
])("with a last row %s there are %i parts", (row, parts) => {
  expect(run(TABLE, `id,age\na,10\nb,20\n${row}\n`).objects[0]).toHaveLength(parts);
});

test("with no id in common, a network and a table are refused, and two tables are warned of", () => {
  const g = "id,age\nann,3\n";
  for (const init of [`${EDGES}  table(V, "g")`, `table(V, "g")  ${EDGES}`])
    expect(() => run(init, "1 2\n2 3\n", 0, { g })).toThrow("no id here is in g");
  const { notes } = run(`${TABLE}  table(V, "g")`, "id,age\nbob,30\n", 0, { g });
  expect(notes).toContainEqual(expect.stringContaining("no id here is in f"));
});

test("our own CSV gives back text that looks like a gap", () => {
  const ids = ["NA", "nan", "None", ".", "x"];
  const { objects, notes } = run(TABLE, `id,age\n${ids.map((id) => `${textCell(id)},1\n`).join("")}`);
  expect([objects[0].map(([id]) => id), notes]).toEqual([ids, []]);
});
