// Tells comments from rows of data that start with `#` or `%`, such as hashtags and colours.
import { quoted, type Source } from "../data.ts";
import type { FileLayout } from "./layout.ts";
import { extent, isQuoted, nextRow, rowAt, type TextRow } from "./rows.ts";
import { FOOTNOTE, TOTAL } from "./totals.ts";

interface MarkedRows {
  first?: TextRow;
  count: number;
}

/** Decides on each marked line below the header, and then says what it did with those that look like rows. */
export class MarkedLines {
  private readonly source: Source;
  private readonly layout: FileLayout;
  private readonly kept: MarkedRows = { count: 0 };
  private readonly skipped: MarkedRows = { count: 0 };

  constructor(source: Source, layout: FileLayout) {
    this.source = source;
    this.layout = layout;
  }

  readonly isData = (start: number): boolean => {
    const { names, delimiter, header } = this.layout;
    const row = rowAt(this.source, start, delimiter);
    const delimited = row.delimiter === delimiter;
    const full = delimited && !row.unclosed && row.cells.length >= names.length && extent(row) <= names.length;
    const spaced = /^\s*[#%]+(\s|$)/.test(this.source.text.slice(start, row.end));
    const cells = row.cells.map((cell, index) => (index === 0 ? cell.replace(/^[#%]+/, "") : cell));
    const word = cells.find(Boolean) ?? "";
    const excused = TOTAL.test(word) || FOOTNOTE.test(word) || header?.cells.every((cell, k) => cell === cells[k]);
    const isData = header !== undefined && full && !spaced && !excused;
    const ragged = delimited && delimiter !== " " && row.cells.length > 1;
    if (header ? full || (ragged && !spaced) : full && !spaced) {
      const tally = isData ? this.kept : this.skipped;
      tally.first ??= row;
      tally.count++;
    }
    return isData;
  };

  report(): void {
    const { source, kept, skipped } = this;
    const which = ({ cells }: TextRow, count: number) =>
      `the row that starts with ${quoted(cells[0])}${count === 1 ? " is" : `, and ${count - 1} more like it, are`}`;
    if (kept.first) {
      const mend = `for a comment, put a space after the "${kept.first.cells[0][0]}"; for data, put the cell in quotes`;
      source.note(kept.first.offsets[0], `${which(kept.first, kept.count)} read as data`, mend);
    }
    if (!skipped.first) return;
    const { cells, offsets } = skipped.first;
    if (!this.layout.header && (cells.slice(1).some((cell) => cell[0] === cells[0][0]) || this.hasCellLike(cells[0]))) {
      const mend = "if it is data, put a header above the rows; if not, put a space after its first character";
      throw source.fault(offsets[0], `${quoted(cells[0])} could start a comment or a row of data`, mend);
    }
    const mend = "if it is data, give the row all its cells and put the first in quotes";
    source.note(offsets[0], `${which(skipped.first, skipped.count)} skipped as a comment`, mend);
  }

  /** Whether some cell of the data starts with the same mark. */
  private hasCellLike([mark]: string): boolean {
    const { source } = this;
    const { start, delimiter } = this.layout;
    for (let row = nextRow(source, start, delimiter); row; row = nextRow(source, row.end, delimiter)) {
      const { cells, offsets } = row;
      if (cells.some((cell, k) => cell[0] === mark && !isQuoted(source, offsets[k]))) return true;
    }
    return false;
  }
}
