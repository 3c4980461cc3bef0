// `npm run bench`: measures the sources as they are, and prints Markdown.
import { availableParallelism, cpus, totalmem } from "node:os";
import { options } from "./measure.ts";
import { buildCommand } from "./programs.ts";
import { cliffs } from "./sections/cliffs.ts";
import { ensemble, settings, startup, sweep } from "./sections/command.ts";
import { field, flocking } from "./sections/field.ts";
import { filter } from "./sections/filter.ts";
import { frames } from "./sections/playground.ts";
import { memory, setup } from "./sections/scale.ts";
import { growth, models } from "./sections/speed.ts";
import { spans, variants } from "./sections/variants.ts";

const SECTIONS = new Map(
  Object.entries({
    models,
    growth,
    field,
    flocking,
    variants,
    spans,
    cliffs,
    setup,
    memory,
    ensemble,
    settings,
    startup,
    sweep,
    filter,
    frames,
  }),
);

const USAGE = `npm run bench -- [SECTION]... [ROW]... [--repeats N] [--quick]

With no section, a row is taken from the first section that has it; with no name at all, everything runs.
--quick makes runs short and does not repeat them.

${[...SECTIONS].map(([section, { names = [] }]) => `${section.padEnd(10)}${names.join(" ")}`.trimEnd()).join("\n")}`;

const rows = options.names.filter((name) => !SECTIONS.has(name));
const named = options.names.filter((name) => SECTIONS.has(name));
const homeOf = (row) =>
  (named.length > 0 ? named : [...SECTIONS.keys()]).find((name) => SECTIONS.get(name).names?.includes(row));
const unknown = rows.find((row) => !homeOf(row));
if (options.help || unknown) {
  console.error(unknown ? `there is no section or row "${unknown}"\n\n${USAGE}` : USAGE);
  process.exit(unknown ? 2 : 0);
}

buildCommand();
const processor = cpus()[0].model.replace(/^unknown$/, "");
const machine = [availableParallelism(), process.arch, "cores", processor && `(${processor})`]
  .filter(Boolean)
  .join(" ");
console.log(
  `Measured on ${machine} with ${Math.round(totalmem() / 2 ** 30)} GB, ${process.platform}, Node ${process.versions.node}.`,
);

const chosen = options.names.length === 0 ? [...SECTIONS.keys()] : [...named, ...rows.map(homeOf)];
for (const [name, section] of SECTIONS) {
  const own = rows.filter((row) => section.names?.includes(row));
  if (chosen.includes(name)) await section.run((row) => own.length === 0 || own.includes(row));
}
