// Reads a square matrix, such as one of contacts between age bands, with or without labels along its sides.
import type { Graph } from "../../model/model.ts";
import { quoted, type Source } from "../data.ts";
import { CellReader, type CellTypes } from "../tables/cells.ts";
import { type DataTable, TextIndex } from "../tables/columns.ts";
import { commonDelimiter, samplesOf } from "../tables/layout.ts";
import { isNumber } from "../tables/numbers.ts";
import { extent, firstRows, type TextRow } from "../tables/rows.ts";
import { FOOTNOTE, TOTAL } from "../tables/totals.ts";
import { idColumn } from "./edge-list.ts";

export interface SquareMatrix {
  /** One row for each row of the matrix. */
  readonly nodes: DataTable;
  /** The entries, row by row. */
  readonly entries: DataTable;
  /** Whether the labels only count the rows, as 1, 2, 3 do, or the file has none. */
  readonly numbered: boolean;
}

interface Label {
  readonly text: string;
  readonly offset: number;
}

/** Each row of the matrix becomes as many parts. */
const MOST_ROWS = 2000;
const MISSING = /^(|NA|NaN|nan)$/;
/** What a spreadsheet makes of `5-9`. */
const DAY_AND_MONTH = /^\d\d?[-.] ?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$/i;

const isEntry = (cell: string) => isNumber(cell) || MISSING.test(cell);
const labelAt = ({ cells, offsets, end }: TextRow, index: number): Label => ({
  text: (cells[index] ?? "").normalize(),
  offset: offsets[index] ?? end,
});

/** Numbers can be told from entries only by the file's shape, so they must at least be rising integers. */
function areLabels(labels: readonly Label[]): boolean {
  if (labels.every(({ text }) => /^\d+$/.test(text)))
    return labels.every(({ text }, i) => i === 0 || +text > +labels[i - 1].text);
  return labels.every(({ text }) => text !== "") && labels.some(({ text }) => !isEntry(text));
}

/** As pandas and R make them up: 0, 1, 2 or V1, V2, V3. */
const areNumbered = (labels: readonly Label[]) =>
  [0, 1].some((first) =>
    labels.every(({ text }, i) => text.replace(/^[VX]\.?|^\[,?|,?\]$/g, "") === String(first + i)),
  );

/** The rows of the matrix with its header, without titles and footnotes, and how many cells the widest has. */
function matrixRows(source: Source): { rows: TextRow[]; width: number } {
  const all = firstRows(source, commonDelimiter(samplesOf(source)), MOST_ROWS + 100);
  const last = all.findLastIndex(({ cells }) => !FOOTNOTE.test(cells[0]));
  if (last > MOST_ROWS) throw source.fault(all[last].start, `a matrix may have at most ${MOST_ROWS} rows`);
  const bottom = all[Math.max(0, last)];
  const width = Math.max(
    ...all
      .slice(Math.max(0, last - 1), last + 1)
      .filter(({ cells }) => isEntry(cells[1] ?? ""))
      .map(extent),
    extent(bottom),
  );
  const isTitle = (row: TextRow) =>
    !row.cells.slice(1).every(isEntry) || !isNumber(row.cells[0])
      ? row.delimiter !== bottom.delimiter || extent(row) === 1 || extent(row) < width - 1 || extent(row) > width
      : false;
  const top = all.findIndex((row) => row === bottom || !isTitle(row));
  return { rows: all.slice(top, last + 1), width };
}

