// Colours that colour-blind readers can tell apart.

/** Okabe and Ito's palette, strongest on white first. */
export const PALETTE = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#e69f00",
  "#cc79a7",
  "#56b4e9",
  "#222222",
  "#f0e442",
] as const;

/** Viridis, whose lightness rises evenly. */
export const RAMP = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"] as const;

/** For a quantity with marks drawn over it. */
export const PALE_RAMP = ["#fffdf5", "#f3dfa2", "#c9a24b"] as const;

export const INK = "#222222";
export const MUTED = "#666666";
export const FAINT = "#c8c8c8";
export const EMPTY = "#eeeeee";

export const channels = (colour: string): number[] =>
  [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

/** The colour a fraction `t` of the way along `stops`. */
export function blend(stops: readonly string[], t: number): string {
  const along = t * (stops.length - 1);
  const below = Math.min(Math.floor(along), stops.length - 2);
  const to = channels(stops[below + 1]);
  const mixed = channels(stops[below]).map((from, k) => Math.round(from + (to[k] - from) * (along - below)));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** `count` different colours. Past the palette they run along the ramp, short of its faint end. */
export function colours(count: number): string[] {
  if (count <= PALETTE.length) return PALETTE.slice(0, count);
  return Array.from({ length: count }, (_, k) => blend(RAMP, (0.92 * k) / (count - 1)));
}
