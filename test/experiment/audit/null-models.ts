// Models whose results do not depend on timing. `npx tsx test/experiment/audit/null-models.ts 300` counts false alarms.
import { pathToFileURL } from "node:url";
import { audit } from "../../../src/experiment/audit/audit.ts";
import { isFinding } from "../../../src/experiment/audit/compare.ts";
import { sweepGrid } from "../../../src/experiment/sweep/vary.ts";
import { parseModel } from "../../../src/frontend/language/models.ts";

export function audited(text, { vary, ...options } = {}) {
  const model = parseModel(text);
  const grid = vary && sweepGrid(model, Object.entries(vary), { seed: 0 });
  return audit(model, { seed: 1, runs: 20, grid, read: () => "", ...options });
}

export const NULL_MODELS = {
  decays: {
    text: `object A  object B
      rule a { delete x: A  timer ContinuousHazard(0.1) }
      rule b { delete x: B  timer ContinuousHazard(0.05) }
      init { create 40 of A  create 20 of B }
      schedule { until 6 }`,
  },
  // Few parts with very unequal masses: outcomes are skewed, discrete and often missing.
  skewed: {
    text: `object A { mass: real = draw(LogNormal(mu = 0, sigma = 2)) }
      rule a { delete x: A  timer ContinuousHazard(0.2) }
      init { create 3 of A }
      observe left = count(A)
      observe mass = sum(x.mass for x: A)
      observe each = mean(x.mass for x: A)
      observe constant = 1
      schedule { until 10 }`,
    vary: { update: "events,synchronous,uniform,poisson" },
  },
  // If the two runs of a pair shared their draws, their difference would be lopsided.
  coupled: {
    text: `object A
      rule a { delete x: A  timer ContinuousHazard(0.2) }
      init { create A }
      schedule { update ordered  until 30 }`,
    vary: { step: "1,0.5,0.25" },
  },
};

export async function falseAlarms({ text, vary }, seeds, runs = 20) {
  let alarms = 0;
  for (let seed = 1; seed <= seeds; seed++) if (isFinding(await audited(text, { vary, seed, runs }))) alarms++;
  return alarms;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const [seeds, runs] = process.argv.slice(2).map(Number);
  for (const [name, model] of Object.entries(NULL_MODELS))
    console.log(`${name}: ${await falseAlarms(model, seeds, runs)} of ${seeds}`);
}
