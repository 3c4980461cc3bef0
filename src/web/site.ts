// What the command hands to the page, and how a model is read with no disk.

import { type DataFiles, dataPaths, Source } from "../formats/data.ts";
import { readObservations } from "../formats/tables/series.ts";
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
  /** Those that the command could not read, each with the reason. */
  readonly unread?: NamedTexts;
  /** The one of `files` whose values are drawn as points over the charts. */
  readonly observed?: string;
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
  /** Why the server cannot read the model's file just now. `model` is then the last that it could. */
  readonly trouble?: string;
}

export const PLAIN: PageSettings = { seed: 1, set: [] };

export function readModel(name: string, read: (path: string) => string, { set, update, until }: PageSettings): Model {
  const overrides = parseOverrides({ set: set.map((pair) => pair.join("=")), update, until });
  return check(resolveImports(name, read), overrides, name);
}

export function fileOf({ name, text, files, unread = [] }: ModelFiles, path: string): string {
  const named = (all: NamedTexts) => all.find(([known]) => known === path)?.[1];
  const reason = named(unread);
  if (reason !== undefined) throw new InputError({ message: reason });
  const found = path === name ? text : named(files);
  if (found !== undefined) return found;
  throw new InputError({
    message: `this page has no file "${path}"`,
    mend: '"pushout play" gives it the files that the saved model names, and those named by --set',
  });
}

export const modelOf = (source: ModelFiles, settings: PageSettings): Model =>
  readModel(source.name, (path) => fileOf(source, path), settings);

/** The data to draw over the charts, if the page was given any, with the reader's notes. */
export function observedOf(source: ModelFiles, { observables, schedule }: Model) {
  if (source.observed === undefined) return { notes: [] };
  const table = new Source(source.observed, fileOf(source, source.observed));
  const names = observables.map(({ name }) => name);
  return { data: readObservations(table, names, schedule.start), notes: table.notes };
}

export const dataOf = (source: ModelFiles, model: Model): DataFiles =>
  new Map(dataPaths(model).map(({ path }) => [path, fileOf(source, path)]));
