// Reads a place/transition net from PNML, standard or as the PIPE editor writes it.
import { quoted } from "../../formats/data.ts";
import type { Translation } from "../build.ts";
import type { Names } from "../names.ts";
import { children, type Element, tagOf, title, type XmlFile } from "../xml.ts";
import { type Arc, type Net, type Transition, translateNet } from "./net.ts";

const REFERENCES = ["referencePlace", "referenceTransition"];
const ANYWHERE = ["name", "graphics", "toolspecific"];
const ON_A_PAGE = ["page", "place", "transition", "arc", ...REFERENCES];
const LABELS = new Map([
  ["net", [...ON_A_PAGE, "token", "tokenclass", "labels", "note", "definition", "stategroup", "finalmarkings"]],
  ["page", ON_A_PAGE],
  ["place", ["initialMarking", "capacity", "tagged"]],
  ["transition", ["rate", "timed", "infiniteServer", "priority", "orientation", "tagged"]],
  ["arc", ["inscription", "type", "arctype", "arcpath", "tagged"]],
]);

/** The kind of an arc from a place, by its type. */
const ARC_TYPES = new Map<string, Arc["kind"]>([
  ["normal", "input"],
  ["inhibitor", "inhibitor"],
  ["timed", "input"],
  ["inhibition", "inhibitor"],
  ["tapninhibitor", "inhibitor"],
  ["read", "read"],
  ["test", "read"],
  ["reset", "reset"],
]);