/** The labels that name the rows, and for each of them the place of its column. */
function matchLabels(source: Source, side: Label[] | undefined, top: Label[] | undefined, size: number) {
  const inOrder = Array.from({ length: size }, (_, i) => i);
  const [named, other] = [side, top].filter((labels) => labels && !areNumbered(labels));
  if (!named) {
    const counted = [side, top].find((labels) => labels && isNumber(labels[0].text));
    return {
      labels: counted ?? inOrder.map((i) => ({ text: String(i + 1), offset: 0 })),
      columns: inOrder,
      numbered: true,
    };
  }
  // R's read.csv turns the heading `[0,5)` into `X.0.5.`.
  const key = ({ text }: Label) =>
    text
      .toLowerCase()
      .replace(/^x(?![a-z])/, "")
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim();
  const find = (label: Label, among: readonly Label[]) => {
    const exact = among.findIndex(({ text }) => text === label.text);
    return exact >= 0 ? exact : among.findIndex((each) => key(each) === key(label));
  };
  const columns = other ? named.map((label) => find(label, other)) : inOrder;
  const lost = named.find((_, row) => columns[row] < 0 || columns.indexOf(columns[row]) < row);
  if (lost && named.filter(({ text }) => text === lost.text).length === 1) {
    throw source.fault(
      lost.offset,
      `no column has the label of the row ${quoted(lost.text)}`,
      "give the rows and the columns the same labels",
    );
  }
  return { labels: named, columns, numbered: false };
}

function idsOf(source: Source, labels: readonly Label[]): TextIndex {
  const ids = new TextIndex(source);
  for (const [row, { text, offset }] of labels.entries()) {
    if (ids.indexOf(text, offset) < row) throw source.fault(offset, `the label ${quoted(text)} is there twice`);
    if (TOTAL.test(text))
      throw source.fault(
        offset,
        `${quoted(text)} could be the totals of the others`,
        "remove its row and column, or rename it",
      );
    if (DAY_AND_MONTH.test(text))
      source.note(offset, `the label ${quoted(text)} looks like a range that a spreadsheet took for a date`);
  }
  return ids;
}

export function readMatrix(source: Source, types: CellTypes, graph: Graph, field: number): SquareMatrix {
  const { rows, width } = matrixRows(source);
  const broken = rows.find(({ unclosed }) => unclosed !== undefined)?.unclosed;
  if (broken !== undefined) throw source.fault(broken, "this quote is never closed, or not at the end of its cell");
  const [first] = rows;
  const hasCorner = rows.length === width && (extent(first) < width || !isNumber(first.cells[0]));
  const headings = (count: number) =>
    Array.from({ length: count }, (_, i) => labelAt(first, Math.max(0, extent(first) - count) + i));
  const hasWords = !first.cells.slice(1, width).every(isEntry) || (hasCorner && areLabels(headings(width - 1)));
  const body = hasWords || rows.length === width + 1 ? rows.slice(1) : rows;
  const size = body.length;
  const skipped = width - size;
  const side = skipped === 1 ? body.map((row) => labelAt(row, 0)) : undefined;
  // R's write.table has no cell above the rows' labels.
  const top = body === rows ? undefined : headings(size);
  if (size === 0 || (skipped !== 0 && skipped !== 1) || ![side, top].every((labels) => !labels || areLabels(labels))) {
    const mend =
      'it may have labels above it and to its left; put "# " before any other line, and read a list of pairs with "edges"';
    throw source.fault(first.start, `${rows.length} rows of ${width} cells are not a square matrix of numbers`, mend);
  }
  const uneven = body.find((row) => extent(row) > width || row.cells.length < width);
  if (uneven) throw source.fault(uneven.start, `this row has ${extent(uneven)} cells, and others have ${width}`);

  const { labels, columns, numbered } = matchLabels(source, side, top, size);
  const reader = new CellReader(source, types);
  const values = reader.column(graph.edge, field, "amount");
  for (const { cells, offsets } of body)
    for (const column of columns) values.add(cells[skipped + column], offsets[skipped + column]);
  const offsetOf = (entry: number) => body[Math.floor(entry / size)].offsets[skipped + columns[entry % size]];
  const ids = idColumn(types.schema, graph, idsOf(source, labels));
  return {
    nodes: { source, object: graph.vertex, rows: size, columns: [ids], offsetOf: (row) => labels[row].offset },
    entries: {
      source,
      object: graph.edge,
      rows: size * size,
      columns: reader.finish(offsetOf, { cells: [], delimiter: first.delimiter }),
      offsetOf,
    },
    numbered,
  };
}
