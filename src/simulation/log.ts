// Steps as `--events` writes them: in the model's own names.
import type { Place } from "../model/errors.ts";
import type { Atom, Model } from "../model/model.ts";
import { readable } from "../runtime/scheduling/instants.ts";
import type { Step } from "./host.ts";

export interface LoggedPart {
  /** The atom's name in the rule, if it has one. */
  readonly name: string;
  readonly object: string;
  /** Its birth number. */
  readonly part: number;
}

export type LoggedEvent = { readonly time: number } & (
  | { readonly rule: string; readonly matched: readonly LoggedPart[]; readonly created: readonly LoggedPart[] }
  | { readonly block: string; readonly place: Place }
);

export function loggedPart(
  { objects }: Model["schema"],
  { name, object }: Pick<Atom, "name" | "object">,
  part: number,
): LoggedPart {
  return { name, object: objects[object].name, part };
}

export function eventsOf({ rules, blocks, schema }: Model, step: Step): LoggedEvent[] {
  const time = readable(step.time);
  if (step.kind === "flow") return [];
  if (step.kind === "block") return [{ time, block: blocks[step.block].kind, place: blocks[step.block].place }];
  return step.firings.map(({ rule, matched, created, creations }) => ({
    time,
    rule: rules[rule].name,
    matched: matched.map((part, i) => loggedPart(schema, rules[rule].pattern.atoms[i], part)),
    created: created.map((part, i) =>
      loggedPart(schema, rules[rule].creations[creations[i]]?.atom ?? { name: "", object: -1 - creations[i] }, part),
    ),
  }));
}
