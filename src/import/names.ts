// Names that the rule language accepts, as near as can be to those in a file.

import { quoted } from "../formats/data.ts";
import { FUNCTIONS } from "../model/values/operators.ts";

/** A global of one of these names would hide the built-in, or could not be called. */
const BUILT_IN = [
  ...FUNCTIONS,
  ..."min max count exists pick random pi Immediate ContinuousHazard DiscreteHazard".split(" "),
];

export class Namespace {
  private readonly taken: Set<string>;
  private readonly suffixes = new Map<string, number>();

  constructor(taken: readonly string[]) {
    this.taken = new Set(taken);
  }

  /** A namespace for trial declarations, which take no name from this one. */
  copy(): Namespace {
    return new Namespace([...this.taken]);
  }

  /** A name that nothing has yet. */
  fresh(wanted: string): string {
    const word = wanted
      .normalize()
      .replace(/[^\p{L}\p{M}\p{Nd}_]+/gu, "_")
      .replace(/^(?=\p{Nd}|$)/u, "_");
    let name = word;
    while (this.taken.has(name)) {
      const suffix = (this.suffixes.get(word) ?? 0) + 1;
      this.suffixes.set(word, suffix);
      name = `${word}_${suffix > 1 ? suffix : ""}`;
    }
    this.taken.add(name);
    return name;
  }

  /** A name for each. Those that can stand as they are go first, so that no other takes their place. */
  freshAll(wanted: readonly string[]): string[] {
    const kept = wanted.map((text) =>
      /^[\p{L}_][\p{L}\p{M}\p{Nd}_]*$/u.test(text) && !this.taken.has(text) ? this.fresh(text) : undefined,
    );
    return wanted.map((text, i) => kept[i] ?? this.fresh(text));
  }
}

/** The three namespaces of a model. */
export class Names {
  readonly globals: Namespace;
  readonly rules: Namespace;
  private readonly observables: Namespace;

  constructor(reserved: readonly string[]) {
    this.globals = new Namespace([...reserved, ...BUILT_IN]);
    this.rules = new Namespace(reserved);
    this.observables = new Namespace(reserved);
  }

  /** The output columns, and a comment on those that could not keep their names. */
  columns(wanted: readonly string[]): { columns: string[]; comment?: string } {
    const columns = this.observables.freshAll(wanted);
    const changes = wanted.flatMap((text, i) => (text === columns[i] ? [] : [`${quoted(text)} is ${columns[i]}`]));
    return { columns, ...(changes.length > 0 && { comment: `Renamed: ${changes.join(", ")}.` }) };
  }
}
