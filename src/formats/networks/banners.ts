// What the first lines of a network file say of it: its format, its direction and its sets of nodes.
import { LIMITS } from "../../model/limits.ts";
import type { Source } from "../data.ts";
import { commentAbove, nextRow } from "../tables/rows.ts";

export interface Banner {
  readonly directed?: boolean;
  /** Whether the two ends are numbered apart, so that the first end's 1 is not the second's. */
  readonly twoMode?: boolean;
  /** The columns that the format has, of which a file may leave out the last. */
  readonly columns?: readonly string[];
  /** How many edges a comment says there are. */
  readonly leastRows?: number;
  /** A matrix's size line. */
  readonly size?: {
    readonly nodes: readonly [number, number];
    readonly entries: number;
    readonly start: number;
    readonly end: number;
  };
}

/** Each is known by how it starts, after any comments. */
const OTHER_FORMATS: readonly [name: string, start: RegExp][] = [
  ["Pajek", /^\*(network\s|vertices\s+\d|(arcs|edges)(list)?$)/im],
  ["GML", /^((creator|version|comment)\s.*\s+)*graph\s*\[/i],
  ["Graphviz DOT", /^(strict\s+)?(di)?graph\b[^\r\n,;{]*\s*\{/i],
  ["UCINET DL", /^dl[\s,]+(n[rcm]?\s*=|n\s+\d|format\s*=)/i],
  ["GDF", /^nodedef>/i],
  ["DIMACS", /^(c\b.*\s+)*p\s+(edge|col|sp|max|min)\s+\d/],
  ["GraphML or GEXF", /^<(\?xml|gexf|graphml)/],
  ["JSON", /^(\{\s*"|\[\s*[[{])/],
];

function refuseOtherFormats(source: Source): void {
  const start = nextRow(source, 0, "")?.start ?? 0;
  const lines = source.text.slice(start, start + 4000).split(/[\r\n]+/);
  const top = lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
  const format = OTHER_FORMATS.find(([, pattern]) => pattern.test(top))?.[0];
  if (!format) return;
  const mend = "save it as an edge list or, if it has no times, as GraphML; Gephi, igraph and NetworkX can do both";
  throw source.fault(start, `this is a ${format} file, which is not read as a list of edges`, mend);
}

function matrixMarket(source: Source, words: string): Banner {
  const [, layout, field, symmetry] = words.toLowerCase().split(/\s+/);
  const kind = [layout, field, symmetry].find((word) => /^(array|complex|skew-symmetric|hermitian)$/.test(word));
  if (kind || layout !== "coordinate" || (symmetry !== "general" && symmetry !== "symmetric")) {
    const mend = 'a network is a "coordinate" matrix of real numbers, integers or a pattern, "general" or "symmetric"';
    throw source.fault(0, `this Matrix Market file is "${kind ?? words}", which is not read`, mend);
  }
  const first = nextRow(source, 0, " ");
  // Network Repository's files have the size line as a comment.
  const line = [first, first && commentAbove(source, first)].find(
    (row) => row?.cells.length === 3 && row.cells.every((cell) => /^\d+$/.test(cell)),
  );
  if (!line) {
    throw source.fault(first?.start ?? 0, "a Matrix Market file needs its numbers of rows, columns and entries here");
  }
  const [rows, columns, entries] = line.cells.map(Number);
  const twoMode = rows !== columns;
  if (rows + (twoMode ? columns : 0) > LIMITS.dataTexts) {
    throw source.fault(line.start, `the network has over ${LIMITS.dataTexts} nodes`);
  }
  return {
    directed: symmetry === "general" && !twoMode,
    twoMode,
    columns: ["src", "tgt", "weight"],
    size: { nodes: [rows, columns], entries, start: line.start, end: line.end },
  };
}

export function readBanner(source: Source): Banner {
  refuseOtherFormats(source);
  const top = source.text.slice(0, 1000).trimStart();
  const matrix = /^%+ ?MatrixMarket\s+(.*)/i.exec(top);
  if (matrix) return matrixMarket(source, matrix[1].trim());
  const konect = /^%[ \t]*(sym|asym|bip)\b[ \t]*(\w*)/.exec(top);
  if (konect?.[2] === "dynamic") {
    const mend = 'write each edge with its start and end, and read that with "contacts"';
    throw source.fault(0, 'this KONECT file is "dynamic": some of its rows remove edges', mend);
  }
  if (konect) {
    const counted = /^.*[\r\n]+%[ \t]*(\d+)[ \t]+\d+[ \t]+\d+\s/.exec(top)?.[1];
    const columns = ["src", "tgt", "weight", "t"];
    return { directed: konect[1] === "asym", twoMode: konect[1] === "bip", columns, leastRows: Number(counted ?? 0) };
  }
  // SNAP's files start so.
  return { directed: /^# Directed graph\b/.test(top) };
}
