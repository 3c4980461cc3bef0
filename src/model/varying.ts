// Constants that follow params which vary, so that a model is checked and compiled once for many settings.
//
// This is specialisation with guards, as in a tracing compiler. One setting is checked and compiled as usual, and each
// question that this asks of a varying constant is recorded. The result serves every setting that gives the same answers.
// A plain read of `value` asks for the value itself, so code that knows nothing of this stays right.
import type { Value } from "../algebra/csets/schema.ts";
import { Fault } from "./errors.ts";

/** A constant, or whatever else holds a value under one key. */
type Holder<Key extends string> = { readonly [K in Key]: Value };
type Valued = Holder<"value">;
type Formula<T> = (known: readonly Value[]) => T;

interface Input {
  readonly trace: Trace;
  /** Its place among the trace's values. */
  readonly index: number;
  readonly key: string;
}

const inputs = new WeakMap<object, Input>();

/** A param's size is taken to be between this and its inverse, where it is. */
const USUAL = 2 ** 20;

/** Bounds on the size of a value that hold for all that are like it. */
export function sizeClass(value: Value): readonly [least: number, most: number] {
  const size = Math.abs(Number(value));
  return size === 0 ? [0, 0] : [size >= 1 / USUAL ? 1 / USUAL : 0, size <= USUAL ? USUAL : Infinity];
}

/** One value for all the numbers of one sign and `sizeClass`. Zeros, infinities and NaN are like only themselves. */
function likeness(value: Value): Value {
  if (typeof value !== "number" || value === 0 || !Number.isFinite(value)) return value;
  const size = Math.abs(value);
  return Math.sign(value) * (size < 1 / USUAL ? 1 : size <= USUAL ? 2 : 3);
}

export class Trace {
  /** In the traced setting: first the params that vary, and then all that is worked out from them. */
  readonly values: Value[];
  private readonly formulas: Formula<Value>[] = [];
  private readonly guards: Formula<boolean>[] = [];
  private readonly pinned = new Set<number>();
  private state: "recording" | "quiet" | "closed" = "recording";

  constructor(
    private readonly names: readonly string[],
    values: readonly number[],
  ) {
    this.values = [...values];
  }

  /** The constant of a param, which varies if it is one of the trace's. */
  param<T extends Valued>(name: string, constant: T): T {
    const index = this.names.indexOf(name);
    return index < 0 ? constant : hold({ ...constant }, { trace: this, index, key: "value" });
  }

  /** For reads that only describe the traced setting. */
  quietly<T>(read: () => T): T {
    const { state } = this;
    this.state = "quiet";
    try {
      return read();
    } finally {
      this.state = state;
    }
  }

  guard<T>(question: Formula<T>): T {
    const answer = question(this.values);
    if (this.state === "recording") this.guards.push((known) => Object.is(question(known), answer));
    return answer;
  }

  add(formula: Formula<Value>): number {
    const value = formula(this.values);
    this.formulas.push(formula);
    return this.values.push(value) - 1;
  }

  read(index: number): Value {
    if (this.pinned.has(index) || this.state === "quiet") return this.values[index];
    if (this.state === "closed") throw new TypeError("a varying constant has no one value once it is compiled");
    this.pinned.add(index);
    return this.guard((known) => known[index]);
  }

  /** Ends the recording, with the guards that `representative` promises. `fixed` are the model's other constants. */
  close(fixed: ReadonlySet<Value>): void {
    this.values.forEach((_, i) => {
      this.guard((known) => likeness(known[i]));
      this.guard((known) => (fixed.has(known[i]) ? known[i] : undefined));
      this.guard((known) => known.indexOf(known[i]));
    });
    this.state = "closed";
  }

  /** All the values in another setting, or nothing if it answers some question otherwise. */
  replay(setting: readonly number[]): Value[] | undefined {
    const known: Value[] = [...setting];
    try {
      for (const formula of this.formulas) known.push(formula(known));
      return this.guards.every((holds) => holds(known)) ? known : undefined;
    } catch (error) {
      if (error instanceof Fault) return undefined;
      throw error;
    }
  }
}

export const quietly = <T>(trace: Trace | undefined, read: () => T): T => (trace ? trace.quietly(read) : read());

function hold<T extends object>(holder: T, input: Input): T {
  inputs.set(holder, input);
  return Object.defineProperty(holder, input.key, { enumerable: true, get: () => input.trace.read(input.index) });
}

/** Where a holder's value is found among those of a setting, if it varies. */
export const inputOf = (holder: object): Omit<Input, "trace"> | undefined => inputs.get(holder);

/** Its value in the traced setting. It may decide only by its sign, its `sizeClass` and what constants it equals. */
export function representative(constant: Valued): Value {
  const input = inputs.get(constant);
  return input ? input.trace.values[input.index] : constant.value;
}

/** `rest`, with the value of a constant under `key`. */
export function holding<T extends object, Key extends string>(rest: T, key: Key, constant: Valued): T & Holder<Key> {
  const input = inputs.get(constant);
  return (input ? hold(rest, { ...input, key }) : { ...rest, [key]: constant.value }) as T & Holder<Key>;
}

function formulaOf<T>(constants: readonly Valued[], compute: (...values: Value[]) => T) {
  const places = constants.map((constant) => inputs.get(constant));
  const values = constants.map(representative);
  const formula: Formula<T> = (known) => compute(...places.map((input, i) => (input ? known[input.index] : values[i])));
  return { trace: places.find((input) => input)?.trace, formula };
}

/** The answer must be a primitive. */
export function ask<T>(constants: readonly Valued[], question: (...values: Value[]) => T): T {
  const { trace, formula } = formulaOf(constants, question);
  return trace ? trace.guard(formula) : formula([]);
}

/** `rest`, with a value that is worked out from constants. */
export function derived<T extends object>(
  rest: T,
  constants: readonly Valued[],
  compute: (...values: Value[]) => Value,
): T & Valued {
  const { trace, formula } = formulaOf(constants, compute);
  try {
    if (trace) return hold(rest, { trace, index: trace.add(formula), key: "value" }) as T & Valued;
  } catch (error) {
    // That it fails is a fact about these very values.
    if (!(error instanceof Fault)) throw error;
  }
  return { ...rest, value: compute(...constants.map(({ value }) => value)) };
}
