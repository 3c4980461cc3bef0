// Whether the first row of an edge list, which does not name the ends in the usual words, is a heading, and no edge.
import { quoted, type Source } from "../data.ts";
import { type FileLayout, TITLE_MEND } from "../tables/layout.ts";
import { indexOfHeading, wordsOf } from "../tables/names.ts";
import { isNumber } from "../tables/numbers.ts";
import { firstRows, type TextRow } from "../tables/rows.ts";

const END_WORD =
  /^(from|to|source|target|src|tgt|dst|dest|origin|destination|ego|alter|sender|receiver|recipient|parent|child|infect(or|ee|ed)|calle[re]|followe[red]|[ijuv])(node|vertex)?(id|name)?$/;
const NUMBERED = /^(\p{L}+?)_?[12]$|^(\p{L}{2,})_[abij]$/u;
const ID = /(^|_)(id|name)$/;
/** What a table of nodes or a series has in a column, and an edge has not at an end. */
const NO_END =
  /^(id|name|label|age|sex|gender|group|class|type|state|status|weight|value|count|degree|score|time|date|day|year)$/;

const joined = (cell: string) => wordsOf(cell).join("_");

/** The words that two headings such as `gene1, gene2` share. */
function sharedStem(ends: readonly string[]): string | undefined {
  const [a, b] = ends.map((end) => NUMBERED.exec(joined(end))?.slice(1).join(""));
  return a === b ? a : undefined;
}

const isEndWord = (cell: string) => END_WORD.test(wordsOf(cell).join(""));
const areEnds = (ends: readonly string[]) => ends.every(isEndWord) || ends.every((end) => ID.test(joined(end)));

/** Whether two ends read as column names, and like nothing below them. */
function readAsHeadings(ends: readonly string[], below: readonly string[]): boolean {
  if (below.length === 0 || below.some((cell) => ends.includes(cell))) return false;
  if (areEnds(ends)) return !below.some((cell) => cell.length < 2 || isEndWord(cell) || ID.test(joined(cell)));
  const stem = sharedStem(ends);
  if (stem !== undefined) return stem.length > 1 && !below.some((cell) => joined(cell).startsWith(stem));
  if (ends.some((end) => ID.test(joined(end)))) return true;
  const hasDigit = (cell: string) => /\d/.test(cell);
  return !ends.some(hasDigit) && below.length > 4 && below.every(hasDigit);
}

/** `ends` are the places of the two ends, and `fields` those of the nodes. `given` says if the model names the columns. */
export function checkHeading(
  source: Source,
  { header, delimiter, start }: FileLayout,
  ends: readonly number[],
  { fields, given }: { fields: readonly string[]; given: boolean },
): void {
  const [top, ...below] = [...(header ? [header] : []), ...firstRows(source, delimiter, 100, start)];
  if (!top) return;
  const endsOf = ({ cells }: typeof top) => ends.map((end) => cells[end] ?? "");
  const [cells, others] = [endsOf(top), below.flatMap(endsOf)];
  const line = quoted(source.text.slice(top.offsets[0], top.end));
  const paired = areEnds(cells) || sharedStem(cells) !== undefined;
  const mend = 'if its columns are the two ends, add columns = "src, tgt"';
  const isAttribute = (cell: string) => indexOfHeading(fields, cell) >= 0 || NO_END.test(wordsOf(cell)[0] ?? "");
  // Among words, one such as "state" may be a node. Two are a heading.
  const listsNodes = header
    ? cells.some(isAttribute)
    : cells.every((cell) => isAttribute(cell) && !others.includes(cell));
  if (!given && !paired && listsNodes) {
    throw source.fault(top.offsets[0], `a table headed ${line} is no edge list`, `read it with "table"; ${mend}`);
  }
  if (!header && readAsHeadings(cells, others)) {
    throw source.fault(top.offsets[0], `${line} could be a heading or a row of data`, TITLE_MEND);
  }
  if (header && !given && !paired) source.note(top.offsets[0], `${line} is taken to head an edge's two ends`, mend);
}

/** What ids of one scheme share: `n12` and `n7` are alike, and so are `a` and `b`. A word is like no other. */
const patternOf = (id: string) => (/^\p{L}$/u.test(id) ? "a" : id.replace(/\d+/g, "0"));

interface Edges {
  /** In order of first sight. */
  readonly ids: readonly string[];
  /** Indices into `ids`, two for each edge. */
  readonly ends: Float64Array;
}

/** Whether the first row is `n m`: at least as many nodes as the others have, and as many edges, perhaps listed both ways. */
function countsTheRest([nodes, edges]: readonly string[], { ids, ends }: Edges): boolean {
  const [n, m, rest] = [Number(nodes), Number(edges), ends.length / 2 - 1];
  if (!/^\d+ \d+$/.test(`${nodes} ${edges}`) || (m !== rest && 2 * m !== rest)) return false;
  const used = new Set(ends.subarray(2));
  return used.size <= n && ![...used].some((node) => Number(ids[node]) > n);
}

/** Whether the first row's two ends are in no other edge, and look like no other node. */
function standsApart({ ids, ends }: Edges): boolean {
  if (ends[1] !== 1 || ends.includes(0, 2) || ends.includes(1, 2)) return false;
  const patterns = ids.slice(0, 2).map(patternOf);
  return !ids.some((id, node) => node > 1 && patterns.includes(patternOf(id)));
}

/** For a list of two columns in which no header was found. `given` says if the model names the columns. */
export function checkFirstEdge(source: Source, first: TextRow, edges: Edges, given: boolean): void {
  const [offset] = first.offsets;
  const line = quoted(source.text.slice(offset, first.end));
  const mend =
    'if it is no edge, put "# " before it; if it is one, put the header "src,tgt" above it, with the file\'s own delimiter';
  if (countsTheRest(first.cells, edges))
    throw source.fault(offset, `${line} could be an edge, or the numbers of nodes and edges`, mend);
  if (!standsApart(edges)) return;
  if (!given)
    throw source.fault(offset, `${line} could be a heading or an edge, since no other edge has either end`, mend);
  source.note(offset, `${line} is taken as an edge, though no other edge has either end`, mend);
}

/** A second row of headings, such as units, shows as the only words among ends that are numbers. */
export function checkSubheading(source: Source, first: TextRow, { ids, ends }: Edges): void {
  const own = ends[1] + 1;
  if (ids.length === own || ends.includes(0, 2) || ends.includes(ends[1], 2)) return;
  if (!ids.every((id, node) => isNumber(id) === node >= own)) return;
  const line = quoted(source.text.slice(first.offsets[0], first.end));
  throw source.fault(
    first.offsets[0],
    `${line} could be a second heading or an edge`,
    'if it is no edge, put "# " before it; if it is one, move it down',
  );
}
