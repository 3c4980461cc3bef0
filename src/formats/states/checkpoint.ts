// The checkpoint file, laid out in docs/checkpoints.md. Every later release must read the portable section as it is
// written here: any change to `Portable` or `StoredObject` but a new optional field needs a new format number, and a
// reader for the old one.
import crc32 from "crc-32";
import type { Value } from "../../algebra/csets/schema.ts";
import { type Diagnostic, InputError } from "../../model/errors.ts";
import { VERSION } from "../../model/version.ts";
import { pack, unpack } from "./packing.ts";

const MAGIC = new TextEncoder().encode("pushout\0");
const FORMAT = 2;
/** Where the header's numbers lie. The checksum covers all that follows it. */
const AT = { checksum: 8, format: 12, portableLength: 16, sections: 20 };

/** What names a run's random streams. */
export interface Origin {
  readonly seed: number;
  readonly run: number;
  /** How many times the run has gone on with fresh streams. */
  readonly renewals: number;
  /** The seed and run that it began with, which fix the order of `fixed_random`. */
  readonly first: readonly [number, number];
}

/** The clocks of one rule that remember something. */
export interface SavedClocks {
  readonly rule: string;
  readonly timer: "delay" | "rate";
  /** For each atom, the birth number of its part in each match. */
  readonly matches: readonly Float64Array[];
  /** For each match; NaN where it is not known. */
  readonly due: Float64Array;
  readonly started: Float64Array;
  /** The random time from which fixed delays have led to the clock's start, or 0. Format 1 lacks it. */
  readonly origin: Float64Array;
}

type Named<T> = readonly (readonly [name: string, value: T])[];

/** A run at the end of an instant, by names alone. */
export interface Portable {
  readonly objects: readonly StoredObject[];
  readonly born: number;
  readonly vars: Named<Value>;
  readonly params: Named<Value>;
  /** Each entry as its flag would spell it. Releases before 0.3.0 did not write it. */
  readonly schedule?: Readonly<Record<string, string | readonly string[]>>;
  readonly origin: Origin;
  readonly time: number;
  /** The time that the state belongs to: under a stepped regime, the end of the last step. */
  readonly past: number;
  /** The time up to which flows have advanced, if there are any. */
  readonly flowed?: number;
  readonly stopped: boolean;
  readonly clocks: readonly SavedClocks[];
  /** Whether each `when` block's condition holds, by its text. */
  readonly whens: Named<boolean>;
  /** The time of the last row, or -1. */
  readonly sampled: number;
  /** The observables that use `delta` with the text of each, and what each `delta` counts from. */
  readonly deltas: { readonly columns: readonly string[]; readonly before?: readonly (number | undefined)[] };
  readonly tally: Named<number>;
  readonly clashes: readonly { readonly loser: string; readonly winner: string; readonly count: number }[];
  readonly warnings: readonly Diagnostic[];
}

export interface Checkpoint<Raw = unknown> {
  /** The release that wrote it. */
  readonly release: string;
  readonly portable: Portable;
  /** Absent if another release wrote it. */
  readonly raw?: Raw;
}

/** The parts of one object, oldest first. */
export interface StoredObject {
  readonly name: string;
  readonly births: Float64Array;
  readonly fields: readonly ({ readonly name: string; readonly values: Float64Array } & (
    | { readonly kind: "number" | "bool" }
    /** The values count into `texts`, or into the rows of `target`, from 0. */
    | { readonly kind: "text"; readonly texts: readonly string[] }
    | { readonly kind: "link"; readonly target: string }
  ))[];
}
export type StoredField = StoredObject["fields"][number];

type Stored = Portable & { readonly release: string };

const checksumOf = (file: Uint8Array): number => crc32.buf(file.subarray(AT.format));

export function writeCheckpoint({ release, portable, raw }: Checkpoint): Uint8Array {
  const [first, second] = [{ release, ...portable } satisfies Stored, { raw }].map(pack);
  const file = new Uint8Array(AT.sections + first.length + second.length);
  const header = new DataView(file.buffer);
  file.set(MAGIC);
  file.set(first, AT.sections);
  file.set(second, AT.sections + first.length);
  header.setUint32(AT.format, FORMAT, true);
  header.setUint32(AT.portableLength, first.length, true);
  header.setInt32(AT.checksum, checksumOf(file), true);
  return file;
}

/** `name` is the file's, for messages. */
export function readCheckpoint(file: Uint8Array, name: string): Checkpoint {
  const refusal = (message: string, mend?: string) =>
    new InputError({ place: { file: name, line: 0, column: 0 }, message, mend });
  if (MAGIC.some((byte, i) => file[i] !== byte)) {
    throw refusal(file.length === 0 ? "this is empty, and not a checkpoint" : "this is not a pushout checkpoint");
  }
  const header = new DataView(file.buffer, file.byteOffset, file.length);
  if (file.length < AT.sections || header.getInt32(AT.checksum, true) !== checksumOf(file)) {
    throw refusal("this checkpoint is damaged or cut short: its checksum does not match");
  }
  const format = header.getUint32(AT.format, true);
  if (format < 1 || format > FORMAT) {
    throw refusal(
      `this checkpoint has format ${format}, and pushout ${VERSION} reads formats up to ${FORMAT}`,
      "open it with a later release",
    );
  }
  const split = AT.sections + header.getUint32(AT.portableLength, true);
  const { release, ...rest } = unpack(file.subarray(AT.sections, split)) as Stored;
  const clocks = rest.clocks.map((each) =>
    format === 1 ? { ...each, origin: new Float64Array(each.due.length) } : each,
  );
  const portable = { ...rest, clocks };
  return { release, portable, ...(release === VERSION && (unpack(file.subarray(split)) as { raw: unknown })) };
}
