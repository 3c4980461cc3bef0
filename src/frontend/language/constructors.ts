// The syntax node for each rule of grammar/rules.ne. Each runs once, on the finished parse.
import { InputError } from "../../model/errors.ts";
import type {
  Argument,
  Assignment,
  Atom,
  Axis,
  BinaryOperator,
  Clause,
  Colouring,
  Creation,
  Declaration,
  Expr,
  Family,
  FieldDeclaration,
  Name,
  Pattern,
  ScheduleEntry,
  Statement,
  ViewEntry,
} from "../../model/syntax.ts";
import type { Token } from "./lexer.ts";

type Word<Text extends string> = Token & { readonly text: Text };
type LetParameter = { readonly name: Name; readonly type: Name };
type Arm = Omit<Extract<Statement, { kind: "if" }>, "no">;
export type PhaseSyntax = Omit<Extract<ScheduleEntry, { kind: "phase" }>, "kind" | "place">;

/** nearley hands over an untyped array; the grammar rule guarantees the types of its items. */
function from<Parts extends unknown[], Node>(make: (...parts: Parts) => Node): (parts: unknown[]) => Node {
  return (parts) => make(...(parts as Parts));
}

const unquote = ({ text }: Token): string => text.slice(1, -1).replace(/\\(.)/g, "$1");

export const list = (parts: unknown[]): unknown[] => parts;
export const first = (parts: unknown[]): unknown => parts[0];
export const append = from((items: unknown[], item: unknown) => {
  items.push(item);
  return items;
});

export const name = from(({ text, place }: Token): Name => ({ text, place }));
export const bare = from(({ text, place }: Token) => ({ kind: text, place }));
export const valued = from(({ text, place }: Token, value: Expr | Name) => ({ kind: text, place, value }));

export const number = from(({ text, place }: Token): Expr => {
  const value = Number(text);
  const real = /[.eE]/.test(text);
  if (!Number.isFinite(value)) {
    throw new InputError({ place, message: "this number is too large", mend: "the largest real is about 1.8e308" });
  }
  if (!real && !Number.isSafeInteger(value)) {
    throw new InputError({ place, message: "an int must be smaller than 2^53", mend: `for a real, write ${text}.0` });
  }
  return { kind: "number", place, value, real };
});
export const date = from(({ text, place }: Token): Expr => ({ kind: "date", place, text }));
export const string = from((token: Token): Expr => ({ kind: "string", place: token.place, value: unquote(token) }));
export const bool = from(({ text, place }: Token): Expr => ({ kind: "bool", place, value: text === "true" }));
export const reference = from(({ text, place }: Name): Expr => ({ kind: "name", place, text }));
export const field = from(
  (of: Expr, _dot: Token, field: Name): Expr => ({ kind: "field", place: of.place, of, field }),
);
export const unary = from(
  ({ text, place }: Word<"-" | "not">, of: Expr): Expr => ({ kind: "unary", place, op: text, of }),
);
export const binary = from((left: Expr, op: Word<BinaryOperator>, right: Expr): Expr => {
  return { kind: "binary", place: left.place, op: op.text, left, right };
});
export const conditional = from(
  ({ place }: Token, condition: Expr, _then: Token, yes: Expr, _else: Token, no: Expr): Expr => {
    return { kind: "if", place, condition, yes, no };
  },
);
export const call = from((callee: Name, args: Argument[] | null): Expr => {
  return { kind: "call", place: callee.place, callee, args: args ?? [] };
});
export const fold = from((callee: Name, term: Expr, _for: Token, pattern: Pattern): Expr => {
  return { kind: "over", place: callee.place, callee, term, pattern };
});
export const count = from(({ text, place }: Token, pattern: Pattern): Expr => {
  return { kind: "over", place, callee: { text, place }, pattern };
});

export const foldAtLevel = from((callee: Name, level: Expr, term: Expr, _for: Token, pattern: Pattern): Expr => {
  return { kind: "over", place: callee.place, callee, level, term, pattern };
});
export const weighted = from(({ text, place }: Token, pattern: Pattern, _weight: Token, weight: Expr): Expr => {
  return { kind: "over", place, callee: { text, place }, pattern, weight };
});
export const components = from(({ text, place }: Token, pattern: Pattern, _by: Token, through: Name[]): Expr => {
  return { kind: "over", place, callee: { text, place }, pattern, through };
});

export const positional = from((value: Expr): Argument => ({ value }));
export const given = from((name: Name, _is: Token, value: Expr) => ({ name, value }));
export const atom = from((name: Name | null, object: Name, fields: Atom["fields"] | null): Atom => {
  return { ...(name && { name }), object, fields: fields ?? [] };
});
export const pattern = from((atoms: Atom[] | null, where: Expr | null): Pattern => {
  return { atoms: atoms ?? [], ...(where && { where }) };
});
export const creation = from((count: Expr | null, atom: Atom): Creation => ({ ...(count && { count }), atom }));
export const assignment = from((target: Expr, op: Word<Assignment["op"]>, value: Expr): Assignment => {
  return { target, op: op.text, value };
});

