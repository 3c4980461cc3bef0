// Each param's posterior as a histogram, against the density of its prior.
import { INK, PALETTE } from "../palette.ts";
import { firstOf, MOST_PANELS, numberAxis, type Panel, type PanelGroup } from "./figure.ts";

export interface ParamDraws {
  readonly name: string;
  readonly draws: readonly number[];
  /** Whether the values are whole numbers, so that `priorDensity` is a mass. */
  readonly discrete: boolean;
  /** Where most of the prior lies. */
  readonly priorRange: readonly [number, number];
  priorDensity(value: number): number;
}

const BINS = 24;
const PRIOR_POINTS = 160;
/** The axis shows the prior, but no more than this many of the posterior's widths to each side. */
const REACH = 2.5;

function panelOf({ name, draws, discrete, priorRange, priorDensity }: ParamDraws): Panel {
  const sorted = Float64Array.from(draws).sort();
  // A few far draws would squeeze the rest into one bar.
  const cut = Math.floor(sorted.length / 500);
  const margin = discrete ? 0.5 : 0;
  const [least, greatest] = [sorted[cut] - margin, sorted[sorted.length - 1 - cut] + margin];
  const span = greatest - least || Math.abs(least) / 100 || 1;
  const width = discrete ? Math.ceil(span / BINS) : span / BINS;
  const bars = Array.from({ length: discrete ? Math.ceil(span / width) : BINS }, (_, k) => ({
    from: least + k * width,
    to: least + (k + 1) * width,
    density: 0,
  }));
  for (const draw of sorted.subarray(cut, sorted.length - cut))
    bars[Math.min(bars.length - 1, Math.floor((draw - least) / width))].density += 1 / (sorted.length * width);
  const low = Math.min(least, Math.max(priorRange[0] - margin, least - REACH * span));
  const high = Math.max(bars[bars.length - 1].to, Math.min(priorRange[1] + margin, greatest + REACH * span));
  // A prior may be infinite at its end.
  const ceiling = 2 * Math.max(...bars.map(({ density }) => density));
  const line = Array.from({ length: PRIOR_POINTS }, (_, k) => {
    const from = low + ((k + 0.5) * (high - low)) / PRIOR_POINTS;
    return { from, density: Math.min(ceiling, priorDensity(discrete ? Math.round(from) : from)) };
  });
  const x = {
    field: "from",
    type: "quantitative",
    title: name,
    scale: { domain: [low, high] as number[], nice: false, zero: false },
    axis: { ...numberAxis([low, high]), ...(discrete && { tickMinStep: 1 }) },
  } as const;
  const y = { field: "density", type: "quantitative", axis: null } as const;
  return {
    width: 248,
    height: 130,
    layer: [
      {
        data: { values: bars },
        mark: { type: "rect", color: PALETTE[0], opacity: 0.7 },
        encoding: { x, x2: { field: "to" }, y, y2: { datum: 0 } },
      },
      {
        data: { values: line },
        mark: { type: "line", color: INK, strokeWidth: 1.3, strokeDash: [4, 3] },
        encoding: { x, y },
      },
    ],
  };
}

export function posteriorPanels(params: readonly ParamDraws[]): PanelGroup {
  const notes = ["bars: posterior", "dashed: prior"];
  const shown = firstOf(params, MOST_PANELS, "params", notes);
  return { panels: shown.map(panelOf), notes };
}
