// An Earley parser finishes many phrases that it later drops. So while it runs, a rule only records its parts,
// at constant cost, and the constructors run afterwards on the one derivation that spans the text.
import type { ParserRule } from "nearley";
import { InputError, type Place } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { append, branch } from "./constructors.ts";
import type { Token } from "./lexer.ts";

type Constructor = (parts: unknown[]) => unknown;

export type ParseTree = Token | Phrase;

interface Phrase {
  readonly construct: Constructor;
  readonly parts: readonly ParseTree[];
  readonly depth: number;
  /** For a list, how many items follow the first. */
  readonly appended: number;
  /** That of the first token, if there is one. */
  readonly place?: Place;
}

export function tooDeep(place: Place | undefined): InputError {
  return new InputError({
    place,
    message: `this is too long a chain: the limit is ${LIMITS.depth} operators or branches inside one another`,
    mend: "group its terms in parentheses, or give parts of it names of their own",
  });
}

const lastPart: Constructor = (parts) => parts.at(-1);

export function recording(rule: ParserRule): ParserRule {
  const construct: Constructor = rule.postprocess ?? lastPart;
  if (rule.symbols.length === 0) {
    // Most optional parts are absent, and one phrase stands for them all.
    const absent: Phrase = { construct, parts: [], depth: 0, appended: 0, place: undefined };
    return { ...rule, postprocess: () => absent };
  }
  const record = (all: ParseTree[]): ParseTree => {
    if (all.length === 1 && construct === lastPart) return all[0];
    // The copy drops the spare capacity of a grown array, which would double the memory of a parse.
    const parts = all.filter((part) => "parts" in part || part.type !== "punctuation").slice();
    let depth = 0;
    let place: Place | undefined;
    for (const part of parts) {
      if ("parts" in part) depth = Math.max(depth, part.depth);
      place ??= part.place;
    }
    if (parts.length > 1 && construct !== append && construct !== lastPart) depth++;
    // The arms of `else if` parse as a list, and then nest.
    if (construct === branch) depth += (parts[0] as Phrase).appended;
    if (depth > LIMITS.depth) throw tooDeep(place);
    const appended = construct === append ? (parts[0] as Phrase).appended + 1 : 0;
    return { construct, parts, depth, appended, place };
  };
  return { ...rule, postprocess: record };
}

/** Runs the constructors, leaves first. A list is as deep as it is long, so this keeps its own stack. */
export function construct(root: ParseTree): unknown {
  const values: unknown[] = [];
  const pending: (ParseTree | { readonly finish: Phrase })[] = [root];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if ("finish" in next) values.push(next.finish.construct(values.splice(values.length - next.finish.parts.length)));
    else if ("parts" in next) pending.push({ finish: next }, ...next.parts.toReversed());
    else values.push(next);
  }
  return values[0];
}
