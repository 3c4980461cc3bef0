// Reads GraphML as a network. Nested graphs are flattened; ports and drawing data are ignored.
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { LIMITS } from "../../model/limits.ts";
import type { Graph } from "../../model/model.ts";
import { quoted, type Source } from "../data.ts";
import { CellReader, type CellTypes } from "../tables/cells.ts";
import { type DataTable, gapsOf, idField, TextIndex } from "../tables/columns.ts";
import { matchFields } from "../tables/names.ts";
import { idColumn, type ListedNetwork } from "./edge-list.ts";

export const isXml = ({ text }: Source): boolean => /^\s*<(\?xml|!--|!doctype|html|gexf|(\w+:)?graphml)/i.test(text);

const localName = ({ name }: XmlElement) => name.slice(name.indexOf(":") + 1);

function childrenOf(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter(
    (child): child is XmlElement => child instanceof XmlElement && localName(child) === name,
  );
}

function parseRoot(source: Source): XmlElement {
  if (source.text.length > LIMITS.graphmlBytes) {
    throw source.fault(0, `a GraphML file may have ${LIMITS.graphmlBytes / 2 ** 20} MB`, "save it as an edge list");
  }
  let root: XmlElement | null;
  try {
    // Blanks before the declaration are not XML, so it is blanked too; offsets stay as they are.
    const text = source.text.replace(/^\s+<\?xml[^>]*>/, (start) => start.replace(/[^\r\n]/g, " "));
    root = parseXml(text, { includeOffsets: true }).root;
  } catch (error) {
    if (error instanceof RangeError) throw source.fault(0, "the XML is nested too deeply");
    if (!(error instanceof XmlError)) throw error;
    throw source.fault(error.pos, `bad XML: ${error.message.replace(/ \(line \d+, column \d+\).*/s, "")}`);
  }
  if (root && localName(root) === "graphml") return root;
  throw source.fault(root?.start ?? 0, `this is <${root?.name}>, not <graphml>`, "save it as GraphML or an edge list");
}

function attribute(source: Source, element: XmlElement, name: string): string {
  const value = element.attributes[name];
  if (!value) throw source.fault(element.start, `this <${element.name}> has no "${name}"`);
  return value.normalize();
}

function isDirected(source: Source, element: XmlElement, name: string, inherited: boolean): boolean {
  const value = element.attributes[name]?.toLowerCase();
  if (value === undefined) return inherited;
  if (["directed", "true", "1"].includes(value)) return true;
  if (["undirected", "false", "0"].includes(value)) return false;
  throw source.fault(element.start, `${name}=${quoted(value)} says neither directed nor undirected`);
}

/** The fields that the `<data>` of these elements fill, but for those in `except`. */
function readData(
  source: Source,
  root: XmlElement,
  into: { types: CellTypes; object: number; kind: "node" | "edge"; except: readonly number[] },
  elements: readonly XmlElement[],
): DataTable {
  const { types, object, kind, except } = into;
  const { fields } = types.schema.objects[object];
  const keys = childrenOf(root, "key").filter(({ attributes }) => [kind, "all"].includes(attributes.for ?? "all"));
  const nameOf = (key: XmlElement) => key.attributes["attr.name"] ?? attribute(source, key, "id");
  // NetworkX declares one key for each type that an attribute's values have.
  const names = [...new Map(keys.map((key) => [nameOf(key), key.start]))].map(([name, offset]) => ({ name, offset }));
  const reader = new CellReader(source, types);
  const matched = matchFields(source, fields, names);
  for (const { index, field } of matched.filter(({ field }) => !except.includes(field))) {
    const named = keys.filter((key) => nameOf(key) === names[index].name);
    const ids = named.map((key) => attribute(source, key, "id"));
    const [fallback] = named.flatMap((key) => childrenOf(key, "default"));
    const column = reader.column(object, field);
    for (const element of elements) {
      const given = localName(element) === kind ? childrenOf(element, "data") : [];
      const data = given.find(({ attributes }) => ids.includes(attributes.key?.normalize())) ?? fallback;
      column.add(data?.text.trim() ?? "", (data ?? element).start);
    }
  }
  const offsetOf = at(Int32Array.from(elements, ({ start }) => start));
  const gaps = gapsOf(fields, names, [...matched, ...except.map((field) => ({ field, index: -1 }))]);
  return { source, object, rows: elements.length, columns: reader.finish(offsetOf), gaps, offsetOf };
}

// Apart from `readData`, so that the table does not keep the XML tree alive.
const at = (offsets: Int32Array) => (row: number) => offsets[row];
const flagged = (flags: readonly boolean[]) => (edge: number) => flags[edge];

export function readGraphml(source: Source, types: CellTypes, graph: Graph): ListedNetwork {
  const { schema } = types;
  const root = parseRoot(source);
  const tops = childrenOf(root, "graph");
  if (tops.length !== 1) throw source.fault((tops[1] ?? root).start, `the file has ${tops.length} graphs, not one`);

  const ids = new TextIndex(source);
  const nodes: XmlElement[] = [];
  const edges: XmlElement[] = [];
  const directed: boolean[] = [];
  const graphs = [{ element: tops[0], inherited: false }];
  for (const { element, inherited } of graphs) {
    const [hyperedge] = childrenOf(element, "hyperedge");
    if (hyperedge) throw source.fault(hyperedge.start, "a hyperedge has no src and tgt", "make it a node with edges");
    const byDefault = isDirected(source, element, "edgedefault", inherited);
    for (const node of childrenOf(element, "node")) {
      const id = attribute(source, node, "id");
      if (/^(nan|NaN|<NA>)$/.test(id))
        throw source.fault(
          node.start,
          `${id} stands for a missing value, and is no id`,
          "drop the rows that lack an end before the graph is made",
        );
      if (ids.indexOf(id, node.start) < nodes.length) throw source.fault(node.start, `a second node is ${quoted(id)}`);
      nodes.push(node);
      for (const inner of childrenOf(node, "graph")) graphs.push({ element: inner, inherited: byDefault });
    }
    for (const edge of childrenOf(element, "edge")) {
      edges.push(edge);
      directed.push(isDirected(source, edge, "directed", byDefault));
    }
  }

  const ends = new Float64Array(2 * edges.length).map((_, end) => {
    const edge = edges[end >> 1];
    const node = ids.indexOf(attribute(source, edge, end % 2 === 0 ? "source" : "target"), edge.start);
    // A node that is not declared has its place at the first edge that names it.
    if (node === nodes.length) nodes.push(edge);
    return node;
  });
  const { vertex, edge, src, tgt } = graph;
  const data = readData(
    source,
    root,
    { types, object: vertex, kind: "node", except: [idField(schema, vertex)] },
    nodes,
  );
  return {
    nodes: { ...data, columns: [idColumn(schema, graph, ids), ...data.columns] },
    edges: readData(source, root, { types, object: edge, kind: "edge", except: [src, tgt] }, edges),
    ends,
    directed: flagged(directed),
  };
}
