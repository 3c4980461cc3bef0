// Elements are made from nodes and text, never from markup, so a model's text stays text.
import type { Diagnostic, Place } from "../../model/errors.ts";
import { faultsOf } from "../remote.ts";

export type Child = Node | string | undefined | false;

export const present = (children: readonly Child[]) => children.filter((child): child is Node | string => !!child);

export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

export const byId = <E extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as E;

/** Leaves an element alone if it says this already, so that a selection or a screen reader is not disturbed. */
export function say(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export const notify = (text: string): void => say(byId("notice"), text);

export const complain = (error: unknown): void => notify(faultsOf(error)[0].message);

/** Replaces the children, and moves the focus to the new element with the same `name`. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  const name = parent.contains(document.activeElement) && document.activeElement?.getAttribute("name");
  parent.replaceChildren(...present(children));
  if (name) parent.querySelector<HTMLElement>(`[name="${CSS.escape(name)}"]`)?.focus({ preventScroll: true });
}

/** For buttons that are replaced as the run goes, and so may not last from the press to the release. */
export function pressable(name: string, text: string, act: () => void): HTMLButtonElement {
  const onclick = ({ detail }: MouseEvent) => detail === 0 && act();
  return h("button", { type: "button", className: "link", name, onmousedown: act, onclick }, text);
}

export function select(
  name: string,
  options: readonly (readonly [value: string, text: string])[],
  value: string,
  change: (value: string) => void,
): HTMLSelectElement {
  const element = h(
    "select",
    { name },
    ...options.map(([key, text]) => new Option(text, key, key === value, key === value)),
  );
  element.onchange = () => change(element.value);
  return element;
}

/** A control under its label, with a button between them or a slider below. */
export function labelled(label: string, control: HTMLInputElement | HTMLSelectElement, button?: Child, slider?: Child) {
  control.id = `control-${encodeURIComponent(control.name)}`;
  // Where a long name must wrap, it does so after an underscore.
  const words = label.split(/(?<=_)/).flatMap((word, k) => [k > 0 && h("wbr"), word]);
  return h(
    "div",
    { className: "field" },
    h("label", { htmlFor: control.id, title: label }, ...words),
    button,
    control,
    slider,
  );
}

export function swatch(background: string, className = "swatch"): HTMLElement {
  const element = h("i", { className });
  element.style.background = background;
  return element;
}

/** The checker takes what is typed in a box as a flag, and names it so. */
function placeText({ file, line }: Place, model: string): string {
  if (file.startsWith("--")) return `The value of ${file.replace(/^--(set )?/, "")}:`;
  return line < 1 ? file : file === model ? `line ${line}` : `${file}:${line}`;
}

export function faultText({ place, message, mend }: Diagnostic, file: string): Child[] {
  return [place && h("b", {}, `${placeText(place, file)} `), message, mend && h("small", {}, mend)];
}

/** Whole numbers in full, and others to four figures. */
export function figure(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return (size >= 1000 ? WHOLE : FOUR_FIGURES).format(value);
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FOUR_FIGURES = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
