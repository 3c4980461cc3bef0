// A model and its settings in the fragment of an address, which a browser sends to no server.
import { InputError } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { PageSettings } from "../../site.ts";

export interface SharedModel {
  readonly name: string;
  readonly text: string;
  readonly settings: PageSettings;
  /** Whether its imports and data are those of the examples. */
  readonly library?: boolean;
}

/** Room for the largest model, with its escapes. */
const MOST_BYTES = 3 * LIMITS.modelBytes;

const isText = (value: unknown) => typeof value === "string";
const isOptional = (value: unknown) => value === undefined || isText(value);

/** Takes what it knows from JSON that anyone may have written, and throws if that is not all there. */
export function sharedFrom(json: string): SharedModel {
  const { name, text, settings, library } = JSON.parse(json) as SharedModel;
  const { seed, set, update, until, versus } = settings;
  const sound =
    [name, text].every(isText) &&
    [update, until, versus?.param].every(isOptional) &&
    Number.isSafeInteger(seed) &&
    seed >= 0 &&
    set.every((pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isText)) &&
    (versus === undefined || isText(versus.value));
  if (!sound) throw new TypeError("not a model with its settings");
  return { name, text, settings: { seed, set, update, until, versus }, library: library === true || undefined };
}

export async function pack(shared: SharedModel): Promise<string> {
  const packed = new Blob([JSON.stringify(shared)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function unpack(packed: string): Promise<SharedModel> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new RangeError("too large");
      controller.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const plain = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
    return sharedFrom(await new Response(plain).text());
  } catch {
    const why = size > MOST_BYTES ? "holds more than a model can" : "is damaged or cut short";
    throw new InputError({ message: `This link ${why}.` });
  }
}
