// What the command hands to the page, and how a model is read with no disk.

import { check } from "../frontend/check/check.ts";
import { resolveImports } from "../frontend/language/imports.ts";
import { parseOverrides } from "../frontend/language/overrides.ts";
import { InputError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";

export type NamedTexts = readonly (readonly [name: string, text: string])[];

export interface ModelFiles {
  readonly name: string;
  readonly text: string;
  /** Its imports and data, by their paths from its own folder. */
  readonly files: NamedTexts;
}

/** As the flags of `pushout run` take them. */
export interface PageSettings {
  readonly seed: number;
  readonly set: NamedTexts;
  readonly update?: string;
  readonly until?: string;
  /** A second run, which differs in this param or, without one, in its update regime. */
  readonly versus?: { readonly param?: string; readonly value: string };
}

export interface SiteData {
  readonly model?: { readonly source: ModelFiles; readonly settings: PageSettings };
  /** Whether a server will say when the model is saved. */
  readonly live: boolean;
}

export const PLAIN: PageSettings = { seed: 1, set: [] };

export function readModel(name: string, read: (path: string) => string, { set, update, until }: PageSettings): Model {
  const overrides = parseOverrides({ set: set.map((pair) => pair.join("=")), update, until });
  return check(resolveImports(name, read), overrides, name);
}

export function fileOf({ name, text, files }: ModelFiles, path: string): string {
  const found = path === name ? text : files.find(([known]) => known === path)?.[1];
  if (found !== undefined) return found;
  throw new InputError({
    message: `this page has no file "${path}"`,
    mend: '"pushout play" gives it the files that the saved model names, and those named by --set',
  });
}

export const modelOf = (source: ModelFiles, settings: PageSettings): Model =>
  readModel(source.name, (path) => fileOf(source, path), settings);
