// What a sweep or a fit and its workers leave for each other in Redis. All of it is data: a design is stored once with the
// text of its files, a job names a batch of it, and results wait in a hash under their job's id.
import { InputError } from "../../../model/errors.ts";
import { type Design, holdsFunctions, type Start } from "../../design.ts";
import type { FitProblem } from "../../fit/problem.ts";
import type { Work } from "../thread.ts";
import { decode, encode } from "../wire.ts";

export interface QueueJob {
  readonly sweep: string;
  readonly batch: Work;
}

/** Another version might give other runs, so each has a queue of its own. */
export const queueName = (version: string): string => `pushout-${version}`;
export const designKey = (sweep: string): string => `pushout:${sweep}:design`;
export const resultsKey = (sweep: string): string => `pushout:${sweep}:results`;

/** Seconds after which Redis forgets a sweep that was killed. */
export const LIFETIME = 24 * 3600;

const FILE = "file:";

/** The fields of the design's hash. */
export function pack({ data, start, ...rest }: (Design | FitProblem) & Pick<Design, "start">): Record<string, string> {
  if (holdsFunctions(rest.declarations)) {
    throw new InputError({
      message: "a model with TypeScript functions cannot go on a queue, which carries no code",
      mend: "write the functions as expressions, or use --shard",
    });
  }
  if (start?.kind === "resume") {
    const message = "a checkpoint cannot go on a queue, since it holds the engine's own memory";
    throw new InputError({ message, mend: "use --shard, or start from a saved state with --init" });
  }
  const files = [...data].map(([path, text]) => [FILE + path, text]);
  return Object.fromEntries([["design", encode(rest)], ...(start ? [["start", encode(start)]] : []), ...files]);
}

/** The keys under which a syntax tree holds free text, which never enters generated code. */
const TEXTS = ["text", "file", "path"];
const OPERATOR = /^(or|and|not|[=!<>+-]=|[-+*/%^<>=])$/;

/** Whether there is text only where the parser could have put it. The compiler writes numbers and operators out. */
function isPlainData(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return typeof node !== "string";
  const { kind } = node as { kind?: unknown };
  return Object.entries(node).every(([key, value]) => {
    if (key === "kind") return typeof value === "string" && /^\w+$/.test(value) && value !== "function";
    if (key === "op") return typeof value === "string" && OPERATOR.test(value);
    if (TEXTS.includes(key) || (key === "value" && kind === "string")) return typeof value === "string";
    return isPlainData(value);
  });
}

export function unpack({ design, start, ...files }: Record<string, string>): Design | FitProblem {
  if (design === undefined) throw new Error("its sweep has ended");
  const rest = decode<Omit<Design, "data" | "start"> | Omit<FitProblem, "data">>(design);
  // Settings are text, and go through the parser.
  if (!isPlainData({ ...rest, settings: [] })) throw new Error("its model is not plain data");
  const data = new Map(Object.entries(files).map(([field, text]) => [field.slice(FILE.length), text]));
  // A first state only fills the store's arrays, and never enters generated code.
  const first = start === undefined ? undefined : decode<Start>(start);
  if (first && first.kind !== "init") throw new Error("its first state is not plain data");
  return { ...rest, data, ...(first && { start: first }) };
}
