// Designs and results as one line of JSON, for a disk or a queue. No number changes on the way.
import { isTypedArray } from "../../formats/states/packing.ts";
import type { RunResult } from "../design.ts";

const isSpecial = (value: unknown) => typeof value === "number" && (!Number.isFinite(value) || Object.is(value, -0));

function spell(_key: string, value: unknown): unknown {
  if (isTypedArray(value)) return Array.from(value);
  return isSpecial(value) ? { $number: value === 0 ? "-0" : String(value) } : value;
}

const revive = (_key: string, value: { $number?: string } | null) =>
  value?.$number === undefined ? value : Number(value.$number);

/** Some readers of lines take U+2028 and U+2029 for line breaks. */
export const encode = (value: unknown): string =>
  JSON.stringify(value, spell).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

export const decode = <T>(text: string): T => JSON.parse(text, text.includes('"$number"') ? revive : undefined);

/** JSON has made each missing value null. */
const withMissing = <T>(values: readonly T[]) => values.map((value) => value ?? undefined);

export const restored = (result: RunResult): RunResult => ({
  ...result,
  columns: result.columns.map(withMissing),
  ...(result.afterStop && { afterStop: withMissing(result.afterStop) }),
});
