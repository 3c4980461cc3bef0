// Reads a model's data files from disk, so that nothing after this needs one.
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { type DataFiles, type DataPath, dataPaths } from "../formats/data.ts";
import { InputError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Model } from "../model/model.ts";
import { EXAMPLE } from "../model/text/paths.ts";
import { readUpTo } from "./bytes.ts";
import { systemReason } from "./system-errors.ts";

const over = (limit: number) => `it has over ${limit / 2 ** 20} MB`;
const NOT_TEXT = "it is not UTF-8 text";
const SPREADSHEET = /\.(csv|tsv|txt|xlsx?|ods)(\.gz)?$/i;
/** .NET declares UTF-16 in files that it saves as UTF-8. */
const XML_ENCODING = /^<\?xml[^>]*\sencoding\s*=\s*["'](?!utf)([\w.:-]+)/i;
const REASONS = new Map([
  ["Z_BUF_ERROR", "its gzip data is cut short"],
  ["Z_DATA_ERROR", "its gzip data is damaged"],
  ["ERR_BUFFER_TOO_LARGE", `${over(LIMITS.dataBytes)} once unpacked`],
  ["ERR_ENCODING_INVALID_ENCODED_DATA", NOT_TEXT],
  ["ERR_ENCODING_NOT_SUPPORTED", "it declares an encoding that is not known"],
]);

type NamedFile = { readonly path: string; readonly place?: DataPath["place"] };

/** `example:name` is a file of the package's own `rules/` folder. */
function located(path: string): string {
  if (!path.startsWith(EXAMPLE)) return path;
  const name = encodeURIComponent(basename(path.slice(EXAMPLE.length)));
  return fileURLToPath(new URL(`../../rules/${name}`, import.meta.url));
}

function reading<T>({ path, place }: NamedFile, limit: number, decode: (bytes: Buffer) => T): T {
  try {
    const bytes = readUpTo(located(path), limit);
    if (!bytes) throw new Error(over(limit));
    return decode(bytes);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    const reason = REASONS.get(code) ?? systemReason(error);
    const advice = reason === NOT_TEXT && SPREADSHEET.test(path) ? " (in a spreadsheet, save it as CSV UTF-8)" : "";
    throw new InputError({ place, message: `cannot read "${path}": ${reason}${advice}` });
  }
}

export const readBytes = (path: string, limit: number): Uint8Array => reading({ path }, limit, (bytes) => bytes);

export function readText(file: NamedFile): string {
  return reading(file, LIMITS.dataBytes, (bytes) => {
    const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const plain = gzipped ? gunzipSync(bytes, { maxOutputLength: LIMITS.dataBytes }) : bytes;
    if (plain.includes(0)) throw new Error(NOT_TEXT);
    const declared = XML_ENCODING.exec(plain.toString("latin1", 0, 200))?.[1];
    return new TextDecoder(declared ?? "utf-8", { fatal: true }).decode(plain);
  });
}

export function loadData(model: Model): DataFiles {
  return new Map(dataPaths(model).map((named) => [named.path, readText(named)]));
}
