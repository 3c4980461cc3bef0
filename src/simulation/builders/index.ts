// The statements that make many parts at once: lattices, random networks and data files.
import { type DataFiles, sourceOf } from "../../formats/data.ts";
import { readEdgeList } from "../../formats/networks/edge-list.ts";
import { isXml, readGraphml } from "../../formats/networks/graphml.ts";
import { readMatrix } from "../../formats/networks/matrix.ts";
import { readRle } from "../../formats/rle.ts";
import type { DataTable } from "../../formats/tables/columns.ts";
import { readTable } from "../../formats/tables/table.ts";
import type { Diagnostic, Place } from "../../model/errors.ts";
import type { Builder, Contacts, Model } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";
import { grid } from "./grid.ts";
import { placeMatrix } from "./matrix.ts";
import { prepareNetwork } from "./network.ts";
import { barabasiAlbert, erdosRenyi, wattsStrogatz } from "./random-networks.ts";
import { placePattern } from "./rle.ts";
import { fillTable } from "./table.ts";

/** Runs a builder with its evaluated arguments, a bool being 0 or 1. */
export type BuildStep = (world: BuilderWorld, args: number[]) => void;

const GENERATORS = { grid, erdos_renyi: erdosRenyi, barabasi_albert: barabasiAlbert, watts_strogatz: wattsStrogatz };

/** Does what all runs of a model share, such as parsing a file. `tables` are what the file says of each object. */
export function prepareBuilder(
  { schema, schedule }: Model,
  builder: Exclude<Builder, Contacts>,
  place: Place,
  data: DataFiles,
  notes: Diagnostic[],
): { build: BuildStep; tables?: readonly DataTable[] } {
  if (!("file" in builder)) return { build: (world, args) => GENERATORS[builder.name](world, builder.graph, args) };
  const source = sourceOf(builder.file, place, data, notes);
  if (builder.name === "rle") {
    const pattern = readRle(source);
    return { build: (world, corner) => placePattern(world, builder, pattern, corner) };
  }
  const types = { schema, start: schedule.start };
  const columns = builder.file.columns?.length ? builder.file.columns : undefined;
  if (builder.name === "table") {
    const table = readTable(source, types, builder.object, columns);
    return { build: (world) => void fillTable(world, table, builder.targets), tables: [table] };
  }
  if (builder.name === "matrix") {
    const matrix = readMatrix(source, types, builder.graph, builder.field);
    return { build: (world) => placeMatrix(world, builder.graph, matrix) };
  }
  const { graph, directed } = builder;
  const network = isXml(source) ? readGraphml(source, types, graph) : readEdgeList(source, types, graph, columns);
  const build = prepareNetwork(
    schema,
    graph,
    directed === undefined ? network : { ...network, directed: () => directed },
  );
  return { build, tables: [network.nodes, network.edges] };
}
