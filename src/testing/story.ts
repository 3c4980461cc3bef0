// A counterexample, told in the model's own terms.
import type { Model } from "../model/model.ts";
import type { Firing, State } from "../model/state.ts";
import { showValue } from "../model/text/show.ts";
import { read } from "../reference/parts.ts";
import type { Violation } from "./claims.ts";
import { blockName, type MoveEvent, type MoveResult } from "./moves.ts";
import type { TimedState } from "./real-runs.ts";

const listed = (title: string, lines: readonly string[]) => [
  `  ${title}`,
  ...(lines.length > 0 ? lines : ["nothing"]).map((line) => `    ${line}`),
];

export function story(
  model: Model,
  { state: before, time }: TimedState,
  outcome: MoveResult,
  { verdict }: Violation,
): string {
  const { objects } = model.schema;
  const { state: after, events } = outcome;
  // Parts are numbered from 1 within each object, as they are first met.
  const numbers = before.births.map((parts) => new Map(parts.map((part, row) => [part, row + 1])));
  const label = (object: number, part: number) => {
    if (!numbers[object].has(part)) numbers[object].set(part, numbers[object].size + 1);
    return `${objects[object].name} ${numbers[object].get(part)}`;
  };
  const lines = (state: State) => [
    ...objects.flatMap(({ fields }, object) =>
      state.births[object].map((part) => {
        const cells = fields.map(({ name, type }, field) => {
          const value = read(state, object, field, part);
          return `${name} = ${type.kind === "part" ? label(type.object, value as number) : showValue(value, type)}`;
        });
        return label(object, part) + (cells.length > 0 ? `: ${cells.join(", ")}` : "");
      }),
    ),
    ...model.vars.map(({ name, type }, index) => `${name} = ${showValue(state.vars[index], type)}`),
  ];
  const firing = ({ rule, matched }: Firing) => {
    const { name, pattern } = model.rules[rule];
    const parts = pattern.atoms.map((atom, i) => `${atom.name && `${atom.name} = `}${label(atom.object, matched[i])}`);
    return `rule ${name} fires${parts.length > 0 ? ` for ${parts.join(", ")}` : ""}`;
  };
  const told = (event: MoveEvent) =>
    "block" in event ? [`block ${blockName(model, event.block)} runs`] : event.firings.map(firing);

  const [first, ...rest] = events;
  const rules = "block" in first ? [] : first.firings.map(({ rule }) => model.rules[rule].name);
  const culprit =
    "block" in first
      ? `block ${blockName(model, first.block)}`
      : `${rules.length > 1 ? "a round of" : "rule"} ${[...new Set(rules)].join(" and ")}`;
  return [
    `${culprit} ${verdict}`,
    ...listed(time > 0 ? `before, at time ${time}:` : "before:", lines(before)),
    ...listed(rules.length > 1 ? "all at once:" : "the step:", told(first)),
    ...(rest.length > 0 ? listed("which sets off:", rest.flatMap(told)) : []),
    ...listed("after:", lines(after)),
  ].join("\n");
}
