// Whether two components of a pattern are in one complex.
import type { Expr } from "../../model/syntax.ts";
import { bool, call, chain, named, ref } from "../build.ts";
import type { Encoding } from "./encoding.ts";
import { allOf, anyOf, exists, fieldOf } from "./syntax.ts";

/** An agent of a pattern, and the name of its type. */
export type TypedAgent = readonly [Expr, string];

/** The fewest bonds from each agent type to `target`, in the contact map. */
function distancesTo(encoding: Encoding, target: string): Map<string, number> {
  const distances = new Map([[target, 0]]);
  for (const [type, distance] of distances) {
    for (const { far } of encoding.typeNamed(type).sites.flatMap(encoding.endsAt)) {
      if (!distances.has(far.agent)) distances.set(far.agent, distance + 1);
    }
  }
  return distances;
}

/** How many walks of up to `bonds` bonds the contact map has from an agent type. A horizon may write out each. */
export function walksFrom(encoding: Encoding, type: string, bonds: number): number {
  let total = 0;
  let walks = new Map([[type, 1]]);
  for (let length = 1; length <= bonds; length++) {
    const longer = new Map<string, number>();
    for (const [end, number] of walks) {
      for (const { far } of encoding.typeNamed(end).sites.flatMap(encoding.endsAt)) {
        longer.set(far.agent, (longer.get(far.agent) ?? 0) + number);
        total += number;
      }
    }
    walks = longer;
  }
  return total;
}

/** The ways in which a path of at most `bonds` bonds can lead from one agent to another: none, or one condition. */
function within(encoding: Encoding, bonds: number, [a, from]: TypedAgent, [b, to]: TypedAgent): Expr[] {
  if ((distancesTo(encoding, to).get(from) ?? Infinity) > bonds) return [];
  if (bonds === 0) return [chain("==", a, b)];
  const body = (near: Expr, goal: Expr) => {
    const bond = encoding.name("bond");
    const steps = encoding.typeNamed(from).sites.flatMap((site) =>
      encoding.endsAt(site).flatMap(({ far, farLink }) => {
        const step = { ...encoding.bondAtoms(site, far, near)[0], name: named(bond) };
        const onward = within(encoding, bonds - 1, [fieldOf(ref(bond), farLink), far.agent], [goal, to]);
        return onward.map((rest) => exists([step], [rest]));
      }),
    );
    return anyOf([...(from === to ? [chain("==", near, goal)] : []), ...steps]);
  };
  return [encoding.define([from, `within_${bonds}_of`, to], [from, to], body, [a, b])];
}

/** With a `horizon`, some agent of the first must also be within that many bonds of one of the second. */
export function inOneComplex(
  encoding: Encoding,
  [first, second]: readonly (readonly TypedAgent[])[],
  horizon = Infinity,
): Expr {
  const [[a, from], [b, to]] = [first[0], second[0]];
  const bonds = encoding.bondObjects().map(ref);
  if (bonds.length === 0) return bool(false);
  const body = (x: Expr, y: Expr) => call("connected", x, y, ...bonds);
  const connected = () => encoding.define(["connected", from, to], [from, to], body, [a, b]);
  if (horizon === Infinity) return connected();
  const paths = first.flatMap((x) => second.flatMap((y) => within(encoding, horizon, x, y)));
  // A path implies the connection, which narrows the search.
  return paths.length > 0 ? allOf([connected(), anyOf(paths)]) : bool(false);
}
