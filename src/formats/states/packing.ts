// Plain data with typed arrays in it, as compressed bytes: the length of some JSON, the JSON, and then the arrays.
import { deflateSync, inflateSync } from "fflate/browser";

const ARRAYS = { Uint8Array, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array, Float32Array, Float64Array };
export type TypedArray = InstanceType<(typeof ARRAYS)[keyof typeof ARRAYS]>;

/** What JSON cannot hold. */
type Tag =
  | { readonly $: "undefined" }
  | { readonly $: "number"; readonly text: string }
  | { readonly $: keyof typeof ARRAYS; readonly at: number; readonly length: number };

export const isTypedArray = (value: unknown): value is TypedArray => ArrayBuffer.isView(value);

/** With all first bytes together, then all second ones and so on, numbers of like size compress well. */
function transpose(from: Uint8Array, to: Uint8Array, rows: number, columns: number): void {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) to[column * rows + row] = from[row * columns + column];
  }
}

const bytesOf = ({ buffer, byteOffset, byteLength }: TypedArray) => new Uint8Array(buffer, byteOffset, byteLength);

/** No object in `value` may have the key `$`. */
export function pack(value: unknown): Uint8Array {
  const arrays: { array: TypedArray; at: number }[] = [];
  let size = 0;
  const tagged = (_: string, item: unknown): unknown => {
    if (item === undefined) return { $: "undefined" };
    if (Object.is(item, -0)) return { $: "number", text: "-0" };
    if (typeof item === "number" && !Number.isFinite(item)) return { $: "number", text: String(item) };
    if (!isTypedArray(item)) return item;
    const at = size;
    arrays.push({ array: item, at });
    size += item.byteLength;
    return { $: item[Symbol.toStringTag], at, length: item.length };
  };
  const json = new TextEncoder().encode(JSON.stringify(value, tagged));
  const plain = new Uint8Array(4 + json.length + size);
  new DataView(plain.buffer).setUint32(0, json.length, true);
  plain.set(json, 4);
  for (const { array, at } of arrays) {
    transpose(bytesOf(array), plain.subarray(4 + json.length + at), array.length, array.BYTES_PER_ELEMENT);
  }
  return deflateSync(plain, { level: 1 });
}

export function unpack(bytes: Uint8Array): unknown {
  const plain = inflateSync(bytes);
  const end = 4 + new DataView(plain.buffer, plain.byteOffset).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(plain.subarray(4, end)), (_, item) => {
    if (item?.$ === undefined) return item;
    const tag: Tag = item;
    if (tag.$ === "undefined") return undefined;
    if (tag.$ === "number") return Number(tag.text);
    const array = new ARRAYS[tag.$](tag.length);
    transpose(plain.subarray(end + tag.at), bytesOf(array), array.BYTES_PER_ELEMENT, array.length);
    return array;
  });
}