export const creating = from(({ text, place }: Word<"create" | "R">, creations: Creation[] | null): Clause => {
  return { kind: text, place, creations: creations ?? [] };
});
export const setting = from(
  ({ place }: Token, assignments: Assignment[]): Clause => ({ kind: "set", place, assignments }),
);
export const binding = from(({ place }: Token, name: Name, _is: Token, value: Expr): Clause => {
  return { kind: "let", place, name, value };
});
export const matching = from(
  ({ text, place }: Word<Extract<Clause, { pattern: Pattern }>["kind"]>, pattern: Pattern): Clause => {
    return { kind: text, place, pattern };
  },
);
export const kept = from(
  ({ place }: Token, names: Name[] | null): Clause => ({ kind: "I", place, names: names ?? [] }),
);
export const policy = from(
  ({ text, place }: Word<"dangling" | "ties">, policy: Name): Clause => ({ kind: text, place, policy }),
);
export const change = from(({ place }: Token, target: Expr, _by: Token, by: Expr): Clause => {
  return { kind: "change", place, target, by };
});

export const cloning = from(
  ({ place }: Token, of: Name, _as: Token, as: Name, fields: Atom["fields"] | null, except: Pattern[]): Clause => {
    return { kind: "clone", place, of, as, fields: fields ?? [], except };
  },
);
export const merging = from(({ place }: Token, from: Name, _into: Token, into: Name): Clause => {
  return { kind: "merge", place, from, into };
});

export const deleting = from(({ place }: Token, part: Expr, cascade: Token | null): Statement => {
  return { kind: "delete", place, part, cascade: cascade !== null };
});
export const loop = from(({ place }: Token, count: Expr | null, pattern: Pattern, body: Statement[]): Statement => {
  return { kind: "for", place, ...(count && { count }), pattern, body };
});
export const repeat = from(({ place }: Token, count: Expr, body: Statement[]): Statement => {
  return { kind: "for", place, count, pattern: { atoms: [] }, body };
});
export const arm = from(
  ({ place }: Token, condition: Expr, yes: Statement[]): Arm => ({ kind: "if", place, condition, yes }),
);
export const branch = from((arms: Arm[], otherwise: Statement[] | null): Statement => {
  return arms.reduceRight((no: Statement[], arm) => [{ ...arm, no }], otherwise ?? [])[0];
});
export const building = from(({ text, place }: Token, args: Argument[] | null): Statement => {
  return { kind: "build", place, builder: { text, place }, args: args ?? [] };
});

export const phase = from(
  (members: Name[], update: Name | null): PhaseSyntax => ({ members, ...(update && { update }) }),
);
export const phaseEntry = from(
  ({ place }: Token, phase: PhaseSyntax): ScheduleEntry => ({ kind: "phase", place, ...phase }),
);
export const parameter = from((name: Name, type: Name): LetParameter => ({ name, type }));
export const fieldDeclaration = from(
  (name: Name, type: Name, unique: Token | null, initial: Expr | null): FieldDeclaration => {
    return { name, type, unique: unique !== null, ...(initial && { initial }) };
  },
);
export const axis = from((name: Name, length: Expr | null): Axis => ({ name, ...(length && { length }) }));
export const family = from((index: Family, next: Family | null): Family => ({ ...index, ...(next && { next }) }));
export const typedIndex = from((name: Name, type: Name, members: Expr[] | null): Family => {
  return { kind: "enum", name, type, ...(members && { members }) };
});
export const rangeIndex = from((name: Name, _is: Token, from: Expr, _to: Token, to: Expr): Family => {
  return { kind: "range", name, from, to };
});

export const global = from(
  (
    { text, place }: Word<"param" | "var">,
    name: Name,
    type: Name | null,
    _is: Token,
    value: Expr,
    prior?: Expr | null,
  ): Declaration => {
    return { kind: text, place, name, ...(type && { type }), value, ...(prior && { prior }) };
  },
);
export const definition = from(
  ({ place }: Token, name: Name, parameters: LetParameter[] | null, _is: Token, value: Expr): Declaration => {
    return { kind: "let", place, name, parameters: parameters ?? [], value };
  },
);
export const enumeration = from(({ place }: Token, name: Name, values: Name[] | null): Declaration => {
  return { kind: "enum", place, name, values: values ?? [] };
});
export const object = from(({ place }: Token, name: Name, fields: FieldDeclaration[] | null): Declaration => {
  return { kind: "object", place, name, fields: fields ?? [] };
});
export const equation = from(({ place }: Token, name: Name, object: Name, _arrow: Token, claim: Expr): Declaration => {
  return { kind: "equation", place, name, object, claim };
});
export const rule = from(({ text, place }: Word<"rule" | "flow">, name: Name, clauses: Clause[]): Declaration => {
  return { kind: text, place, name, clauses };
});
export const init = from(({ place }: Token, body: Statement[]): Declaration => ({ kind: "init", place, body }));
export const timedBlock = from(
  ({ text, place }: Word<"at" | "every" | "when">, value: Expr, body: Statement[]): Declaration => {
    return { kind: text, place, value, body };
  },
);
export const observable = from(
  ({ place }: Token, name: Name, family: Family | null, sign: Token, value: Expr): Declaration => {
    return {
      kind: "observe",
      place,
      name,
      ...(family && { family }),
      value,
      ...(sign.text === "~" && { noisy: true }),
    };
  },
);
export const schedule = from(
  ({ place }: Token, entries: ScheduleEntry[]): Declaration => ({ kind: "schedule", place, entries }),
);
export const space = from(({ place }: Token, axes: Axis[]): Declaration => ({ kind: "space", place, axes }));
export const colouring = from((object: Name, field: Name | null): Colouring => ({ object, ...(field && { field }) }));
export const colour = from(({ place }: Token, colourings: Colouring[]): ViewEntry => {
  return { kind: "colour", place, colourings };
});
export const view = from(({ place }: Token, entries: ViewEntry[]): Declaration => ({ kind: "view", place, entries }));
export const importing = from(
  ({ place }: Token, path: Token): Declaration => ({ kind: "import", place, path: unquote(path) }),
);
