import { describe } from "../../src/model/errors.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";

/** A model's state at `time` as rows of values for each object, and its readers' notes. `files` are texts by path. */
export function loaded(text, files, time = 0) {
  const prepared = prepare(modelOf(text), new Map(Object.entries(files)));
  const run = new Run(prepared, { seed: 1 });
  run.advance(time);
  const objects = run
    .state()
    .instance.tables.map(({ size, columns }) => Array.from({ length: size }, (_, k) => columns.map((each) => each[k])));
  return { objects, notes: prepared.dataWarnings.map(describe) };
}

/** The edges of a model whose first two objects are a graph, as sorted text: "a>b 2". */
export function arcsOf({ objects: [nodes, edges] }) {
  return edges.map(([src, tgt, ...rest]) => [`${nodes[src][0]}>${nodes[tgt][0]}`, ...rest].join(" ")).sort();
}
