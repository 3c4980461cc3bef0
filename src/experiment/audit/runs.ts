// The runs of each schedule in an audit. The command reads these at its start, so this file imports nothing.
export const LEAST_RUNS = 20;
export const DEFAULT_RUNS = 30;
