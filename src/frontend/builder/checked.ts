// Checking declarations that have no text. A line of a program may make many rules, so a fault names its own.

import { type Diagnostic, InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { Declaration, Overrides } from "../../model/syntax.ts";
import { check } from "../check/check.ts";

/** The subject of each piece of the rules and flows, places included. A piece that several share has none. */
function subjects(declarations: readonly Declaration[]): Map<unknown, string | undefined> {
  const found = new Map<unknown, string | undefined>();
  for (const declaration of declarations) {
    if (declaration.kind !== "rule" && declaration.kind !== "flow") continue;
    const pieces = new Set<object>([declaration]);
    for (const piece of pieces) {
      found.set(piece, found.has(piece) ? undefined : `${declaration.kind} ${declaration.name.text}`);
      for (const inner of Object.values(piece)) if (typeof inner === "object" && inner) pieces.add(inner);
    }
  }
  return found;
}

function about(subject: string | undefined, diagnostic: Diagnostic): Diagnostic {
  const { message } = diagnostic;
  return !subject || message.includes(subject) ? diagnostic : { ...diagnostic, message: `in ${subject}: ${message}` };
}

/** Runs `write`, naming the subject in any fault. */
export function naming<T>(subject: string | undefined, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(...error.diagnostics.map((diagnostic) => about(subject, diagnostic)));
  }
}

export function checkBuilt(declarations: readonly Declaration[], overrides?: Overrides): Model {
  const named = (diagnostics: readonly Diagnostic[]) => {
    const subject = subjects(diagnostics.length > 0 ? declarations : []);
    return diagnostics.map((diagnostic) => about(subject.get(diagnostic.place), diagnostic));
  };
  try {
    const model = check(declarations, overrides);
    return { ...model, warnings: named(model.warnings) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(...named(error.diagnostics)) : error;
  }
}
