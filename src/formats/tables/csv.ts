import type { Value } from "../../algebra/csets/schema.ts";

function cell(value: Value | undefined): string {
  if (value === undefined) return "";
  if (typeof value !== "string") return String(Number(value));
  // The quotes also tell an empty string from a missing value.
  return /^$|[",\r\n]|^\s|\s$/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}

export const csvLine = (values: readonly (Value | undefined)[]): string => `${values.map(cell).join(",")}\n`;
