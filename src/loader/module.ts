// A model from a TypeScript or JavaScript module: its default export, checked again with the overrides.
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { checkBuilt } from "../frontend/builder/checked.ts";
import { InputError, type Place } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { Overrides } from "../model/syntax.ts";

export const isModule = (path: string): boolean => /\.[cm]?[jt]s$/.test(path);

/** The first line of the module that the error names. */
function placeIn(file: string, { stack = "" }: Error): Place {
  const [, line = 0, column = 0] = /^(?:\?[^:]*)?:(\d+):(\d+)/.exec(stack.split(file)[1] ?? "") ?? [];
  return { file, line: Number(line), column: Number(column) };
}

/** The module has its own copy of the library, so its errors are known by name. */
function asInputError(thrown: unknown, file: string): InputError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  if (error.name === "InputError") return new InputError(...(error as InputError).diagnostics);
  const message = error.message.replace(/\nRequire stack:.*/s, "").replace(/^Transform failed.*\n.*? ERROR: /, "");
  const place = placeIn(file, error);
  if (message.startsWith("Top-level await")) {
    return new InputError({ place, message: "a model's module cannot await", mend: "read files synchronously" });
  }
  const mend = /^Cannot find module 'pushout/.test(message) ? "install pushout in the model's project" : undefined;
  return new InputError({ place, message, mend });
}

function declarationsIn(file: string): Model["declarations"] | undefined {
  // tsx's `require` takes a module of either kind, whatever its project's "type", and needs no loader thread.
  const tsx: typeof import("tsx/cjs/api") = createRequire(import.meta.url)("tsx/cjs/api");
  // A fixed namespace lets tsx reuse what it compiled in earlier runs.
  const scoped = tsx.register({ namespace: "pushout" });
  try {
    const exported = scoped.require(file, import.meta.url)?.default;
    return (typeof exported?.build === "function" ? exported.build() : exported)?.declarations;
  } catch (error) {
    throw asInputError(error, file);
  } finally {
    scoped.unregister();
  }
}

/** `read` refuses a file that cannot be read, and keeps its text for diagnostics. */
export function loadModule(path: string, overrides: Overrides | undefined, read: (file: string) => string): Model {
  read(path);
  const file = realpathSync(path);
  read(file);
  const declarations = declarationsIn(file);
  if (Array.isArray(declarations)) return checkBuilt(declarations, overrides);
  throw new InputError({
    place: { file: path, line: 0, column: 0 },
    message: "the module's default export is not a model",
    mend: "end it with: export default model(schema).rule(...).build()",
  });
}