/** TAPAAL's attributes for the ages of tokens and for delays, each with the value that constrains nothing. */
const UNTIMED = new Map([
  ["invariant", /^<\s*inf$/],
  ["inscription", /^(?![[(])|^\[0,\s*inf\)$/],
  ["urgent", /^false$/],
  ["distribution", /^exponential$/],
]);

class PnmlReader {
  readonly net: Element;
  /** The net and all that is on its pages. */
  readonly elements: Element[];
  private readonly file: XmlFile;
  private readonly nodes: Map<string, Element>;
  /** PIPE's named rates. */
  private readonly definitions: Element[];
  private colour?: string;

  constructor(file: XmlFile) {
    this.file = file;
    this.net = file.needChild(file.root, "net");
    this.definitions = children(this.net, "definition");
    this.elements = [this.net];
    for (const element of this.elements) {
      file.allow(element, [...ANYWHERE, ...(LABELS.get(tagOf(element)) ?? [])]);
      this.checkPlain(element);
      for (const child of children(element, ...ON_A_PAGE)) this.elements.push(child);
    }
    this.nodes = file.index(this.all("place", "transition", ...REFERENCES));
  }

  all(...tags: string[]): Element[] {
    return this.elements.filter((element) => tags.includes(tagOf(element)));
  }

  /** The text of a label, unless it is absent or empty. TAPAAL writes labels as attributes. */
  label(owner: Element, tag: string): string | undefined {
    const label = this.file.child(owner, tag);
    if (!label) return owner.attributes[tag]?.trim() || undefined;
    const [inner = label] = children(label, "text", "value");
    return (label.attributes.value ?? inner.text).trim() || undefined;
  }

  nameOf(element: Element): string {
    return this.label(element, "name") ?? this.file.attribute(element, "id");
  }

  read(): Net {
    const places = new Map(this.all("place").map((place, i) => [place, i]));
    if (places.size === 0) this.file.refuse(this.net, `${title(this.net)} has no places`);
    const arcs = new Map(this.all("transition").map((transition) => [transition, [] as Arc[]]));
    for (const arc of this.all("arc")) {
      const [source, target] = [this.end(arc, "source"), this.end(arc, "target")];
      const place = places.get(source) ?? places.get(target);
      const list = arcs.get(source) ?? arcs.get(target);
      if (place === undefined || !list) return this.file.refuse(arc, `${title(arc)} joins two ${tagOf(source)}s`);
      list.push({ place, ...this.arc(arc, places.has(source)) });
    }
    return {
      places: [...places.keys()].map((place) => this.place(place)),
      transitions: [...arcs].map(([transition, list]) => this.transition(transition, list)),
    };
  }

  private checkPlain(element: Element): void {
    const { file } = this;
    if (this.flag(element, "tagged", false))
      file.refuse(element, `${title(element)} is tagged, which has no translation`);
    for (const [name, neutral] of UNTIMED) {
      const text = element.attributes[name]?.trim();
      if (text && !neutral.test(text))
        file.refuse(element, `${name}=${quoted(text)} of ${title(element)} has no translation`);
    }
  }

  private end(arc: Element, attribute: string): Element {
    const passed = new Set<Element>();
    for (let id = this.file.attribute(arc, attribute); ; ) {
      const node = this.nodes.get(id);
      if (!node || passed.has(node)) {
        return this.file.refuse(
          arc,
          `the ${attribute} of ${title(arc)} is ${quoted(id)}, which is no place or transition`,
        );
      }
      if (!REFERENCES.includes(tagOf(node))) return node;
      passed.add(node);
      id = this.file.attribute(node, "ref");
    }
  }

  /** A number of tokens. PIPE writes `Default,2`, with a pair for each colour. */
  private count(owner: Element, tag: string): number | undefined {
    const text = this.label(owner, tag);
    if (text === undefined) return undefined;
    const what = `the ${tag} of ${title(owner)}`;
    const whole = (cell: string) =>
      /^\d+(\.0{1,2})?$/.test(cell) && Number.isSafeInteger(Number(cell))
        ? Number(cell)
        : this.file.refuse(owner, `${what} is ${quoted(text)}, not a whole number`);
    const cells = text.split(",").map((cell) => cell.trim());
    if (cells.length % 2 === 1 || /^[-\d]/.test(text)) return whole(text);
    let total = 0;
    for (let i = 0; i < cells.length; i += 2) {
      if (whole(cells[i + 1]) === 0) continue;
      this.colour ??= cells[i];
      if (cells[i] !== this.colour) {
        this.file.refuse(owner, `${what} has tokens of a second colour, ${quoted(cells[i])}, which has no translation`);
      }
      total += whole(cells[i + 1]);
    }
    return total;
  }

  private flag(owner: Element, tag: string, otherwise: boolean): boolean {
    const text = this.label(owner, tag);
    return text === undefined ? otherwise : this.file.bool(owner, text, `<${tag}> of ${title(owner)}`);
  }

  private place(place: Element): Net["places"][number] {
    const tokens = this.count(place, "initialMarking") ?? 0;
    const capacity = this.count(place, "capacity") || Infinity;
    if (tokens > capacity) this.file.refuse(place, `${title(place)} starts with more tokens than its capacity`);
    return { name: this.nameOf(place), tokens, capacity };
  }

  private arc(arc: Element, fromPlace: boolean): Omit<Arc, "place"> {
    const { file } = this;
    const type = this.label(arc, "type") ?? this.label(arc, "arctype") ?? "normal";
    const kind = ARC_TYPES.get(type.toLowerCase());
    if (!kind) return file.refuse(arc, `${title(arc)} is of type ${quoted(type)}, which has no translation`);
    if (!fromPlace && kind !== "input")
      file.refuse(arc, `${title(arc)} is of type ${quoted(type)}, so it must start at a place`);
    const interval = arc.attributes.inscription?.includes("inf");
    const weight = this.count(arc, "weight") ?? (interval ? undefined : this.count(arc, "inscription")) ?? 1;
    // PIPE gives an inhibitor no weight, and means that the place must be empty.
    return { kind: fromPlace ? kind : "output", weight: kind === "inhibitor" ? Math.max(1, weight) : weight };
  }

  private transition(transition: Element, arcs: readonly Arc[]): Transition {
    const { file } = this;
    const timing = children(transition, "toolspecific").find(
      ({ attributes }) => attributes.tool === "StochasticPetriNet",
    );
    if (timing) file.refuse(timing, `the StochasticPetriNet timing of ${title(transition)} has no translation`);
    const timed = this.flag(transition, "timed", true);
    const text = this.label(transition, "rate") ?? "1";
    const defined = this.definitions.find(({ attributes }) => [attributes.id, attributes.name].includes(text));
    const what = `the ${timed ? "rate" : "weight"} of ${title(transition)}`;
    const rate = file.number(transition, defined?.attributes.expression ?? text, what);
    if (!Number.isFinite(rate) || rate < 0 || (rate === 0 && !timed))
      file.refuse(transition, `${what} cannot be ${rate}`);
    const server = this.flag(transition, "infiniteServer", false) ? "infinite server" : "single server";
    const priority = this.count(transition, "priority") ?? 1;
    return { name: this.nameOf(transition), timing: timed ? server : "immediate", rate, priority, arcs };
  }
}

export function translatePnml(file: XmlFile, names: Names): Translation {
  const reader = new PnmlReader(file);
  const net = reader.read();
  const unrated = reader.all("transition").some((transition) => reader.label(transition, "rate") === undefined);
  const unread = new Set(
    reader.elements
      .flatMap((element) => children(element, "toolspecific", "finalmarkings", "stategroup"))
      .map(
        (element) => `<${tagOf(element)}>${element.attributes.tool ? ` of ${quoted(element.attributes.tool)}` : ""}`,
      ),
  );
  const label = reader.label(reader.net, "name") ?? reader.net.attributes.id;
  return {
    origin: `the PNML net${label ? ` ${quoted(label)}` : ""}`,
    notes: [
      "Each place is a var that counts its tokens, and each transition is a rule.",
      ...(unrated ? ["Where the file gives a transition no rate, it has the rate 1 whenever it is enabled."] : []),
      ...(unread.size > 0 ? [`Not read, as no part of the net itself: ${[...unread].join(", ")}.`] : []),
    ],
    sections: translateNet(net, names),
  };
}
