// A syntax error in plain words, and its likely cause.
import type { Diagnostic, Place } from "../../model/errors.ts";
import { nearest } from "../../model/text/nearest.ts";
import { COUNTERS, isWord, type Token } from "./lexer.ts";

export interface Failure {
  readonly place: Place;
  /** Absent at the end of the text. */
  readonly found: Token | undefined;
  /** The grammar's terminals that would have done: literals, and token types such as `%name`. */
  readonly expected: ReadonlySet<string>;
  /** The last few tokens that were accepted. */
  readonly before: readonly Token[];
  /** The innermost bracket that is still open. */
  readonly bracket: Token | undefined;
}

const words = (text: string) => text.split(" ");
const DECLARATIONS = words(
  "param var let enum object equation rule flow init at every when observe invariant schedule space view import",
);
const CLAUSES = words(
  "keep delete per require forbid L I R when timer prefer weight chance priority dangling ties overlap each_order change clone merge create set let",
);
const STATEMENTS = words("create set let delete for repeat if stop");
const ENTRIES = words("start until sample step update conflict mode rule_order integrator streams phase");
export const KEYWORDS = [...DECLARATIONS, ...CLAUSES, ...STATEMENTS, ...ENTRIES, ...words("layout colour speed")];
const NAMES = ["%name", "%reserved", "delete", "components", ...COUNTERS];

/** If `sign` is expected, then all of `members` are, and `phrase` stands for them. */
const GROUPS = [
  { sign: "param", members: DECLARATIONS, phrase: 'a declaration (such as "param", "object" or "rule")' },
  { sign: "timer", members: CLAUSES, phrase: 'a clause (such as "keep", "set" or "timer")' },
  { sign: "stop", members: [...STATEMENTS, "%name"], phrase: 'a statement (such as "create", "set" or "for")' },
  { sign: "until", members: ENTRIES, phrase: 'a schedule entry (such as "until" or "sample")' },
  {
    sign: "%number",
    members: [...NAMES, ...words("%number %date %string true false time elapsed ( - not if")],
    phrase: "an expression",
  },
  { sign: "count", members: NAMES, phrase: "a name" },
  { sign: "%string", members: ["%string"], phrase: "a path in double quotes" },
  { sign: "^", members: words("or and %comparator + - * / % ^ . ("), phrase: "an operator" },
];

const CLOSERS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

const RESPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^&&?$/, 'write "and"'],
  [/^\|\|?$/, 'write "or"'],
  [/^[!¬]$/, 'write "not"'],
  [/^\*\*$/, 'a power is written with "^"'],
  [/^\/[/*]$/, 'a comment starts with "#"'],
  [/^===$/, 'write "=="'],
  [/^(!==|<>|~=|≠)$/, 'write "!="'],
  [/^(=<|≤)$/, 'write "<="'],
  [/^≥$/, 'write ">="'],
  [/^:=$/, 'write "="'],
  [/^[*/]=$/, 'only "+=" and "-=" exist: write "x = x * y" in full'],
  [/^\+\+$/, 'write "+= 1"'],
  [/^[−–—]$/, 'write a plain minus sign, "-"'],
  [/^[×·]$/, 'write "*"'],
  [/^;$/, "remove it: white space is all that parts one clause from the next"],
  [/^\?$/, 'write "if c then a else b"'],
  [/^[“”„‘’'`«»]$/, 'a string takes straight double quotes: "like this"'],
  [/^".*\\/, 'the only escapes are \\" and \\\\: in a path, write "/"'],
  [/^"/, "close the string on the line where it starts"],
  [/^[\0\uFFFD]$/, "save the file as UTF-8 text"],
  [/^\p{C}$/u, "delete this invisible character"],
];

const PATTERN_ONLY = 'a pattern belongs here, as in "count(p: Person where p.age > 65)"';

function expectation({ expected }: Failure): string {
  const rest = new Set(expected);
  const phrases: string[] = [];
  for (const { sign, members, phrase } of GROUPS) {
    if (!rest.has(sign)) continue;
    phrases.push(phrase);
    for (const member of members) rest.delete(member);
  }
  const all = [...[...rest].sort().map((literal) => `"${literal}"`), ...phrases];
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} or ${all.at(-1)}` : (all[0] ?? "nothing more");
}

function shown({ text }: Token): string {
  if (/^\p{C}$/u.test(text))
    return `the character U+${text.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  const short = text.length > 40 ? `${text.slice(0, 40)}...` : text;
  return text.startsWith('"') ? short : `"${short}"`;
}

function unclosed({ bracket }: Failure): string | undefined {
  return (
    bracket && `the "${bracket.text}" on line ${bracket.place.line} is not closed: add "${CLOSERS.get(bracket.text)}"`
  );
}

/** The keywords that may start something where `bracket` is the innermost one. */
function starters(bracket: Token | undefined): string[] {
  if (!bracket) return DECLARATIONS;
  return bracket.text === "{" ? [...CLAUSES, ...STATEMENTS, ...ENTRIES] : [];
}

/** Whether a new declaration, clause, statement or schedule entry may start here. */
const mayStart = ({ expected }: Failure) =>
  ["param", "timer", "stop", "until", "layout"].some((sign) => expected.has(sign));

function misplacedSign({ text, type }: Token, failure: Failure): string | undefined {
  const { expected, before, bracket } = failure;
  const last = before.at(-1)?.text ?? "";
  if (type === "foreignDate")
    return "a date is written year-month-day, as in 2020-03-23; for arithmetic, put spaces around the operators";
  if (type === "malformed")
    return 'numbers look like 3, 0.5 or 1e-4; a product needs "*", and a name cannot start with a digit';
  if (type === "foreign" || type === "stray") return RESPELLINGS.find(([sign]) => sign.test(text))?.[1];
  if (text === "~" && expected.has("%number")) return 'write "not"';
  if (text === "~")
    return 'a prior follows a param\'s value, as in "param k = 1 ~ Uniform(min = 0, max = 2)", and noise is "observe y ~ Poisson(mean = x)"';
  if (text === "=>" && expected.has("%comparator")) return 'write ">="';
  if (text === "==" && expected.has("=")) return 'a value is given with a single "="';
  if (type === "comparator" && expected.has("="))
    return 'a field takes only "=" here: put other comparisons after "where"';
  if (type === "comparator" && expected.has("+")) return 'comparisons do not chain: write "a < b and b < c"';
  if ((text === "=" || text === ":") && [...CLAUSES, ...ENTRIES].includes(last) && !expected.has("%comparator")) {
    return `"${last}" takes no "${text}": remove it`;
  }
  if (text === "=" && expected.has("%comparator")) return 'to compare, write "=="';
  if (text === ":" && expected.has("=")) return 'a value is given with "="';
  if (text === "=" && expected.has(":")) return 'state the type first, as in "age: real = 0"';
  if (text === "{" && expected.has("then")) return 'in an expression, write "if c then a else b"';
  if (text === "," && mayStart(failure))
    return /^\d+$/.test(last) ? 'remove the comma (a decimal point is ".")' : "remove the comma";
  if (text === "-" && isWord(last)) return 'a name cannot hold "-": write "_"';
  if (/^([+-]?=|\.)$/.test(text) && expected.size === 1 && expected.has("(")) return 'an assignment starts with "set"';
  if (bracket?.text === "(" && type === "operator" && expected.has("where") && !expected.has("^")) return PATTERN_ONLY;
  if (/^[)\]}]$/.test(text)) {
    if (!bracket) return "nothing is open here: remove it";
    if (CLOSERS.get(bracket.text) !== text) return unclosed(failure);
  }
  return undefined;
}

