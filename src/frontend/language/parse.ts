// Text to syntax trees.
import nearley from "nearley";
import { InputError, type Place } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Declaration, Expr } from "../../model/syntax.ts";
import type { PhaseSyntax } from "./constructors.ts";
import { construct, type ParseTree, recording, tooDeep } from "./derivation.ts";
import grammar from "./grammar.generated.ts";
import { type Token, tokens } from "./lexer.ts";
import { syntaxError } from "./syntax-errors.ts";

/** What we read of nearley's chart, which its typings leave out. */
interface ChartColumn {
  readonly states: readonly { readonly reference: number; readonly isComplete: boolean; left?: unknown }[];
  readonly scannable: readonly { readonly rule: nearley.Rule; readonly dot: number }[];
}

const RULES = grammar.ParserRules.map(recording);
/** How far back a syntax error looks for its cause. */
const RECENT = 8;

class Parser extends nearley.Parser {
  declare readonly table: readonly ChartColumn[];
  private readonly recent: Token[] = [];
  private readonly brackets: Token[] = [];
  /** For each column, the fewest phrases that can be open there. */
  private readonly open = [0];

  constructor(
    start: string,
    private readonly file: string,
  ) {
    super(nearley.Grammar.fromCompiled({ ParserRules: RULES, ParserStart: start }));
  }

  derive(text: string): ParseTree {
    const stream = tokens(text, this.file);
    const next = () => {
      const { value } = stream.next();
      if (this.current > 0) this.accept();
      if (value) this.recent.push(value);
      return value;
    };
    // The parser asks no more of a lexer than this.
    this.lexer = { reset() {}, save: () => ({}), next } as unknown as nearley.Lexer;
    const [derivation, ...others]: ParseTree[] = this.feed(text).results;
    if (others.length > 0) throw new Error("the grammar is ambiguous");
    return derivation ?? this.fail(undefined);
  }

  /** nearley calls this on a token that no rule can take. */
  reportError(): never {
    return this.fail(this.recent.pop());
  }

  /** And this on what `accept` throws, which it would otherwise wrap. */
  reportLexerError(error: unknown): never {
    throw error;
  }

  /** Takes note of the token just scanned, and refuses deep nesting before it fills the memory. */
  private accept(): void {
    const token = this.recent[this.recent.length - 1];
    if (this.recent.length > RECENT) this.recent.shift();
    if (/^[)\]}]$/.test(token.text)) this.brackets.pop();
    if (/^[([{]$/.test(token.text) && this.brackets.push(token) > LIMITS.nesting) {
      throw new InputError({
        place: token.place,
        message: `brackets are nested too deeply: the limit is ${LIMITS.nesting}`,
        mend: "give the inner parts names of their own",
      });
    }
    let depth = Number.POSITIVE_INFINITY;
    for (const state of this.table[this.current].states) {
      if (state.reference < this.current) depth = Math.min(depth, this.open[state.reference] + 1);
      // nearley has no more use for this pointer, through which a list would keep its entire chart from being collected.
      if (state.isComplete) state.left = undefined;
    }
    if (depth > LIMITS.depth) throw tooDeep(token.place);
    this.open.push(depth);
  }

  private fail(found: Token | undefined): never {
    const symbols = this.table[this.current].scannable.map(({ rule, dot }) => rule.symbols[dot]);
    const expected = new Set<string>(symbols.map(({ literal, type }) => literal ?? `%${type}`));
    const place = found?.place ?? this.end();
    throw new InputError(syntaxError({ place, found, expected, before: this.recent, bracket: this.brackets.at(-1) }));
  }

  private end(): Place {
    const last = this.recent.at(-1);
    return last
      ? { ...last.place, column: last.place.column + last.text.length }
      : { file: this.file, line: 1, column: 1 };
  }
}

export function tooLarge(file: string): InputError {
  return new InputError({
    place: { file, line: 0, column: 0 },
    message: `this is too large for a model: the limit is ${LIMITS.modelBytes / 2 ** 20} MiB`,
    mend: 'keep data in files of its own, and read them with "table" or "edges"',
  });
}

function parseAs(start: string, text: string, file: string): unknown {
  if (new TextEncoder().encode(text).length > LIMITS.modelBytes) throw tooLarge(file);
  return construct(new Parser(start, file).derive(text));
}

/** Throws an InputError for the first syntax error. `file` names the text in places. */
export const parse = (text: string, file: string) => parseAs("declarations", text, file) as Declaration[];

export const parseExpression = (text: string, file: string) => parseAs("expr", text, file) as Expr;

/** What follows the word `phase`: `a, b` or `a, b (ordered)`. */
export const parsePhase = (text: string, file: string) => parseAs("phase", text, file) as PhaseSyntax;
