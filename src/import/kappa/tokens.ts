// Kappa's text as a stream of tokens.
import moo from "moo";
import { quoted } from "../../formats/data.ts";
import { plainLines } from "../../frontend/language/lines.ts";
import type { Place } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Name } from "../../model/syntax.ts";
import { refuse } from "./syntax.ts";

export interface KappaToken extends Name {
  readonly type: string;
  readonly start: number;
  readonly end: number;
}

const ID = "(?:[A-Za-z][\\w~+-]*|[_~][\\w~+-]+)";

const lexer = moo.states({
  main: {
    space: { match: /\s+/, lineBreaks: true },
    remark: /\/\/[^\n]*/,
    open: { match: "/*", push: "comment" },
    number: /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/,
    id: { match: new RegExp(ID), type: moo.keywords({ keyword: ["do", "repeat", "alarm", "INF", "inf"] }) },
    label: /'[^'\n]+'/,
    string: /"[^"\n]*"/,
    directive: new RegExp(`%${ID}:`),
    effect: new RegExp(`\\$${ID}`),
    primitive: { match: new RegExp(`\\[[ \\t]*(?:[?:]|${ID})[ \\t]*\\]`), value: (text) => text.replace(/\s/g, "") },
    symbol: /<->|<-|->|<>|&&|\|\||#\[|[-+*/^<>=:;@,\\()[\]{}|._#]/,
    stray: /[\ud800-\udbff]?\S/,
  },
  // As in KaSim, comments nest, and within one a string or a `//` hides the marks.
  comment: {
    open: { match: "/*", push: "comment" },
    close: { match: "*/", pop: 1 },
    space: { match: /\/\/[^\n]*|"[^"\n]+"|[^*/"]+|[*/"]/, lineBreaks: true },
  },
});

export const KAPPA_3 = 'if this is Kappa 3, with "x~p!1" and "#" comments, rewrite it in Kappa 4: "x{p}[1]" and "//"';

export class KappaTokens {
  private readonly text: string;
  private readonly tokens: KappaToken[] = [];
  /** By line. */
  private readonly remarks = new Map<number, string>();
  private index = 0;

  constructor(written: string, file: string) {
    this.text = plainLines(written);
    const comments: Place[] = [];
    let place: Place = { file, line: 1, column: 1 };
    for (const { type = "stray", value, text, offset, line, col } of lexer.reset(this.text)) {
      if (type === "space") continue;
      place = { file, line, column: col };
      if (type === "open") comments.push(place);
      else if (type === "close") comments.pop();
      else if (type === "remark") this.remarks.set(line, text.replace(/^\/+/, "").trim());
      else this.tokens.push({ type, text: value, place, start: offset, end: offset + text.length });
      if (this.tokens.length > LIMITS.modelBytes) {
        refuse(place, `a Kappa file may have ${LIMITS.modelBytes.toLocaleString("en")} names, numbers and marks`);
      }
    }
    if (comments.length > 0)
      refuse(comments[0], "this comment is never closed", 'a "*/" does not count after "//" on its line');
    const last = this.tokens.at(-1);
    if (last) place = { ...last.place, column: last.place.column + last.end - last.start };
    this.tokens.push({ type: "end", text: "", place, start: this.text.length, end: this.text.length });
  }

  peek = (ahead = 0) => this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)];

  next(): KappaToken {
    const token = this.peek();
    if (token.type !== "end") this.index++;
    return token;
  }

  at = (...texts: readonly string[]) => texts.includes(this.peek().text);

  /** The next token, if it is one of these. */
  take = (...texts: readonly string[]) => (this.at(...texts) ? this.next() : undefined);

  expect = (text: string) => this.take(text) ?? this.fail(`"${text}"`);

  /** The next token, which must have one of these types. A label loses its quotes. */
  name(what: string, ...types: readonly string[]): Name {
    const { type, text, place } = types.includes(this.peek().type) ? this.next() : this.fail(what);
    return { text: type === "label" || type === "string" ? text.slice(1, -1) : text, place };
  }

  fail(expected: string): never {
    const { type, text, place } = this.peek();
    const old = ["!", "#", "?"].includes(text) || text.includes("~");
    refuse(
      place,
      `expected ${expected}, but found ${type === "end" ? "the end of the file" : quoted(text)}`,
      old ? KAPPA_3 : undefined,
    );
  }

  /** The text from `first` to the last token taken. */
  since = (first: KappaToken) => this.text.slice(first.start, this.peek(-1).end);

  /** The comment after the last token taken, if that ends its line. */
  remark(): string | undefined {
    const { line } = this.peek(-1).place;
    return this.peek().type === "end" || this.peek().place.line > line ? this.remarks.get(line) : undefined;
  }
}
