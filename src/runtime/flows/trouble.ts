// What an integrator found, in the model's own terms.
import { type Diagnostic, type Place, RunError } from "../../model/errors.ts";
import { readable, roundDown } from "../scheduling/instants.ts";
import type { Trouble } from "./stepped-flows.ts";

const short = (value: number) => Number(value.toPrecision(3));

const RUNAWAY = "look for runaway growth, a division by 0, or the root or log of a negative value";

/** The error for a value that cannot be followed in continuous time. */
export function exactFailure(
  { name, place }: { name: string; place?: Place },
  value: string,
  why: "diverged" | "chatter",
  time: number,
): RunError {
  const [what, mend] =
    why === "diverged"
      ? [`${value}, or its rate of change, grows without bound or is not a number`, RUNAWAY]
      : [
          `${value} switches back and forth across a threshold without end`,
          'give the switch two thresholds, smooth it with tanh, or use "integrator split"',
        ];
  return new RunError({ place, message: `${name}, at time ${Number(time.toPrecision(6))}: ${what}`, mend });
}

/** The warning for trouble in the step that starts at `from`. Trouble that ends the run is thrown. */
export function diagnose(
  { name, place }: { name: string; place?: Place },
  value: string,
  step: number,
  trouble: Trouble,
  from: number,
): Diagnostic {
  const say = (what: string, mend: string, time = readable(from)) => ({
    place,
    message: `${name}, at time ${time}: ${what}`,
    mend,
  });
  switch (trouble.kind) {
    case "unstable":
      throw new RunError(
        say(
          `an Euler step of ${step} is unstable, most of all for ${value}`,
          `a step of ${roundDown(trouble.safeStep)} would do; "integrator adaptive" is stable at any step`,
        ),
      );
    case "diverged":
      throw new RunError(
        say(
          `${value}, or its rate of change, grows without bound or is not a number`,
          `no step is safe past this time: ${RUNAWAY}`,
          Number(trouble.time.toPrecision(6)),
        ),
      );
    case "negative":
      return say(
        `an Euler step of ${step} took ${value} from positive to negative`,
        `a step of ${roundDown(trouble.safeStep)} would not have; "integrator adaptive" does not overshoot`,
      );
    case "jump":
      return say(
        `${value} jumped from ${short(trouble.from)} to ${short(trouble.to)} in one step, and rules see nothing between`,
        `check the units of its terms; a step of ${roundDown(trouble.safeStep)} would follow the rise`,
      );
    case "chatter":
      return say(
        `${value} switches back and forth across a threshold, where it is less accurate`,
        'smooth the "if" in its term, with tanh for example, or use a shorter step',
      );
  }
}
