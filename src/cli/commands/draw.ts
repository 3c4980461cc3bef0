// `pushout draw`
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { modelSvg, ruleSvg, type SceneOptions, scene, sceneSvg, schemaSvg } from "../../render/index.ts";
import { momentText } from "../../render/text.ts";
import { prepare } from "../../simulation/prepare.ts";
import { Run } from "../../simulation/run.ts";
import { claimFigure } from "../figures/file.ts";
import { newSeed } from "../invocation.ts";
import { type ModelOptions, openData, openModel } from "../load.ts";
import { OutputFiles } from "../output/file.ts";
import { sources, warn } from "../output/messages.ts";
import { stdout } from "../output/sink.ts";

interface DrawOptions extends ModelOptions, SceneOptions {
  readonly schema?: boolean;
  readonly rule?: string;
  readonly state?: boolean;
  readonly seed?: number;
  readonly out?: string;
}

const STATE_FLAGS = ["until", "seed", "layout", "colour"] as const;

function diagram(model: Model, { schema, rule: name }: DrawOptions): Promise<string> {
  if (schema) return schemaSvg(model);
  if (name === undefined) return modelSvg(model);
  const all = [...model.rules, ...model.flows];
  const rule = all.find((one) => one.name === name);
  if (rule) return ruleSvg(model, rule);
  const names = all.map((one) => one.name);
  throw new InputError({
    message: `the model has no rule or flow "${name}"`,
    mend: didYouMean(name, names, names.length ? `it has ${names.join(", ")}` : "it has none"),
  });
}

function state(model: Model, data: ReturnType<typeof openData>, options: DrawOptions): string {
  const prepared = prepare(model, data, {});
  warn(prepared.warnings);
  const run = new Run(prepared, { seed: options.seed ?? newSeed(), run: 1 });
  run.advance(options.until === undefined ? 0 : (model.schedule.until ?? 0));
  warn(run.warnings());
  const { instance, vars } = run.state();
  return sceneSvg(scene(model, instance.tables, options.layout ? options : { ...model.view, ...options }), {
    title: momentText(run.time, model.schedule.start),
    vars: model.vars.map((variable, k) => ({ ...variable, value: vars[k] })),
  });
}

export async function draw(path: string, options: DrawOptions): Promise<void> {
  const stray = !options.state && STATE_FLAGS.find((flag) => options[flag] !== undefined);
  if (stray) throw new InputError({ message: `--${stray} is for drawing a state`, mend: "add --state" });
  const model = openModel(path, options);
  const data = options.state && openData(model);
  const save = options.out === undefined ? undefined : claimFigure(new OutputFiles([...sources.keys()]), options.out);
  const svg = data ? state(model, data, options) : await diagram(model, options);
  if (save) await save(svg);
  else stdout.write(svg);
}
