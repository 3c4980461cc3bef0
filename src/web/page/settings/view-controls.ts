// The choice of a layout and of what gives the colour.
import type { Picture, ViewChoice } from "../../worker/picture.ts";
import { byId, fill, labelled, select } from "../dom.ts";
import { asOptions } from "./fields.ts";

export function showViewChoice(
  { layout, layouts, choices, layers }: Picture,
  change: (view: ViewChoice) => void,
): void {
  const shown = layers.map(({ colouring }) => colouring.name);
  const outline = JSON.stringify([layout, layouts, choices, shown]);
  const panel = byId("view");
  if (panel.dataset.outline === outline && panel.hasChildNodes()) return;
  panel.dataset.outline = outline;
  const objectOf = (name: string) => name.split(".")[0];
  const colours = [...new Set(choices.map(objectOf))].map((object) => {
    const own = choices.filter((name) => objectOf(name) === object);
    const options = [
      ["", "no colour"],
      ...own.map((name) => [name, name === object ? "how many" : name.slice(object.length + 1)] as const),
    ] as const;
    const pick = (name: string) => {
      const kept = [...shown.filter((other) => objectOf(other) !== object), name];
      change({ layout, colour: choices.filter((choice) => kept.includes(choice)) });
    };
    return labelled(
      `${object} by`,
      select(`colour ${object}`, options, shown.find((name) => own.includes(name)) ?? "", pick),
    );
  });
  const relayout = (kind: string) => change({ layout: layouts.find((one) => one === kind) });
  fill(panel, labelled("Layout", select("layout", asOptions(layouts), layout, relayout)), ...colours);
}
