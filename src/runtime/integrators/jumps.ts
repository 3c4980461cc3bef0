// Notices a field that grows by orders of magnitude in one step.

import { type Finding, fieldEnd, type Memory, type Problem } from "./problem.ts";
import { indexOfLargest, magnitude } from "./vectors.ts";

const JUMP = 100;
const UNSEEN = -1;

/** Judges each field against the most it has ever held, so that neither a front nor a recovery is a jump. */
export function findJumps(problem: Problem, memory: Memory, before: Float64Array, findings: Finding[]): void {
  const { y, fields, step } = problem;
  if (memory.records.length !== fields.length) memory.records = new Float64Array(fields.length).fill(UNSEEN);
  for (let field = 0; field < fields.length; field++) {
    const start = fields[field];
    const end = fieldEnd(problem, field);
    // A field that left zero late in the last step has not yet shown its scale.
    const starting = memory.records[field] === 0;
    const record = Math.max(memory.records[field], magnitude(before, start, end));
    memory.records[field] = record;
    if (starting || record === 0 || magnitude(y, start, end) < JUMP * record) continue;
    const index = indexOfLargest(y, start, end);
    const from = before[index];
    const to = y[index];
    // At the same mean rate, this step would grow the field tenfold.
    findings.push({ kind: "jump", index, from, to, safeStep: (step * 9 * record) / Math.abs(to - from) });
  }
}
