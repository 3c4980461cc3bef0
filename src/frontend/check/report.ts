// Error recovery: all of a model's faults are collected. Each aborts only the smallest check that depends on it.
import { type Diagnostic, describe, InputError, type Place } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";

/** Abandons the piece being checked. Without a diagnostic, its cause has been reported already. */
export class Refusal extends Error {
  constructor(readonly diagnostic?: Diagnostic) {
    super(diagnostic?.message);
  }
}

export function refuse(place: Place, message: string, mend: string): never {
  throw new Refusal({ place, message, mend });
}

export function abandon(): never {
  throw new Refusal();
}

/** `a, b and c` */
export function listed(items: readonly string[], joint = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${joint} ${items.at(-1)}`;
}

/** Top to bottom in each file. */
export function inFileOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const files = [...new Set(diagnostics.map(({ place }) => place?.file))];
  return diagnostics.toSorted(
    ({ place: a }, { place: b }) =>
      files.indexOf(a?.file) - files.indexOf(b?.file) || (a && b ? a.line - b.line || a.column - b.column : 0),
  );
}

export class Report {
  private readonly faults = new Map<string, Diagnostic>();

  add(diagnostic: Diagnostic): void {
    this.faults.set(describe(diagnostic), diagnostic);
    if (this.faults.size >= LIMITS.faults) this.halt({ message: `stopped after ${LIMITS.faults} faults` });
  }

  fault(place: Place, message: string, mend: string): void {
    this.add({ place, message, mend });
  }

  halt(...last: Diagnostic[]): never {
    throw new InputError(...inFileOrder([...this.faults.values()]), ...last);
  }

  haltIfFaulty(): void {
    if (this.faults.size > 0) this.halt();
  }

  attempt<T>(piece: () => T): T | undefined {
    try {
      return piece();
    } catch (error) {
      this.record(error);
      return undefined;
    }
  }

  private record(error: unknown): void {
    if (!(error instanceof Refusal)) throw error;
    if (error.diagnostic) this.add(error.diagnostic);
  }

  /** The results for the items that have no fault. */
  sound<A, T>(items: readonly A[], piece: (item: A, index: number) => T): T[] {
    const results: T[] = [];
    for (let index = 0; index < items.length; index++) {
      try {
        results.push(piece(items[index], index));
      } catch (error) {
        this.record(error);
      }
    }
    return results;
  }

  /** Checks every item, and only then gives up if one had a fault. */
  each<A, T>(items: readonly A[], piece: (item: A, index: number) => T): T[] {
    const results = this.sound(items, piece);
    return results.length === items.length ? results : abandon();
  }

  /** As `each`, for pieces of different types. */
  all<T extends unknown[]>(...pieces: { [K in keyof T]: () => T[K] }): T {
    return this.each(pieces, (piece) => piece()) as T;
  }
}
