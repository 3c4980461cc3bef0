// A checkpoint's raw section: the memory of one program, down to the order of its bags and its random streams.
import crc32 from "crc-32";
import type { CompileOptions } from "../../compiler/compile.ts";
import { Memory } from "../../runtime/memory.ts";
import { Codes, type Store } from "../../runtime/store.ts";
import type { RunHost } from "../host.ts";
import type { Prepared } from "../prepare.ts";
import type { Streams } from "../streams.ts";
import { type Image, imageOf, overwrite } from "./image.ts";

export interface Raw {
  /** What it is valid for. */
  readonly options: CompileOptions;
  readonly model: number;
  readonly program: number;
  readonly strings: readonly string[];
  readonly store: Image;
  readonly rest: Image;
}

/** Of all that can bear on a run once it has begun. */
export function hashModel({ model, data }: Pick<Prepared, "model" | "data">): number {
  const { schema, defaults, rules, flows, blocks, observables, schedule } = model;
  const later = blocks.map((block) => block.kind !== "init" && block);
  const parts = [schema, defaults, rules, flows, later, observables, { ...schedule, until: 0, sample: 0 }];
  const plain = (key: string, value: unknown) => {
    if (key === "place") return undefined;
    if (key === "path") return crc32.str(data.get(value as string) ?? "");
    return typeof value === "number" || typeof value === "function" ? String(value) : value;
  };
  return crc32.str(JSON.stringify(parts, plain));
}

export const hashProgram = ({ compiled }: Prepared): number =>
  crc32.str(JSON.stringify([compiled.dynamics.source, compiled.strings]));

export function saveRaw(prepared: Prepared, memory: Memory, { tally, held }: RunHost, streams: Streams): Raw {
  const { store } = memory;
  // Of the codes, only the strings are worth keeping.
  const seen = new Set<unknown>([store.codes]);
  return {
    options: prepared.options,
    model: hashModel(prepared),
    program: hashProgram(prepared),
    strings: store.codes.strings,
    store: imageOf(store, seen),
    rest: imageOf([memory, tally, held, streams], seen),
  };
}

/** Fills a new store, host and streams, and gives the memory to link. Some structures are made from the store. */
export function restoreRaw(raw: Raw, { compiled }: Prepared, store: Store, host: RunHost, streams: Streams): Memory {
  store.codes = new Codes(raw.strings);
  overwrite(store, raw.store);
  const memory = new Memory(compiled.dynamics.shape, store);
  overwrite([memory, host.tally, host.held, streams], raw.rest);
  return memory;
}
