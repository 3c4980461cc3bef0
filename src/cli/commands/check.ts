// `pushout check`
import { prepare } from "../../simulation/prepare.ts";
import { type ModelOptions, openData, openModel } from "../load.ts";
import { warn } from "../output/messages.ts";
import { stdout } from "../output/sink.ts";

export function check(path: string, options: ModelOptions): void {
  const model = openModel(path, options);
  warn(prepare(model, openData(model)).warnings);
  stdout.write(`${path}: no faults\n`);
}
