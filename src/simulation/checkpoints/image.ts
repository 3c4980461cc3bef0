// The own fields of the engine's structures as plain data, to be written over new structures of the same making.
import { isTypedArray, type TypedArray } from "../../formats/states/packing.ts";
import { SumTree } from "../../runtime/structures/sum-tree.ts";

/** Structures that others make as a run goes on, so that a new memory has none to write over. */
const LATE = [SumTree];

export type Image =
  | number
  | string
  | boolean
  | null
  | undefined
  | TypedArray
  | Image[]
  /** Code, or a structure that was met before. */
  | { readonly kind: "kept" }
  | { readonly kind: "map"; readonly entries: [Image, Image][] }
  | { readonly kind: "structure"; readonly fields: [string, Image][]; readonly late: number };

/** The image was taken of structures with other fields. */
export class Misfit extends Error {}

/** Unless `detached`, it shares its typed arrays with `value`, so it must be used before that changes. */
export function imageOf(value: unknown, seen = new Set<unknown>(), detached = false): Image {
  if (typeof value === "function" || seen.has(value)) return { kind: "kept" };
  if (typeof value !== "object" || value === null) return value as Image;
  if (isTypedArray(value)) return detached ? value.slice() : value;
  if (Array.isArray(value)) return value.map((item) => imageOf(item, seen, detached));
  seen.add(value);
  const within = <K>([key, item]: [K, unknown]): [K, Image] => [key, imageOf(item, seen, detached)];
  if (value instanceof Map) return { kind: "map", entries: [...value].map(within) };
  const late = LATE.findIndex((kind) => value instanceof kind);
  return { kind: "structure", fields: Object.entries(value).map(within), late };
}

/** Gives `target`, changed in place wherever it can be, since others may hold it. */
export function overwrite(target: unknown, image: Image): unknown {
  if (typeof image !== "object" || image === null) return image;
  if (isTypedArray(image)) {
    const fits = isTypedArray(target) && target.constructor === image.constructor && target.length === image.length;
    if (!fits) return image.slice();
    target.set(image);
    return target;
  }
  if (Array.isArray(image)) {
    const items = Array.isArray(target) ? target : [];
    items.length = image.length;
    for (const [i, item] of image.entries()) items[i] = overwrite(items[i], item);
    return items;
  }
  switch (image.kind) {
    case "kept":
      return target;
    case "map":
      return new Map(image.entries.map(([key, item]) => [key, overwrite(undefined, item)]));
    case "structure": {
      const structure = (target ?? (image.late >= 0 ? new LATE[image.late]() : {})) as Record<string, unknown>;
      const names = image.fields.map(([name]) => name).join();
      if (Object.keys(structure).join() !== names) throw new Misfit(`no structure has the fields ${names}`);
      for (const [name, item] of image.fields) structure[name] = overwrite(structure[name], item);
      return structure;
    }
  }
}
