// The picture of an audit: each observable under each schedule, with those that differ most first.

import type { Audit, AuditArm } from "../../experiment/audit/audit.ts";
import { byGravity, VERDICTS } from "../../experiment/audit/compare.ts";
import { groupBy } from "../../model/group-by.ts";
import type { PlotSpec } from "../../render/plots/figure.ts";
import { regimePlot, type TimePlotOptions } from "../../render/plots/time.ts";
import { bandsOf } from "./bands.ts";

function bandsOfTrial({ model, traces, label }: AuditArm) {
  const [runs, names] = [traces.filter(({ failure }) => !failure), model.observables.map(({ name }) => name)];
  return bandsOf(runs, names, label, ["q05", "q95"]);
}

export function auditPlot(
  { reference, variants }: Audit,
  options: TimePlotOptions,
  renamed = (label: string) => label,
): PlotSpec {
  const sorted = variants.toSorted((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const rows = variants.flatMap(({ comparisons }) => comparisons.filter(({ kind }) => kind === "observable"));
  const order = [...new Set(rows.sort(byGravity).map(({ name }) => name))];
  const trials = [reference, ...sorted].map((trial) => ({ ...trial, label: renamed(trial.label) }));
  const bands = groupBy(trials.flatMap(bandsOfTrial), ({ observable }) => observable);
  return regimePlot(
    order.flatMap((name) => bands.get(name) ?? []),
    { ...options, start: reference.model.schedule.start },
  );
}
