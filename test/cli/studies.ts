// A sweep that is long enough to start threads and to be interrupted, and whose values are of every kind.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

export const STUDY = {
  "people.csv": "weight,state\n1,S\n2.5,S\n",
  "study.rules": `param beta = 1.0
enum Health { S, I }
object Person { state: Health = S, weight: real = 1 }
rule infect { keep s: Person(state = S), Person(state = I)  set s.state = I  timer ContinuousHazard(beta / 200) }
rule recover { keep p: Person(state = I)  set p.state = S  timer ContinuousHazard(0.5) }
init { table(Person, "people.csv")  create 100 of Person  create 100 of Person(state = I) }
observe ill = count(Person(state = I))
observe load = sum(p.weight for p: Person(state = I)) / 3
observe none = mean(p.weight for p: Person where p.weight > 9)
observe huge = 1 / 0
observe word = "a,b"
schedule { until 300  sample 100 }
`,
};

export const SWEEP = "sweep study.rules --vary beta=1:2:0.5 --runs 100";

export async function until(condition) {
  while (!(await condition())) await setTimeout(5);
}

/** How many runs the journals in a folder have. */
export function recorded(folder) {
  try {
    const logs = readdirSync(folder).filter((name) => name.endsWith(".log"));
    return logs.flatMap((name) => readFileSync(join(folder, name), "utf8").match(/}\n/g) ?? []).length;
  } catch {
    return 0;
  }
}

export async function finished(child) {
  const [stdout, stderr, [status]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, "exit"),
  ]);
  return { status, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
}

export async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}
