// Entire models to and from text, with no file system.

import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { requireModel } from "../../model/values/typed.ts";
import { check } from "../check/check.ts";
import { resolveImports } from "./imports.ts";
import { print } from "./print.ts";

export interface ParseOptions {
  /** The name that errors give the text, and that its paths are relative to. Default: "model.rules". */
  readonly file?: string;
  /** The text of each file that it imports, by path. */
  readonly imports?: ReadonlyMap<string, string>;
}

/** The checked model of a `.rules` text. */
export function parseModel(text: string, { file = "model.rules", imports }: ParseOptions = {}): Model {
  const read = (path: string) => {
    const found = path === file ? text : imports?.get(path);
    if (found !== undefined) return found;
    throw new InputError({ message: `cannot read "${path}": it is not among the "imports" that were given` });
  };
  return check(resolveImports(file, read), {}, file);
}

/** A `.rules` file that runs as the model does. One that holds a plain function is refused. */
export const printModel = (model: Model): string => print(requireModel(model).declarations);
