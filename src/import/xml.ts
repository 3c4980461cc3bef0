// An XML file, with faults placed at its elements. Namespace prefixes are ignored.
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { quoted, type Source } from "../formats/data.ts";
import type { Place } from "../model/errors.ts";

export type Element = XmlElement;

export const tagOf = ({ name }: Element): string => name.slice(name.indexOf(":") + 1);

/** The child elements, or those with one of the given tags. */
export function children(parent: Element | undefined, ...tags: string[]): Element[] {
  const elements = parent?.children.filter((node) => node instanceof XmlElement) ?? [];
  return tags.length > 0 ? elements.filter((element) => tags.includes(tagOf(element))) : elements;
}

/** An element as a message names it: `reaction "decay"`. */
export function title(element: Element): string {
  const { id, variable, symbol, species } = element.attributes;
  const subject = variable ?? symbol ?? species;
  if (subject !== undefined) return `the ${tagOf(element)} for ${quoted(subject)}`;
  return id === undefined ? `this <${tagOf(element)}>` : `${tagOf(element)} ${quoted(id)}`;
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export class XmlFile {
  readonly root: Element;
  private readonly source: Source;

  constructor(source: Source) {
    this.source = source;
    try {
      this.root = parseXml(source.text, { includeOffsets: true }).root as Element;
    } catch (error) {
      if (error instanceof RangeError) throw source.fault(0, "the XML is nested too deeply");
      if (!(error instanceof XmlError)) throw error;
      throw source.fault(error.pos, `bad XML: ${error.message.split(" (line ")[0]}`);
    }
  }

  /** Lines are counted only if a message asks for them. */
  placeOf({ start }: Element): Place {
    const { source } = this;
    return {
      file: source.path,
      get line() {
        return source.placeAt(start).line;
      },
      get column() {
        return source.placeAt(start).column;
      },
    };
  }

  refuse(element: Element, message: string, mend?: string): never {
    throw this.source.fault(element.start, message, mend);
  }

  /** Refuses any child but these, so that nothing is dropped unseen. */
  allow(parent: Element, tags: readonly string[]): void {
    const other = children(parent).find((element) => !tags.includes(tagOf(element)));
    if (other) this.refuse(other, `<${other.name}> in ${title(parent)} has no translation`);
  }

  child(parent: Element, tag: string): Element | undefined {
    const [first, second] = children(parent, tag);
    return second ? this.refuse(second, `${title(parent)} has a second <${tag}>`) : first;
  }

  needChild(parent: Element, tag: string): Element {
    return this.child(parent, tag) ?? this.refuse(parent, `${title(parent)} has no <${tag}>`);
  }

  attribute(element: Element, name: string): string {
    return element.attributes[name]?.trim() || this.refuse(element, `${title(element)} has no "${name}"`);
  }

  /** Elements by their ids, which must differ. */
  index(elements: readonly Element[]): Map<string, Element> {
    const found = new Map<string, Element>();
    for (const element of elements) {
      const id = this.attribute(element, "id");
      if (found.has(id)) this.refuse(element, `the id ${quoted(id)} is used twice`);
      found.set(id, element);
    }
    return found;
  }

  number(element: Element, text: string, what: string): number {
    if (/^[+-]?INF$/.test(text.trim())) return text.includes("-") ? -Infinity : Infinity;
    return DECIMAL.test(text.trim()) ? Number(text) : this.refuse(element, `${what} is ${quoted(text)}, not a number`);
  }

  bool(element: Element, text: string, what: string): boolean {
    const word = text.trim().toLowerCase();
    if (word === "true" || word === "1") return true;
    return word === "false" || word === "0"
      ? false
      : this.refuse(element, `${what} is ${quoted(text)}, not true or false`);
  }

  flag(element: Element, name: string, otherwise: boolean): boolean {
    const text = element.attributes[name];
    return text === undefined ? otherwise : this.bool(element, text, `"${name}" of ${title(element)}`);
  }
}
