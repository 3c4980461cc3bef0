// The statements that make many parts at once: lattices, random networks and data files.
import { type DataFiles, sourceOf } from "../../formats/data.ts";
import { readEdgeList } from "../../formats/networks/edge-list.ts";
import { isXml, readGraphml } from "../../formats/networks/graphml.ts";
import { readRle } from "../../formats/rle.ts";
import { readTable } from "../../formats/tables/table.ts";
import type { Place } from "../../model/errors.ts";
import type { Builder, Contacts, Model } from "../../model/model.ts";
import type { World } from "../world.ts";
import { grid } from "./grid.ts";
import { prepareNetwork } from "./network.ts";
import { barabasiAlbert, erdosRenyi, wattsStrogatz } from "./random-networks.ts";
import { placePattern } from "./rle.ts";
import { fillTable } from "./table.ts";

/** Runs a builder with its evaluated arguments, a bool being 0 or 1. */
export type Build = (world: World, args: number[]) => void;

const GENERATORS = { grid, erdos_renyi: erdosRenyi, barabasi_albert: barabasiAlbert, watts_strogatz: wattsStrogatz };

/** Does what all runs of a model share, such as parsing a file. */
export function prepareBuilder(
  { schema }: Model,
  builder: Exclude<Builder, Contacts>,
  place: Place,
  data: DataFiles,
): Build {
  if (!("file" in builder)) return (world, args) => GENERATORS[builder.name](world, builder.graph, args);
  const source = sourceOf(builder.file, place, data);
  if (builder.name === "rle") {
    const pattern = readRle(source);
    return (world, corner) => placePattern(world, builder, pattern, corner);
  }
  const columns = builder.file.columns?.length ? builder.file.columns : undefined;
  if (builder.name === "table") {
    const table = readTable(source, schema, builder.object, columns);
    return (world) => void fillTable(world, table);
  }
  const { graph, directed } = builder;
  const network = isXml(source) ? readGraphml(source, schema, graph) : readEdgeList(source, schema, graph, columns);
  return prepareNetwork(schema, graph, directed === undefined ? network : { ...network, directed: () => directed });
}
