// JSON text, with faults reported as a data file's.
import { InputError, type Place } from "../model/errors.ts";

type TextPosition = Pick<Place, "line" | "column">;

export function positionAfter({ line, column }: TextPosition, text: string): TextPosition {
  const lines = text.split("\n");
  return { line: line + lines.length - 1, column: (lines.length > 1 ? 1 : column) + lines[lines.length - 1].length };
}

export class JsonFile {
  readonly name: string;
  readonly root: unknown;

  /** `origin` is where `text` begins, if it is a later piece of the file. */
  constructor(text: string, name: string, origin = { line: 1, column: 1 }) {
    this.name = name;
    const at = (offset: number, message: string) => {
      return new InputError({ place: { file: name, ...positionAfter(origin, text.slice(0, offset)) }, message });
    };
    try {
      this.root = JSON.parse(text);
    } catch (error) {
      const [, reason, offset] = /^(.*?)(?: in JSON)?(?: at position (\d+).*)?$/s.exec((error as Error).message) ?? [];
      const message = `not valid JSON: ${reason.replace(/\s+/g, " ")}`;
      throw offset === undefined ? this.fault(message) : at(Number(offset), message);
    }
    const repeated = repeatedKey(text);
    if (repeated) throw at(repeated.offset, `"${repeated.key}" is given twice`);
  }

  fault(message: string, mend?: string): InputError {
    return new InputError({ place: { file: this.name, line: 0, column: 0 }, message, mend });
  }

  object(value: unknown, what: string): Map<string, unknown> {
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return new Map(Object.entries(value));
    throw this.fault(`${what} must be a JSON object, not ${brief(value)}`);
  }

  list(value: unknown, what: string): unknown[] {
    if (Array.isArray(value)) return value;
    throw this.fault(`${what} must be a list, not ${brief(value)}`);
  }

  text(value: unknown, what: string): string {
    if (typeof value === "string") return value;
    throw this.fault(`${what} must be a string, not ${brief(value)}`);
  }
}

export function brief(value: unknown): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "a list" : "an object";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value ?? "nothing");
  return text.length > 40 ? `${text.slice(0, 40)}…` : text;
}

/** `JSON.parse` keeps the last of two equal keys and says nothing, which would lose a table or a field. */
function repeatedKey(text: string): { key: string; offset: number } | undefined {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: quoted, 2: colon, index } of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon) {
      const key = quoted.includes("\\") ? JSON.parse(quoted) : quoted.slice(1, -1);
      if (open[open.length - 1].has(key)) return { key, offset: index };
      open[open.length - 1].add(key);
    }
  }
  return undefined;
}
