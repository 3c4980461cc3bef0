// Ids are text, so what a program does to a column of numbers can split one part in two, or merge two.
import { quoted, type Source } from "../data.ts";
import { isQuoted, SPREADSHEET_ERROR } from "./rows.ts";

/** In these letter cases only, since `Na` and `Nan` are names. */
const MISSING = /^(NA|N\/A|n\/a|<NA>|NaN|nan|NULL|null|None|\\N)$/;

/** As Stata, SAS and people write a gap. In other text they may be meant. */
const PLACEHOLDER = /^[.?\u2013-]$/;

export const isMissingWord = (cell: string): boolean =>
  !(cell[0] >= "0" && cell[0] <= "9") && (MISSING.test(cell) || PLACEHOLDER.test(cell) || SPREADSHEET_ERROR.test(cell));

export const looksMissing = (source: Source, cell: string, offset: number): boolean =>
  isMissingWord(cell) && !PLACEHOLDER.test(cell) && !isQuoted(source, offset);

export function refuseMissingId(source: Source, cell: string, offset: number): void {
  if (!isMissingWord(cell) || isQuoted(source, offset)) return;
  const mend = `remove the row or fill it in; if it is an id, write it in quotes, as "${cell}"`;
  throw source.fault(offset, `${cell} stands for a missing value, and is no id`, mend);
}

/** The different ids that one file gives to the parts of an object. */
export interface IdList {
  readonly source: Source;
  readonly texts: readonly string[];
  offsetOf(index: number): number;
}

const WHOLE = /^(0|[1-9]\d*)$/;
const NUMERAL = /^(?=.*\d)([+-]?)(\d*)(?:[.,](\d*))?(?:e([+-]?\d\d?))?$/i;
const THOUSANDS = /^[1-9]\d{0,2}([, ]\d{3})+$/;
const HEXADECIMAL = /^(?=.*\d)(?=.*[a-df])[\da-f]+$/i;
/** How a spreadsheet or pandas shows a number that is too long for it. */
const ROUNDED = /^[1-9][.,]\d{2,}e\+(1[1-9]|[2-9]\d)$/i;

/** The plainest spelling of a number, worked out on its digits so that long ids stay apart. */
function plainNumber(text: string, hexadecimal: boolean): string | undefined {
  if (WHOLE.test(text)) return text;
  if (THOUSANDS.test(text)) return text.replace(/\D/g, "");
  const found = NUMERAL.exec(text);
  if (!found || /^e/i.test(text) || (hexadecimal && /^\d+e\d+$/i.test(text))) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = found;
  const point = whole.length + Number(exponent);
  const digits = "0".repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, "0");
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, "") || "0";
  const after = digits.slice(Math.max(0, point)).replace(/0+$/, "");
  return `${sign === "-" ? sign : ""}${before}${after && `.${after}`}`;
}

/** What is left of an id without what is easily lost or changed: leading zeros, letter case, blanks and a last point. */
const loose = (text: string) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^\s*(0+(?=\d+$))?|\.$/g, "")
    .trim();

/** Refuses ids that a program has rounded, and two spellings of one id, within a list or across lists. */
export function checkSpellings(lists: readonly IdList[]): void {
  const hexadecimal = lists.some(({ texts }) => texts.some((text) => HEXADECIMAL.test(text)));
  const plainOf = (text: string) => plainNumber(text, hexadecimal) ?? loose(text);
  const odd = new Map<string, { list: IdList; index: number } | undefined>();
  for (const { source, texts, offsetOf } of lists) {
    for (const [index, text] of texts.entries()) {
      const plain = plainOf(text);
      if (plain === text) continue;
      odd.set(plain, undefined);
      if (!ROUNDED.test(text)) continue;
      const message = `the id ${quoted(text)} has been rounded, so it may stand for several`;
      throw source.fault(offsetOf(index), message, "save the ids again as text, with all their digits");
    }
  }
  if (odd.size === 0) return;

  let sets: Set<string>[] | undefined;
  let noted = false;
  for (const list of lists) {
    for (const [index, text] of list.texts.entries()) {
      const plain = plainOf(text);
      if (!odd.has(plain)) continue;
      const first = odd.get(plain) ?? { list, index };
      odd.set(plain, first);
      const other = first.list.texts[first.index];
      if (other === text) continue;
      // A file that has both 007 and 7, or A and a, may mean the difference.
      sets ??= lists.map(({ texts }) => new Set(texts));
      const apart = loose(text) === loose(other) && sets.some((set) => set.has(text) && set.has(other));
      if (apart && noted) continue;
      const { path } = first.list.source;
      const line = first.list.source.lineAt(first.list.offsetOf(first.index));
      const both = `${quoted(text)} here and ${quoted(other)} on line ${line}${path === list.source.path ? "" : ` of ${path}`}`;
      if (!apart) {
        const mend = "write each id in one way; if they are two, give one another id";
        throw list.source.fault(list.offsetOf(index), `${both} could be one id or two`, mend);
      }
      list.source.note(list.offsetOf(index), `${both} are taken as two ids`, "if they are one, write it in one way");
      noted = true;
    }
  }
}
