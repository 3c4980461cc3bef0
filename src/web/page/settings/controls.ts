// A control for each param, the seed, the regime, the run beside it, and the look.
import { type Model, type Param, UPDATES } from "../../../model/model.ts";
import type { PageSettings } from "../../site.ts";
import type { Picture, ViewChoice } from "../../worker/picture.ts";
import { byId, type Child, fill, h, renew, select } from "../dom.ts";

/** It is given the settings as they are by then, so that two quick changes both count. */
type Change = (change: (settings: PageSettings) => Partial<PageSettings>) => void;

const same = (values: readonly string[]) => values.map((value) => [value, value] as const);

const field = (label: string, control: HTMLElement, ...more: Child[]) =>
  h("div", { className: "field" }, h("label", {}, h("span", { title: label }, label), control), ...more);

function textBox(name: string, value: string, change: (text: string) => void, className = "short"): HTMLInputElement {
  const input = h("input", { name, defaultValue: value, className, spellcheck: false, autocomplete: "off" });
  input.onchange = () => change(input.value);
  return input;
}

function valueControl(name: string, { sort }: Param, value: string, change: (text: string) => void): HTMLElement {
  if (sort.kind === "bool") return select(name, same(["true", "false"]), value, change);
  if (sort.kind === "enum") return select(name, same(sort.values), value, change);
  return textBox(name, value, change, sort.kind === "int" || sort.kind === "real" ? "short" : "long");
}

/** From 0 to a round number above twice the model's own value. The box beside it takes any value. */
function slider({ name, sort, value }: Param, box: HTMLInputElement, change: (text: string) => void): HTMLElement {
  const own = Math.abs(Number(value)) || (sort.kind === "int" ? 5 : 0.5);
  const power = 10 ** Math.floor(Math.log10(own));
  const reach = own < 1 && own > 0.2 ? 1 : power * ([2, 5, 10].find((factor) => factor * power >= 2 * own) ?? 20);
  const step = sort.kind === "int" ? Math.max(1, power / 10) : power / (reach > 2 * power ? 10 : 100);
  const [min, max] = Number(value) < 0 ? [-reach, reach] : [0, reach];
  const input = h("input", { type: "range", name: `slide ${name}`, ariaLabel: `${name} slider` });
  for (const [key, number] of Object.entries({ min, max, step }))
    input.setAttribute(key, String(Number(number.toPrecision(12))));
  input.value = box.value;
  input.oninput = () => {
    box.value = input.value;
  };
  input.onchange = () => change(input.value);
  return input;
}

function paramField(param: Param, shown: string, settings: PageSettings, change: Change): HTMLElement {
  const others = ({ set }: PageSettings) => set.filter(([name]) => name !== param.name);
  const set = (text: string) => {
    const restored = text === String(param.value) || (param.sort.kind !== "string" && text.trim() === "");
    change((now) => ({ set: restored ? others(now) : [...others(now), [param.name, text]] }));
  };
  const control = valueControl(`param ${param.name}`, param, shown, set);
  const slides = Number.isFinite(param.value) && control instanceof HTMLInputElement;
  const element = field(param.name, control, slides && slider(param, control, set));
  control.title = `The text has ${param.value === "" ? "nothing" : param.value}`;
  element.classList.toggle("changed", others(settings).length < settings.set.length);
  return element;
}

/** A first value to compare with. */
function contrast({ sort, value }: Param): string {
  if (sort.kind === "bool") return String(!value);
  if (sort.kind === "enum") return sort.values.find((other) => other !== value) ?? String(value);
  if (sort.kind === "timer") return String(value).startsWith("Discrete") ? "ContinuousHazard(1)" : "DiscreteHazard(1)";
  return String(typeof value === "number" ? (sort.kind === "int" ? Math.ceil(value / 2) : value / 2) : value);
}

function versusFields({ params }: Model, update: string, settings: PageSettings, change: Change): Child[] {
  const { versus } = settings;
  const param = params.find(({ name }) => name === versus?.param);
  const options = [
    ["", "nothing"],
    ["update", "another update"],
    ...params.map(({ name }) => [`param ${name}`, `another ${name}`] as const),
  ] as const;
  const pick = (key: string) => {
    const chosen = params.find(({ name }) => `param ${name}` === key);
    const regime = { value: update === "random" ? "synchronous" : "random" };
    change(() => ({ versus: chosen ? { param: chosen.name, value: contrast(chosen) } : key ? regime : undefined }));
  };
  const set = (value: string) => change((now) => ({ versus: { ...now.versus, value } }));
  return [
    field("Compare", select("compare", options, param ? `param ${param.name}` : versus ? "update" : "", pick)),
    versus &&
      field(
        "with",
        param ? valueControl("versus", param, versus.value, set) : select("versus", same(UPDATES), versus.value, set),
      ),
  ];
}

/** `written` is the model as its text has it. In `running`, params that are computed from changed ones have followed. */
export function showControls(written: Model, running: Model, settings: PageSettings, change: Change): void {
  const given = new Map(settings.set);
  const params = written.params.map((param, k) =>
    paramField(param, given.get(param.name) ?? String(running.params[k].value), settings, change),
  );
  renew(byId("params"), ...params, params.length === 0 && h("p", { className: "note" }, "This model has none."));

  const seed = textBox("seed", String(settings.seed), (text) => {
    const sound = /^\d+$/.test(text.trim()) && Number.isSafeInteger(Number(text));
    seed.setCustomValidity(sound ? "" : "Give a whole number from 0 to 2^53 - 1.");
    if (seed.reportValidity()) change(() => ({ seed: Number(text) }));
  });
  const reseed = () => change(() => ({ seed: Math.floor(Math.random() * 1e6) }));
  const update = settings.update ?? written.schedule.update;
  const until = textBox("until", settings.until ?? String(running.schedule.until ?? ""), (text) =>
    change(() => ({ until: text.trim() || undefined })),
  );
  until.placeholder = "for ever";
  const setUpdate = (value: string) =>
    change(() => ({ update: value === written.schedule.update ? undefined : value }));
  renew(
    byId("run"),
    field(
      "Seed",
      seed,
      h(
        "button",
        { type: "button", name: "reseed", className: "quiet reseed", ariaLabel: "New seed", onclick: reseed },
        "new",
      ),
    ),
    field("Until", until),
    field(
      "Update",
      Object.assign(select("update", same(UPDATES), update, setUpdate), {
        title: `The text has ${written.schedule.update}`,
      }),
    ),
    ...versusFields(written, update, settings, change),
  );
}

export function showViewChoice(
  { layout, layouts, choices, layers }: Picture,
  change: (view: ViewChoice) => void,
): void {
  const shown = layers.map(({ colouring }) => colouring.name);
  const outline = JSON.stringify([layout, layouts, choices, shown]);
  const panel = byId("look");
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
    return field(
      `${object} by`,
      select(`colour ${object}`, options, shown.find((name) => own.includes(name)) ?? "", pick),
    );
  });
  const relayout = (kind: string) => change({ layout: layouts.find((one) => one === kind) });
  fill(panel, field("Layout", select("layout", same(layouts), layout, relayout)), ...colours);
}
