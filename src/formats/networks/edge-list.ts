// Reads delimited text as a network.
import type { Schema } from "../../algebra/csets/schema.ts";
import type { Graph } from "../../model/model.ts";
import { quoted, type Source } from "../data.ts";
import { type DataTable, folded, idField, matchFields, NumberList, TextIndex } from "../tables/columns.ts";
import { type Expectation, type FileLayout, findLayout } from "../tables/layout.ts";
import { readRows } from "../tables/table.ts";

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

/** Ids are text, so a column that was saved as reals would make a second node of each. */
function refuseTwins(source: Source, ids: TextIndex, offsets: Float64Array): void {
  for (const [node, offset] of offsets.entries()) {
    const whole = /^(\d+)\.0+$/.exec(ids.texts[node])?.[1];
    if (whole === undefined || !ids.has(whole)) continue;
    const message = `"${ids.texts[node]}" and "${whole}" could be one node or two`;
    throw source.fault(offset, message, "write each id in one way");
  }
}

/** How a kind of edge list names its columns. */
interface Dialect extends Pick<Expectation, "unnamed"> {
  readonly ends: typeof END_NAMES;
  /** Other names that show a row to be the header. */
  readonly headings: readonly string[];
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

export function readEdgeList(
  source: Source,
  schema: Schema,
  graph: Graph,
  columns?: readonly string[],
  dialect = plain(source),
): ListedNetwork & Pick<FileLayout, "names"> {
  const { fields } = schema.objects[graph.edge];
  const others = fields
    .filter((_, field) => field !== graph.src && field !== graph.tgt)
    .map(({ name }) => folded(name));
  // A column that fills another field, such as a time `from`, is an end only if nothing else is.
  const candidates = (names: readonly string[]) =>
    dialect.ends.map((words) => {
      const found = names.flatMap((name, index) => (words.includes(folded(name)) ? index : []));
      const free = found.filter((index) => !others.includes(folded(names[index])));
      return free.length > 0 ? free : found;
    });
  const layout = findLayout(source, {
    columns,
    score: (cells) =>
      (candidates(cells).every((found) => found.length > 0) ? 2 : 0) +
      cells.filter((cell) => dialect.headings.includes(folded(cell))).length,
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
  const fills = matchFields(source, fields, layout.names).filter(
    ({ index, field }) => !endColumns.includes(index) && field !== graph.src && field !== graph.tgt,
  );

  const ids = new TextIndex(source);
  const firstSeen = new NumberList();
  const ends = new NumberList();
  const edges = readRows(source, layout, { schema, object: graph.edge, fills }, ({ cells, offsets, end }) => {
    for (const column of endColumns) {
      if (!cells[column]) throw source.fault(offsets[column] ?? end, `this edge has no "${names[column]}"`);
      const node = ids.indexOf(cells[column], offsets[column]);
      if (node === firstSeen.length) firstSeen.push(offsets[column]);
      ends.push(node);
    }
  });
  const offsets = firstSeen.view();
  refuseTwins(source, ids, offsets);
  const nodes: DataTable = {
    source,
    object: graph.vertex,
    rows: offsets.length,
    columns: [idColumn(schema, graph, ids)],
    offsetOf: (row) => offsets[row],
  };
  return { nodes, edges, ends: ends.view(), directed: () => false, names: layout.names };
}

/** The `id` column of a table with one row for each of these ids. */
export function idColumn(schema: Schema, { vertex }: Graph, { texts }: TextIndex): DataTable["columns"][number] {
  const values = new Float64Array(texts.length).map((_, row) => row);
  return { field: idField(schema, vertex), type: { kind: "string" }, values, labels: texts };
}
