// Reads delimited text as a network.
import type { Schema } from "../../algebra/csets/schema.ts";
import type { Graph } from "../../model/model.ts";
import { quoted, type Source } from "../data.ts";
import type { CellTypes, NumberRole } from "../tables/cells.ts";
import { type DataTable, gapsOf, idField, NumberList, TextIndex } from "../tables/columns.ts";
import { refuseMissingId } from "../tables/ids.ts";
import { type Expectation, type FileLayout, findLayout } from "../tables/layout.ts";
import { folded, matchFields, stem } from "../tables/names.ts";
import { nextRow } from "../tables/rows.ts";
import { readRows } from "../tables/table.ts";
import { type Banner, readBanner } from "./banners.ts";
import { checkFirstEdge, checkHeading, checkSubheading } from "./headings.ts";

/** A network as its file lists it, repeats included. */
export interface ListedNetwork {
  /** One row for each node. */
  readonly nodes: DataTable;
  /** The edges' other fields. */
  readonly edges: DataTable;
  /** For each edge, the rows of its two ends in `nodes`, one after the other. */
  readonly ends: Float64Array;
  directed(edge: number): boolean;
}

export const END_NAMES = [
  ["src", "source", "from"],
  ["tgt", "target", "to"],
];

/** Before the ids of the second set of nodes in a two-mode file. */
const SECOND_MODE = "right:";
/** Gephi's column `Type`, or a column `directed`. */
const DIRECTED = { type: /^directed$/i, directed: /^(directed|true|t|yes|1)$/i };

/** How a kind of edge list names its columns. */
interface Dialect extends Pick<Expectation, "unnamed"> {
  readonly ends: typeof END_NAMES;
  /** Other names that show a row to be the header. */
  readonly headings: readonly string[];
  role?(field: string): NumberRole;
  /** The fields that a file with these columns does not fill. */
  passedOver?(names: readonly string[]): readonly string[];
}

function plain(source: Source): Dialect {
  return {
    ends: END_NAMES,
    headings: [],
    unnamed(first, width) {
      if (width === 2) return ["src", "tgt"];
      throw source.fault(
        first.offsets[0],
        width < 2 ? "an edge needs two cells" : `no header says which of the ${width} columns are an edge's two ends`,
        'name the columns in order, as in columns = "t, src, tgt" or columns = "src, tgt, weight"',
      );
    },
  };
}

/** A matrix's entries follow its size line. Other files are looked at for a header. */
function layoutOf(source: Source, { size, columns: usual }: Banner, expectation: Expectation): FileLayout {
  if (!usual) return findLayout(source, expectation);
  const unnamed = (width: number) => usual.slice(0, Math.max(2, width));
  if (!size) return findLayout(source, { ...expectation, unnamed: (_, width) => unnamed(width) });
  const names = expectation.columns ?? unnamed(nextRow(source, size.end, " ")?.cells.length ?? 2);
  return { delimiter: " ", names: names.map((name) => ({ name, offset: size.start })), start: size.end };
}

/** Numbers the nodes in order of first sight, or as a matrix's size line has them. */
function nodeIndex(source: Source, { size, twoMode }: Banner) {
  const ids = new TextIndex(source);
  const firstSeen = new NumberList();
  const nodeOf = (cell: string, end: number, offset: number): number => {
    const id = cell.normalize();
    const node = ids.indexOf(twoMode && end === 1 ? SECOND_MODE + id : id, offset);
    if (node === firstSeen.length) firstSeen.push(offset);
    return node;
  };
  if (size) {
    for (const end of twoMode ? [0, 1] : [0])
      for (let k = 1; k <= size.nodes[end]; k++) nodeOf(String(k), end, size.start);
  }
  if (twoMode)
    source.note(
      0,
      `this network has two sets of nodes, and those of the second column get ids such as "${SECOND_MODE}1"`,
    );
  return { ids, firstSeen, nodeOf };
}

/** A matrix whose entries do not fit its size line has been cut short or edited. */
function checkSize(
  source: Source,
  { size, twoMode, leastRows = 0 }: Banner,
  entries: number,
  firstSeen: Float64Array,
): void {
  if (entries < leastRows) {
    throw source.fault(
      0,
      `the second line counts ${leastRows} edges, but the file has ${entries}`,
      "if it has not been cut short, remove that line",
    );
  }
  if (!size) return;
  const [rows, columns] = size.nodes;
  const outside = firstSeen.at(twoMode ? rows + columns : rows);
  if (outside !== undefined)
    throw source.fault(outside, `this entry is outside the matrix, which is ${rows} by ${columns}`);
  if (entries === size.entries) return;
  throw source.fault(size.start, `the size line counts ${size.entries} entries, but the file has ${entries}`);
}

