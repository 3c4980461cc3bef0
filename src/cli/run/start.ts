// `--init` and `--resume`: the file that runs start from.
import { existsSync } from "node:fs";
import type { Start } from "../../experiment/design.ts";
import { type Origin, readCheckpoint } from "../../formats/states/checkpoint.ts";
import { readBytes } from "../../loader/data.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { varsPath } from "../../simulation/states/acset-state.ts";
import { read, type StartOptions } from "../load.ts";
import { say } from "../output/messages.ts";

export { begin } from "../../experiment/start.ts";

function stateIn(path: string, model: Model): Start {
  const state = { kind: "init", path, text: read({ path }) } as const;
  if (model.vars.length === 0) return state;
  const beside = { path: varsPath(path) };
  if (existsSync(beside.path)) return { ...state, vars: { ...beside, text: read(beside) } };
  say(`note: there is no "${beside.path}", so the vars have their first values`);
  return state;
}

/** `origin` is the seed and run that wrote a checkpoint. */
export function openStart({ init, resume: path }: StartOptions, model: Model): { start?: Start; origin?: Origin } {
  if (path === undefined) return init === undefined ? {} : { start: stateIn(init, model) };
  const bytes = readBytes(path, LIMITS.checkpointBytes);
  return { start: { kind: "resume", path, bytes }, origin: readCheckpoint(bytes, path).portable.origin };
}

export function noteBranches({ seed, run }: Origin): void {
  say(
    `note: these runs branch from the checkpoint; only run ${run} of seed ${seed}, unchanged, is its exact continuation`,
  );
}
