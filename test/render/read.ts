import { parseXml } from "@rgrove/parse-xml";

/** Every element of a well-formed document, in order. */
export function elements(xml) {
  const below = (node) =>
    (node.children ?? []).flatMap((child) => (child.type === "element" ? [child, ...below(child)] : []));
  return below(parseXml(xml));
}

export const texts = (xml) => elements(xml).flatMap((node) => (node.name === "text" ? node.text : []));

export const MARKUP = "</text><script>&amp;\\N";
/** As a model writes it. */
export const MARKUP_LITERAL = JSON.stringify(MARKUP);
