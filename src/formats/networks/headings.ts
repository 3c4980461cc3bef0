// Whether the first row of an edge list, which does not name the ends in the usual words, is a heading of two ends.
import { quoted, type Source } from "../data.ts";
import { type FileLayout, TITLE_MEND } from "../tables/layout.ts";
import { indexOfHeading, wordsOf } from "../tables/names.ts";
import { firstRows } from "../tables/rows.ts";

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
