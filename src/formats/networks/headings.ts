// Whether the first row of an edge list, which does not name the ends in the usual words, is a heading, and no edge.
import { quoted, type Source } from "../data.ts";
import { type FileLayout, isValue, TITLE_MEND } from "../tables/layout.ts";
import { indexOfHeading, wordsOf } from "../tables/names.ts";
import { isNumber } from "../tables/numbers.ts";
import { firstRows, type TextRow } from "../tables/rows.ts";

const END_WORD =
  /^(from|to|source|target|src|tgt|dst|dest|origin|destination|ego|alter|sender|receiver|recipient|parent|child|infect(or|ee|ed)|calle[re]|followe[red]|[ijuv])(node|vertex)?(id|name)?$/;
const LETTER_HEADINGS = /^(i,j|s,t|u,v|x,y)$/i;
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
const patternOf = (id: string) => (/^\p{L}$/u.test(id) ? "a" : isNumber(id) ? "0" : id.replace(/\d+/g, "0"));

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

/** The ends of the first row that no other edge has. A repeat of that row shows nothing: joined files repeat a heading. */
function loneEnds({ ends }: Edges): number[] {
  const lone = new Set(ends.subarray(0, 2));
  for (let k = 2; k < ends.length && lone.size > 0; k += 2) {
    if (ends[k] === ends[0] && ends[k + 1] === ends[1]) continue;
    lone.delete(ends[k]);
    lone.delete(ends[k + 1]);
  }
  return [...lone];
}

/** Why the first row may be a heading. It is an edge only if the other rows show both of its ends to be nodes. */
function doubtOf(edges: Edges): string | undefined {
  const { ids, ends } = edges;
  const first = [ids[ends[0]], ids[ends[1]]];
  const hasKin = (id: string) => ids.some((other, node) => node > ends[1] && patternOf(other) === patternOf(id));
  if (first.some((id) => /\d/.test(id) && hasKin(id))) return undefined;
  const lone = loneEnds(edges).map((node) => ids[node]);
  if (first.some((id) => isNumber(id) && !lone.includes(id))) return undefined;
  const unknown = LETTER_HEADINGS.test(first.join()) ? lone : lone.filter((id) => !hasKin(id));
  if (unknown.length > 0) return `no other edge has ${unknown.map((id) => quoted(id)).join(" or ")}`;
  return first.every((id) => id.length > 1) && areEnds(first) ? "such words often head columns" : undefined;
}

/** For a list in which no header was found. `given` says if the model names the columns. */
export function checkFirstEdge(source: Source, first: TextRow, edges: Edges, given: boolean): void {
  const { cells, offsets } = first;
  const line = quoted(source.text.slice(offsets[0], first.end));
  const header = cells.length > 2 ? "a header" : 'the header "src,tgt"';
  const mend = `if it is no edge, put "# " before it; if it is one, put ${header} above it, with the file's own delimiter`;
  if (cells.length === 2 && countsTheRest(cells, edges))
    throw source.fault(offsets[0], `${line} could be an edge, or the numbers of nodes and edges`, mend);
  // A time or a weight shows the row to be data.
  const doubt = cells.length > 2 && cells.some(isValue) ? undefined : doubtOf(edges);
  if (doubt === undefined) return;
  if (!given) throw source.fault(offsets[0], `${line} could be a heading or an edge, since ${doubt}`, mend);
  source.note(offsets[0], `${line} is taken as an edge, though ${doubt}`, mend);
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