export function readEdgeList(
  source: Source,
  types: CellTypes,
  graph: Graph,
  columns?: readonly string[],
  dialect = plain(source),
): ListedNetwork & Pick<FileLayout, "names"> {
  const { schema } = types;
  const { fields } = schema.objects[graph.edge];
  const banner = readBanner(source);
  const others = fields
    .filter((_, field) => field !== graph.src && field !== graph.tgt)
    .map(({ name }) => folded(name));
  // A column that fills another field, such as a time `from`, is an end only if nothing else is.
  const candidates = (names: readonly string[]) =>
    dialect.ends.map((words) => {
      const found = names.flatMap((name, index) => (words.includes(stem(name)) ? index : []));
      const free = found.filter((index) => !others.includes(stem(names[index])));
      return free.length > 0 ? free : found;
    });
  const layout = layoutOf(source, banner, {
    columns,
    score: (cells) =>
      (candidates(cells).every((found) => found.length > 0) ? 2 : 0) +
      cells.filter((cell) => dialect.headings.includes(stem(cell))).length,
    ends: (names) => candidates(names).flat(),
    unnamed: dialect.unnamed,
  });

  const names = layout.names.map(({ name }) => name);
  const endColumns = candidates(names).map((found, end) => {
    if (found.length === 1) return found[0];
    const which = found.map((index) => quoted(names[index])).join(" and ");
    throw source.fault(
      layout.names[found[1] ?? 0].offset,
      `${found.length === 0 ? "none of the columns is" : `${which} could each be`} an edge's ${END_NAMES[end][0]}`,
      `name just one of them ${END_NAMES[end].join(" or ")}, in the header or in "columns"`,
    );
  });
  if (!layout.recognised && !banner.columns) {
    const nodeFields = schema.objects[graph.vertex].fields.map(({ name }) => name);
    checkHeading(source, layout, endColumns, { fields: nodeFields, given: columns !== undefined });
  }
  const fills = matchFields(source, fields, layout.names)
    .filter(({ index, field }) => !endColumns.includes(index) && field !== graph.src && field !== graph.tgt)
    .filter(({ field }) => !dialect.passedOver?.(names.map(stem)).includes(fields[field].name))
    .map((fill) => ({ ...fill, role: dialect.role?.(fields[fill.field].name) }));
  const directions = Object.entries(DIRECTED)
    .map(([name, words]) => ({ index: names.map(folded).indexOf(name), words }))
    .filter(({ index }) => index >= 0);

  const { ids, firstSeen, nodeOf } = nodeIndex(source, banner);
  const ends = new NumberList();
  const oneWay = new NumberList();
  const table = readRows(source, layout, { types, object: graph.edge, fills }, ({ cells, offsets, end: rowEnd }) => {
    for (let end = 0; end < 2; end++) {
      const column = endColumns[end];
      if (!cells[column]) throw source.fault(offsets[column] ?? rowEnd, `this edge has no "${names[column]}"`);
      refuseMissingId(source, cells[column], offsets[column]);
      ends.push(nodeOf(cells[column], end, offsets[column]));
    }
    if (directions.length > 0)
      oneWay.push(Number(directions.some(({ index, words }) => words.test(cells[index] ?? ""))));
  });
  const offsets = firstSeen.view();
  checkSize(source, banner, table.rows, offsets);
  if (!layout.header && !layout.recognised && !banner.columns && table.rows > 1) {
    checkFirstEdge(source, table.rowOf(0), { ids: ids.texts, ends: ends.view() }, columns !== undefined);
  }
  if (layout.header && table.rows > 1) checkSubheading(source, table.rowOf(0), { ids: ids.texts, ends: ends.view() });
  const links = [graph.src, graph.tgt].map((field, end) => ({ field, index: endColumns[end] }));
  const edges = { ...table, gaps: gapsOf(fields, layout.names, [...fills, ...links]) };
  const flags = oneWay.view();
  const directed = flags.length > 0 ? (edge: number) => flags[edge] === 1 : () => banner.directed === true;
  const nodes: DataTable = {
    source,
    object: graph.vertex,
    rows: offsets.length,
    columns: [idColumn(schema, graph, ids)],
    offsetOf: (row) => offsets[row],
  };
  return { nodes, edges, ends: ends.view(), directed, names: layout.names };
}

/** The `id` column of a table with one row for each of these ids. */
export function idColumn(schema: Schema, { vertex }: Graph, { texts }: TextIndex): DataTable["columns"][number] {
  const values = new Float64Array(texts.length).map((_, row) => row);
  return { field: idField(schema, vertex), type: { kind: "string" }, values, labels: texts };
}
