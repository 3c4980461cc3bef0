// From the page's settings to its runs, and to the command that makes the same rows.
import type { Schedule } from "../../../model/model.ts";
import { shellLine } from "../../../model/text/shell.ts";
import type { PageSettings } from "../../site.ts";

/** With this param's value replaced or, given none, as the text has it. */
export function withParam(settings: PageSettings, name: string, text?: string): PageSettings {
  const others = settings.set.filter(([other]) => other !== name);
  return { ...settings, set: text === undefined ? others : [...others, [name, text]] };
}

/** The settings of the one run, or of the two that are compared. */
export function settingsOfRuns(settings: PageSettings): PageSettings[] {
  if (!settings.versus) return [settings];
  const { param, value } = settings.versus;
  return [settings, param ? withParam(settings, param, value) : { ...settings, update: value }];
}

export function settingWords({ set, update, until, seed }: PageSettings): string[] {
  const flags = Object.entries({ update, until, seed });
  return [
    ...set.flatMap((pair) => ["--set", pair.join("=")]),
    ...flags.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)])),
  ];
}

/** How far a run has come. */
export interface RunProgress {
  readonly schedule: Pick<Schedule, "until">;
  readonly lastRow: number;
  readonly ended?: "until" | "stop" | "fault";
}

/** The `--until` that gives just the rows so far, unless the run's own does. */
function untilOf({ schedule, lastRow, ended }: RunProgress): number | undefined {
  if (ended !== "until" && ended !== "stop") return lastRow;
  // The command needs an end even for a run that stops itself, and the time of its last row is rounded.
  return schedule.until === undefined ? Math.ceil(lastRow) + 1 : undefined;
}

/** For the whole run or, given its progress, for the rows that it has so far. */
export function commandOf(name: string, settings: PageSettings, progress?: RunProgress): string {
  const until = (progress && untilOf(progress))?.toString() ?? settings.until;
  return shellLine(["pushout", "run", name, ...settingWords({ ...settings, until })]);
}
