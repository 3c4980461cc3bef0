// The model that a command line names, and its data.
import type { Start } from "../experiment/design.ts";
import type { Origin } from "../formats/states/checkpoint.ts";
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
  /** The record that these and the other flags come from. */
  readonly from?: string;
}

/** A model, and what its runs start from. */
export interface OpenedModel {
  /** The file with the command's flags. Records know a model by the hash of this one. */
  readonly written: Model;
  /** What is run: `written`, with `kept`. */
  readonly model: Model;
  readonly files: ReturnType<typeof modelFiles>;
  readonly start?: Start;
  /** The params and schedule that a checkpoint has otherwise than `written`. */
  readonly kept?: OverrideTexts;
  /** The seed and run that wrote a checkpoint. */
  readonly origin?: Origin;
}

export function loadWith(path: string, texts: OverrideTexts): Model {
  for (const [flag, text] of overrideSources(texts)) sources.set(flag, text);
  return loadModel(path, parseOverrides(texts), sources);
}

/** Prints the checker's warnings. */
export function openModel(path: string, options: ModelOptions): Model {
  const model = loadWith(path, { ...options, rule_order: options.ruleOrder });
  warn(model.warnings);
  return model;
}

/** For runs that start from the model's `init` blocks. */
export function openPlain(path: string, options: ModelOptions): OpenedModel {
  const model = openModel(path, options);
  return { written: model, model, files: modelFiles() };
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
