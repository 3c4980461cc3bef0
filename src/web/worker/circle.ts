import type { NetworkGeometry } from "../../render/state/network.ts";

/** The nodes on a circle, oldest first, where they stay as edges come and go. */
export function onCircle(network: NetworkGeometry): NetworkGeometry {
  const { rows } = network;
  const angle = (row: number) => (2 * Math.PI * row) / rows.length;
  return {
    ...network,
    width: 1,
    height: 1,
    radius: Math.min(0.025, 1 / rows.length),
    x: Float32Array.from(rows, (row) => 0.5 + 0.45 * Math.sin(angle(row))),
    y: Float32Array.from(rows, (row) => 0.5 - 0.45 * Math.cos(angle(row))),
  };
}
