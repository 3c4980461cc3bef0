// Text to tokens.
import moo from "moo";
import type { Place } from "../../model/errors.ts";
import { plainLines } from "./lines.ts";

export interface Token {
  readonly type: string;
  readonly text: string;
  readonly place: Place;
}

export const RESERVED = "and or not if then else for of where by true false time elapsed".split(" ");
export const COUNTERS = ["count", "exists", "pick"];

const LETTER = "\\p{L}\\p{M}_";
const WORD = `[${LETTER}][${LETTER}\\p{Nd}]*`;
const WHOLE_WORD = new RegExp(`^${WORD}$`, "u");

export const isWord = (text: string): boolean => WHOLE_WORD.test(text);

/** The grammar has no use for `foreignDate`, `malformed`, `foreign` and `stray`; they are tokens so that errors can name them. */
export const lexer = moo.compile({
  space: { match: /\s+/u, lineBreaks: true },
  comment: /#[^\n]*/u,
  name: {
    match: new RegExp(WORD, "u"),
    type: moo.keywords({ reserved: RESERVED, keyword: [...COUNTERS, "delete"] }),
  },
  date: /\d{4}-\d\d?-\d\d?(?![\w.])/u,
  // Read as arithmetic, `2020/03/23` or `23-03-2020` would be a wrong time that nobody sees.
  foreignDate: [
    /(?:19|20)\d\d\/[01]?\d\/[0-3]?\d(?![\w.])/u,
    /[0-3]?\d(?:\/[0-3]?\d\/|-[0-3]?\d-|\.[0-3]?\d\.)(?:19|20)\d\d(?![\w.])/u,
    /(?:19|20)\d\d-\d\d-\d\d[\w.][\w.:]*/u,
  ],
  // The number must end here: neither `2x` nor `1.2.3` is two tokens.
  number: /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?![\w.])/u,
  malformed: /\.?\d[\w.]*/u,
  string: /"[^"\\\n]*(?:\\["\\][^"\\\n]*)*"/u,
  foreign: /&&|\|\||\*\*|\/\/|\/\*|[=!]==|<>|=<|[*/:~]=|\+\+|"[^"\n]*"?/u,
  comparator: /[=!<>]=|[<>]/u,
  operator: /=>|[+-]=|[-+*/%^=.~]/u,
  punctuation: /[()[\]{},:]/u,
  stray: /\S/u,
});

export function* tokens(text: string, file: string): Generator<Token, undefined> {
  let comma: Token | undefined;
  let last = "";
  for (const { type = "stray", text: written, line, col } of lexer.reset(plainLines(text))) {
    if (type === "space" || type === "comment") continue;
    // An accent may be typed as one character or as two.
    const token = { type, text: type === "name" ? written.normalize() : written, place: { file, line, column: col } };
    if (comma && written !== ")" && written !== "}") yield comma;
    comma = written === "," && !["(", "{", ","].includes(last) ? token : undefined;
    if (!comma) yield token;
    last = written;
  }
  if (comma) yield comma;
}
