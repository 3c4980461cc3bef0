// The controls for the params and the run. They hold no setting: they show fields, and pass on what is entered.
import type { PageSettings } from "../../site.ts";
import { byId, fill, h, labelled, say, select } from "../dom.ts";
import type { ControlField } from "./fields.ts";

type ChangeSettings = (change: (settings: PageSettings) => PageSettings) => void;

/** It lasts while its field keeps its form, so that the focus, a drag and what is half typed are not disturbed. */
class Control {
  readonly element: HTMLElement;
  private readonly input: HTMLInputElement | HTMLSelectElement;
  private readonly slider: HTMLInputElement | undefined;
  private readonly button = h("button", { type: "button", className: "quiet" });
  /** Whether the box holds something that has not been entered yet. */
  private typing = false;

  constructor(
    private field: ControlField,
    private readonly change: ChangeSettings,
  ) {
    const { name, label, options, wide, slider } = field;
    const enter = () => {
      this.typing = true;
      this.commit();
    };
    this.input = options
      ? select(name, options, field.value, enter)
      : h("input", {
          name,
          className: wide ? "long" : "short",
          spellcheck: false,
          autocomplete: "off",
          oninput: () => {
            this.typing = true;
          },
          onblur: () => this.commit(),
          onkeydown: ({ key }) => void (key === "Enter" && this.commit()),
        });
    if (slider) {
      const range = h("input", { type: "range", name: `slide ${label}`, ariaLabel: `${label} slider` });
      for (const [key, number] of Object.entries(slider)) range.setAttribute(key, String(number));
      range.oninput = () => {
        this.typing = true;
        this.input.value = range.value;
      };
      range.onchange = enter;
      range.onblur = () => this.commit();
      this.slider = range;
    }
    this.button.onclick = () => this.field.button && change(this.field.button.press);
    this.element = labelled(label, this.input, this.button, this.slider);
  }

  show(field: ControlField): void {
    const { value, title = "", placeholder = "", changed = false, button } = field;
    this.field = field;
    this.element.classList.toggle("changed", changed);
    Object.assign(this.input, { title, placeholder });
    Object.assign(this.button, { hidden: !button, title: button?.label ?? "", ariaLabel: button?.label });
    say(this.button, button?.text ?? "");
    if (this.typing) return;
    this.input.value = value;
    if (this.slider) this.slider.value = value;
  }

  commit(): void {
    if (!this.typing) return;
    this.typing = false;
    const { value } = this.input;
    this.change((settings) => this.field.enter(settings, value));
  }
}

export class Controls {
  /** By the form of their fields. */
  private controls = new Map<string, Control>();

  constructor(private readonly change: ChangeSettings) {}

  /** `groups` has the fields by the id of the element that holds them. */
  show(groups: Record<string, readonly ControlField[]>): void {
    const before = this.controls;
    this.controls = new Map();
    for (const [id, fields] of Object.entries(groups)) {
      const elements = fields.map((field) => {
        const form = JSON.stringify([field.name, field.options, field.wide, field.slider]);
        const control = before.get(form) ?? new Control(field, this.change);
        this.controls.set(form, control);
        control.show(field);
        return control.element;
      });
      const parent = byId(id);
      for (const child of [...parent.children]) if (!elements.includes(child as HTMLElement)) child.remove();
      for (const [k, element] of elements.entries())
        if (parent.children[k] !== element) parent.insertBefore(element, parent.children[k] ?? null);
      if (fields.length === 0) fill(parent, h("p", { className: "note" }, "This model has none."));
    }
  }

  clear(): void {
    for (const { element } of this.controls.values()) element.remove();
    this.controls.clear();
  }

  /** Enters whatever has been typed in a box that still has the focus. */
  commit(): void {
    for (const control of this.controls.values()) control.commit();
  }
}
