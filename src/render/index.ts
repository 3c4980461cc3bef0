// Pictures of models, runs and states. Vega and Graphviz are loaded when first used.
export { modelSvg, ruleSvg, schemaSvg } from "./diagrams/diagrams.ts";
export { colours, PALETTE, RAMP } from "./palette.ts";
export { type PlotOptions, type PlotSpec, toSvg } from "./plots/figure.ts";
export { type OutcomeOptions, type OutcomePoint, outcomePlot } from "./plots/outcome.ts";
export type { PlotColumn } from "./plots/series.ts";
export {
  type Band,
  type BandOptions,
  bandPlot,
  type ObservedData,
  regimePlot,
  type TimePlotOptions,
  type Trajectory,
  trajectoryPlot,
} from "./plots/time.ts";
export { type ReportContent, type RuleActivity, reportPage } from "./report.ts";
export type { ColourSource, Layer, Legend } from "./state/colouring.ts";
export { type LatticeGeometry, layouts, type StateLayout } from "./state/layout.ts";
export type { NetworkGeometry } from "./state/network.ts";
export { type Caption, markSize, sceneSvg } from "./state/paint.ts";
export { paintPixels, recoloured, type Scene, type SceneOptions, scene } from "./state/scene.ts";
export type { DrawnTables } from "./state/tables.ts";
export type { Tally } from "./state/tally.ts";
