// An attribute holds a term: a value, or a variable that a homomorphism may send to any term.
import type { Value } from "./schema.ts";

export interface Variable {
  readonly variable: string;
}

export type Term = Value | Variable;

/** What each variable stands for, by its name. */
export type Bindings = ReadonlyMap<string, Term>;

export function variable(name: string): Variable {
  return Object.freeze({ variable: name });
}

export function isVariable(term: unknown): term is Variable {
  return typeof term === "object" && term !== null && "variable" in term;
}

export function sameTerm(a: Term, b: Term): boolean {
  return isVariable(a) && isVariable(b) ? a.variable === b.variable : a === b || Object.is(a, b);
}

/** Two terms of one type have the same text only if they are the same. */
export function showTerm(term: Term): string {
  if (isVariable(term)) return `?${term.variable}`;
  return typeof term === "number" ? String(term) : JSON.stringify(term);
}

/** A variable for each key, the same one every time. */
export function variableSupply(): (key: string | number) => Variable {
  const made = new Map<string | number, Variable>();
  return (key) => {
    const found = made.get(key) ?? variable(`v${made.size}`);
    made.set(key, found);
    return found;
  };
}
