// The model that a command line names, and its data.
import { type OverrideTexts, overrideSources, parseOverrides } from "../frontend/language/overrides.ts";
import { loadData, readText } from "../loader/data.ts";
import { loadModel } from "../loader/model.ts";
import type { Model } from "../model/model.ts";
import { sources, warn } from "./output/messages.ts";

/** The flags of `modelCommand`. */
export type ModelOptions = Omit<OverrideTexts, "rule_order"> & { readonly ruleOrder?: string };

export interface StartOptions {
  readonly init?: string;
  readonly resume?: string;
}

/** Prints the checker's warnings. */
export function openModel(path: string, options: ModelOptions): Model {
  const texts = { ...options, rule_order: options.ruleOrder };
  for (const [flag, text] of overrideSources(texts)) sources.set(flag, text);
  const model = loadModel(path, parseOverrides(texts), sources);
  warn(model.warnings);
  return model;
}

/** The model's own files, if no other has been read yet. */
export const modelFiles = () => [...sources].flatMap(([name, text]) => (name.startsWith("--") ? [] : { name, text }));

export function read(file: Parameters<typeof readText>[0]): string {
  const text = readText(file);
  sources.set(file.path, text);
  return text;
}

export function openData(model: Model): ReturnType<typeof loadData> {
  const data = loadData(model);
  for (const [path, text] of data) sources.set(path, text);
  return data;
}
