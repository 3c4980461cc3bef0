// Reads a Petri net of AlgebraicPetri.jl: an ACSet of species, transitions, and input and output arcs.
import { real, schema, string } from "../../algebra/csets/spec.ts";
import type { Source } from "../../formats/data.ts";
import { JsonFile } from "../../formats/json.ts";
import { readAcsetState } from "../../formats/states/acset.ts";
import type { Translation } from "../build.ts";
import type { Names } from "../names.ts";
import { type Arc, translateNet } from "./net.ts";

const PETRI = schema({
  S: { sname: string, concentration: real },
  T: { tname: string, rate: real },
  I: { is: "S", it: "T" },
  O: { os: "S", ot: "T" },
});

/** A stratified net names its parts by tuples. */
function withPlainNames(file: JsonFile): string {
  try {
    return JSON.stringify(file.root, (key, value) =>
      (key === "sname" || key === "tname") && Array.isArray(value) ? value.flat(Infinity).join("_") : value,
    );
  } catch {
    throw file.fault("the JSON is nested too deeply");
  }
}

const label = (name: unknown, table: string, row: number) => String(name ?? "").trim() || `${table}${row + 1}`;

export function translateAlgebraicPetri({ text, path }: Source, names: Names): Translation {
  const file = new JsonFile(text, path);
  const root = file.object(file.root, "a Petri net");
  if (!root.has("S") || !root.has("T")) {
    throw file.fault("this JSON is not an AlgebraicPetri net, which has the tables S, T, I and O");
  }
  const { tables } = readAcsetState(withPlainNames(file), path, PETRI, () => true);
  const [[snames, amounts], [tnames, rates]] = tables.map(({ columns }) => columns);
  if (tables[0].size === 0) throw file.fault("the net has no species");

  const arcs = Array.from(tnames, (): Arc[] => []);
  for (const [table, kind] of [
    [2, "input"],
    [3, "output"],
  ] as const) {
    const [places, transitions] = tables[table].columns as (readonly number[])[];
    for (const [row, place] of places.entries()) arcs[transitions[row]].push({ place, kind, weight: 1 });
  }
  const places = Array.from(snames, (name, row) => {
    const tokens = Number(amounts[row] ?? 0);
    if (Number.isSafeInteger(tokens) && tokens >= 0) return { name: label(name, "S", row), tokens };
    throw file.fault(
      `concentration of S ${row + 1} is ${tokens}, not a count of tokens`,
      "scale the net to whole numbers",
    );
  });
  const transitions = arcs.map((list, row) => {
    const rate = Number(rates[row] ?? 1);
    if (!Number.isFinite(rate) || rate < 0) throw file.fault(`rate of T ${row + 1} cannot be ${rate}`);
    return {
      name: label(tnames[row], "T", row),
      timing: "mass action" as const,
      rate,
      priority: 0,
      arcs: list,
    };
  });
  return {
    origin: "an AlgebraicPetri net",
    notes: [
      "Mass action: a transition fires at its rate for each ordered choice of its input tokens.",
      ...(rates.includes(undefined) ? ["Where the file gives no rate, it is 1: change it here or with --set."] : []),
      ...(amounts.includes(undefined)
        ? ["Where the file gives no initial count, it is 0: change it here or with --set."]
        : []),
    ],
    sections: translateNet({ places, transitions }, names),
  };
}
