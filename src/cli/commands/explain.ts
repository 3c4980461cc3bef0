// `pushout explain`
import { explain as explanation } from "../../simulation/prepare.ts";
import { type ModelOptions, openModel } from "../load.ts";
import { stdout } from "../output/sink.ts";

export function explain(path: string, options: ModelOptions): void {
  stdout.write(`${explanation(openModel(path, options)).trimEnd()}\n`);
}
