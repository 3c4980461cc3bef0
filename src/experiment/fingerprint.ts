// Hashes by which a model and its data are known again.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { DataFiles } from "../formats/data.ts";
import type { Model } from "../model/model.ts";
import { holdsFunctions, type Start } from "./design.ts";

export interface Fingerprint {
  readonly path: string;
  readonly sha256: string;
}

export interface Fingerprints {
  readonly model: Fingerprint;
  /** In the order in which the model names them. */
  readonly data: readonly Fingerprint[];
  /** The hash of a state takes in its vars. */
  readonly start?: Fingerprint & Pick<Start, "kind">;
}

export const sha256 = (text: string | Uint8Array): string => createHash("sha256").update(text).digest("hex");

function meaning(key: string, value: unknown): unknown {
  if (key === "place") return undefined;
  return typeof value === "function" || value === Infinity || value === -Infinity ? String(value) : value;
}

/** The model's hash takes in its imports and overrides, and not its comments, layout or folder. */
export function fingerprints(path: string, { declarations }: Model, data: DataFiles, start?: Start): Fingerprints {
  // A function's own text does not show the values that it closes over.
  const module = holdsFunctions(declarations) ? readFileSync(path, "utf8") : "";
  return {
    model: { path, sha256: sha256(JSON.stringify(declarations, meaning) + module) },
    data: [...data].map(([file, text]) => ({ path: file, sha256: sha256(text) })),
    start: start && { kind: start.kind, path: start.path, sha256: start.sha256 },
  };
}

/** What is not as it was, such as `the data file "people.csv"`. */
export function changedInput(before: Fingerprints, now: Fingerprints): string | undefined {
  if (before.model.sha256 !== now.model.sha256) return `the model "${now.model.path}"`;
  const start = now.start ?? before.start;
  if (start && before.start?.sha256 !== now.start?.sha256) return `the file "${start.path}" of --${start.kind}`;
  const file = now.data.find(({ sha256 }, k) => sha256 !== before.data[k]?.sha256);
  return file && `the data file "${file.path}"`;
}
