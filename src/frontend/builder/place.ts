// Where in the user's program a piece of a model was written.
import type { Place } from "../../model/errors.ts";

export const NOWHERE: Place = { file: "model", line: 0, column: 0 };

const FRAME = /^(?:\s*at (?:async )?(?:[^(]* \((?=.*\)$))?|[^@]*@)(.+?)(?:\?[^/]*)?:(\d+):(\d+)\)?$/;

/** A page's scripts have no folder for data files to be relative to. */
function pathOf(location: string): string {
  if (location.startsWith("file://")) return decodeURIComponent(location.replace(/^file:\/\/(\/(?=\w:))?/, ""));
  return location.includes("://") ? location.slice(location.lastIndexOf("/") + 1) : location;
}

/** The place that called the function that calls this. */
export function caller(): Place {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 3;
  const { stack = "" } = new Error();
  Error.stackTraceLimit = limit;
  const frame = FRAME.exec(stack.replace(/^Error.*\n/, "").split("\n")[2] ?? "");
  return frame ? { file: pathOf(frame[1]), line: Number(frame[2]), column: Number(frame[3]) } : { ...NOWHERE };
}
