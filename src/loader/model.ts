// A model from disk: its file and those that it imports, parsed and checked.
import { realpathSync } from "node:fs";
import { check } from "../frontend/check/check.ts";
import { resolveImports } from "../frontend/language/imports.ts";
import { tooLarge } from "../frontend/language/parse.ts";
import { InputError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Model } from "../model/model.ts";
import type { Overrides } from "../model/syntax.ts";
import { readUpTo } from "./bytes.ts";
import { labelsOnDisk } from "./labels.ts";
import { isModule, loadModule } from "./module.ts";
import { systemReason } from "./system-errors.ts";

export function readModelText(path: string): string {
  try {
    const bytes = readUpTo(path, LIMITS.modelBytes);
    if (!bytes) throw tooLarge(path);
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const encoding = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new InputError({
      message: `cannot read "${path}": ${encoding ? "it is not UTF-8 text" : systemReason(error)}`,
    });
  }
}

function identify(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // Reading it will say what is wrong.
    return path;
  }
}

/** Each file's text is put in `sources` as it is read, so that a fault can be shown with its line. */
export function loadModel(path: string, overrides?: Overrides, sources = new Map<string, string>()): Model {
  const read = (file: string) => {
    const text = readModelText(file);
    sources.set(file, text);
    return text;
  };
  if (isModule(path)) return loadModule(path, overrides, read);
  return check(resolveImports(path, read, identify), overrides, path, labelsOnDisk);
}
