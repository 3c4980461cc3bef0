// `pushout test`
import fc from "fast-check";
import { InputError, RunError } from "../../model/errors.ts";
import { children } from "../../model/expressions.ts";
import type { Expr, Model } from "../../model/model.ts";
import { keeping, stated } from "../../testing/claims.ts";
import { Examination } from "../../testing/examination.ts";
import { leftToRuns } from "../../testing/moves.ts";
import { MOST_PARTS } from "../../testing/small-states.ts";
import { newSeed } from "../invocation.ts";
import { type ModelOptions, openData, openModel } from "../load.ts";
import { stdout } from "../output/sink.ts";

interface TestOptions extends ModelOptions {
  readonly seed?: number;
  readonly states: number;
  readonly skip?: readonly string[];
}

/** No counterexample was found, but something was never tested. */
const INCONCLUSIVE = 3;

const print = (line: string) => stdout.write(`${line}\n`);

function largeParams(expr: Expr): string[] {
  if (expr.kind !== "constant") return children(expr).flatMap(largeParams);
  return expr.param && expr.type.kind === "int" && Number(expr.value) > MOST_PARTS / 4 ? [expr.param] : [];
}

function advice({ invariants }: Model): string {
  const sizes = [...new Set(invariants.flatMap(({ condition }) => largeParams(condition)))];
  const flags = sizes.length > 0 ? sizes.map((name) => `--set ${name}=4`).join(" ") : "--set";
  return `make the model small with ${flags}, or name with --skip what cannot fire`;
}

function printCounts({ tested }: Examination): void {
  const rows = [["rule or block", "states tested"], ...[...tested].map(([{ name }, { size }]) => [name, `${size}`])];
  const width = rows.reduce((most, [name]) => Math.max(most, name.length), 0);
  for (const [name, count] of rows) print(`${name.padEnd(width)}  ${count.padStart(rows[0][1].length)}`);
}

export function test(path: string, options: TestOptions): void {
  const model = openModel(path, options);
  if (model.invariants.length === 0) {
    throw new InputError({
      message: `${path} has no invariant or equation to test`,
      mend: 'state what must always hold, such as "invariant not exists(p: Person where p.wealth < 0)"',
    });
  }
  const data = openData(model);
  const seed = options.seed ?? newSeed("test");
  const invariants = model.invariants.map((invariant) => stated(model, invariant));
  const examination = new Examination(model, invariants, keeping(invariants), { seed, data, skip: options.skip });
  const { counterexample, errorInstance } = fc.check(examination.property, { seed, numRuns: options.states });
  const { samples, failure: failedRun } = examination.search.runs;

  if (counterexample) {
    const failure = examination.failure(counterexample[0]);
    if (!failure) throw errorInstance;
    const [verdict, ...story] = failure.message.split("\n");
    print([`FAILED: ${verdict}`, ...story].join("\n"));
    throw new RunError({
      place: failure.place,
      message: "this invariant is not preserved",
      mend: [
        "if no run can reach the state before, add an invariant that rules it out",
        ...(model.schedule.update === "events" ? [] : ["if the rest of the step restores it, --skip this rule"]),
      ].join("; "),
    });
  }
  printCounts(examination);
  if (failedRun) {
    print(`FAILED: run ${failedRun.run} of seed ${seed} ends in an error`);
    throw new RunError(failedRun.diagnostic);
  }
  const others = leftToRuns(model);
  print(
    `the invariants held at ${samples} samples of real runs${others.length > 0 ? `, the only test of ${others.join(", ")}` : ""}`,
  );
  const doubt = examination.doubt();
  print(doubt ? `INCONCLUSIVE: ${doubt}\n  ${advice(model)}` : "passed: no step broke an invariant");
  if (doubt) process.exitCode = INCONCLUSIVE;
}
