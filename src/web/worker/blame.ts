// A value in a box may be sound by itself, and give a fault only where the text uses it. This finds the box.
import { type Diagnostic, InputError } from "../../model/errors.ts";
import type { PageSettings } from "../site.ts";

interface SetBox {
  readonly flag: string;
  readonly value: string;
  readonly unset: (settings: PageSettings) => PageSettings;
}

function boxesOf(settings: PageSettings): SetBox[] {
  const params = settings.set.map(
    ([name, value]): SetBox => ({
      flag: `--set ${name}`,
      value,
      unset: (now) => ({ ...now, set: now.set.filter(([other]) => other !== name) }),
    }),
  );
  const entries = (["update", "until"] as const).flatMap((entry): SetBox[] => {
    const value = settings[entry];
    return value === undefined ? [] : [{ flag: `--${entry}`, value, unset: (now) => ({ ...now, [entry]: undefined }) }];
  });
  return [...params, ...entries];
}

/** What `make` gives for the settings. If it refuses them, the faults are led by the boxes that cause them. */
export function blamingBoxes<T>(settings: PageSettings, make: (settings: PageSettings) => T): T {
  const isSound = (boxes: readonly SetBox[]) => {
    try {
      make(boxes.reduce((now, { unset }) => unset(now), settings));
      return true;
    } catch {
      return false;
    }
  };
  try {
    return make(settings);
  } catch (error) {
    if (!(error instanceof InputError) || error.diagnostics[0].place?.file.startsWith("--")) throw error;
    // Boxes are emptied, latest first, until the model is sound. Then those that were not to blame are put back.
    const boxes = boxesOf(settings).reverse();
    const enough = boxes.findIndex((_, k) => isSound(boxes.slice(0, k + 1)));
    let blamed = boxes.slice(0, enough + 1);
    for (const box of blamed.slice(0, -1)) {
      const others = blamed.filter((other) => other !== box);
      if (isSound(others)) blamed = others;
    }
    const causes = blamed.map(
      ({ flag, value }): Diagnostic => ({
        place: { file: flag, line: 0, column: 0 },
        message: `the model cannot run with ${value || "nothing"} here`,
      }),
    );
    throw new InputError(...causes, ...error.diagnostics);
  }
}