function misplacedWord({ text, type }: Token, failure: Failure): string | undefined {
  const { expected, bracket } = failure;
  if ((text === "if" || text === "not") && expected.has("%number"))
    return `put this "${text}" in parentheses, with all that belongs to it`;
  if (text === "then" && expected.has("{")) return 'among statements, write "if c { ... } else { ... }"';
  if (text === "for" && expected.has(")") && expected.has("where")) return PATTERN_ONLY;
  if (text === "in" && expected.has(":")) return 'an atom is written "name: Object"';
  if (expected.has("else") && !expected.has("stop")) return 'an "if" in an expression needs its "else"';
  if (type === "reserved" && expected.has("count") && !expected.has("%number"))
    return `"${text}" is a reserved word: choose another name`;
  if (expected.has("timer") && text === "if") return 'a rule states a condition with "when"';
  if (expected.has("timer") && text === "where")
    return '"where" follows a pattern: write "when" for any other condition';
  if (bracket && DECLARATIONS.includes(text)) return unclosed(failure);
  if (bracket?.text === "(" && starters({ ...bracket, text: "{" }).includes(text)) return unclosed(failure);
  if (!bracket && CLAUSES.includes(text)) return `"${text}" belongs inside the braces of a rule or a block`;
  if (!bracket && ENTRIES.includes(text)) return `"${text}" belongs inside "schedule { ... }"`;
  if (expected.has("of") && !expected.has(",")) return 'write "of" after the number, as in "10 of Person"';
  const meant = nearest(
    text,
    [...expected].filter((literal) => /^[a-z_]{3,}$/.test(literal) && !COUNTERS.includes(literal)),
  );
  if (meant) return `did you mean "${meant}"?`;
  return expected.has(",") && !mayStart(failure) ? "is a comma missing?" : undefined;
}

/** Keywords are names too, so the parser may take one as a name and fail only on the token after it. */
function swallowedKeyword(failure: Failure): string | undefined {
  const { before, bracket, expected } = failure;
  const [earlier, last] = before.slice(-2);
  if (!last || last.type === "reserved") return undefined;
  if (!expected.has("(") && !expected.has(":")) return undefined;
  const startsLine = earlier.place.line < last.place.line;
  if (starters(bracket).includes(last.text)) {
    if (earlier.text === ",") return `remove the comma before "${last.text}"`;
    if (startsLine && !expected.has("%number"))
      return `something is missing after "${earlier.text}" on line ${earlier.place.line}`;
  }
  return startsLine && DECLARATIONS.includes(last.text) && !expected.has("%number") ? unclosed(failure) : undefined;
}

/** For a clause that was written in a block. */
function ruleOnly(word: string): string | undefined {
  if (!CLAUSES.includes(word) || STATEMENTS.includes(word)) return undefined;
  const instead =
    word === "clone" || word === "merge"
      ? `have the block mark the part, and a rule with "timer Immediate" ${word} what is marked`
      : 'a block finds parts with "for", and tests with "if"';
  return `"${word}" is a clause of a rule, not a statement: ${instead}`;
}

/** The parser takes a clause's keyword in a block for the name of a builder, and so wants only "(" after it. */
function misplacedClause({ found, before, expected }: Failure): string | undefined {
  const [keyword, , joint] = before.slice(-4).map(({ text }) => text);
  const word = before.at(-1)?.text ?? "";
  if (expected.size === 1 && expected.has("("))
    return /^([+-]?=|\.)$/.test(found?.text ?? "") ? undefined : ruleOnly(word);
  if (found?.text !== ".") return undefined;
  if (expected.has("as"))
    return `a rule clones only its atoms, so name the part, as in "keep v: V, E(src = v)  clone v as w"`;
  if (!expected.has("into") && !(keyword === "merge" && joint === "into")) return undefined;
  return `a rule merges only its atoms, so name both parts, as in "keep a: V, b: V  delete E(src = a, tgt = b)  merge a into b"`;
}

function mendFor(failure: Failure): string | undefined {
  const { found } = failure;
  if (!found) return unclosed(failure);
  const clause = misplacedClause(failure);
  const last = failure.before.at(-1);
  // `when` also begins a block, and does so at the margin.
  if (clause) return last?.place.column === 1 && DECLARATIONS.includes(last.text) ? unclosed(failure) : clause;
  if (!isWord(found.text)) return misplacedSign(found, failure) ?? swallowedKeyword(failure);
  return swallowedKeyword(failure) ?? misplacedWord(found, failure);
}

export function syntaxError(failure: Failure): Diagnostic {
  const { place, found } = failure;
  const mend = mendFor(failure);
  const message = `expected ${expectation(failure)}, but ${found ? `found ${shown(found)}` : "the text ends here"}`;
  return { place, message, ...(mend && { mend }) };
}
