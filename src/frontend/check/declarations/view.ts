// The `view` declarations, merged. Whether a layout fits, and a colour fits the layout, depends on the state.
import { REAL } from "../../../model/expressions.ts";
import { LAYOUTS, type View } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { constantSite } from "../expressions/sites.ts";
import { listed, refuse } from "../report.ts";
import type { CheckContext } from "../scope.ts";
import { ofKind, whereIs } from "../symbols.ts";
import { choice } from "./schedule.ts";

function colouring({ object, field }: Syntax.Colouring, { symbols }: CheckContext): string {
  const { objects } = symbols.schema;
  const found = objects.find(({ name }) => name === object.text);
  if (!found) {
    const names = objects.map(({ name }) => name);
    refuse(object.place, `there is no object "${object.text}"`, didYouMean(object.text, names, "write Object.field"));
  }
  if (!field) return found.name;
  const attributes = found.fields.flatMap(({ name, type }) => (type.kind === "part" ? [] : name));
  if (attributes.includes(field.text)) return `${found.name}.${field.text}`;
  const known = attributes.length > 0 ? `use ${listed(attributes, "or")}` : `write "${found.name}" alone`;
  return refuse(
    field.place,
    `${found.name} has no attribute "${field.text}"`,
    didYouMean(field.text, attributes, known),
  );
}

function entry(syntax: Syntax.ViewEntry, context: CheckContext): View {
  switch (syntax.kind) {
    case "layout":
      return { layout: choice(syntax.value, '"layout"', LAYOUTS) };
    case "colour":
      return { colour: context.report.each(syntax.colourings, (one) => colouring(one, context)) };
    case "speed": {
      const what = "the speed of a view";
      const speed = context.scope(constantSite(what)).constant(syntax.value, REAL, what).value as number;
      if (speed > 0 && speed < Infinity) return { speed };
      return refuse(syntax.value.place, `"speed" cannot be ${speed}`, "give a finite number above 0");
    }
  }
}

export function view(context: CheckContext): View {
  const entries = ofKind(context.declarations, "view").flatMap(({ entries }) => entries);
  const parts = context.report.sound(entries, (syntax) => {
    const first = entries.find(({ kind }) => kind === syntax.kind) ?? syntax;
    if (first === syntax) return entry(syntax, context);
    return refuse(
      syntax.place,
      `the view already has "${syntax.kind}"${whereIs(first.place, syntax.place)}`,
      "remove one",
    );
  });
  return Object.assign({}, ...parts);
}
