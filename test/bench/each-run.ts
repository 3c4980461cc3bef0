// `each-run MODEL RUNS SAMPLE name=value...`: the seconds that each run of an ensemble takes on one thread, set-up included.
import { PLAIN } from "../../src/experiment/sweep/grid.ts";
import { plan } from "../../src/experiment/sweep/plan.ts";
import { Runner } from "../../src/experiment/workers/runner.ts";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { loadModel } from "../../src/loader/model.ts";

const [path, runs, sample, ...set] = process.argv.slice(2);
const model = loadModel(path, parseOverrides({ set, sample }));
const { design } = plan(model, PLAIN, { seed: 1, runs: Number(runs), read: () => "" });
const results = await new Runner(design).perform({ first: 0, stride: 1, count: Number(runs), seconds: Infinity });
const failure = results.find((result) => result.failure)?.failure;
if (failure) throw new Error(failure.message);
console.log(JSON.stringify(results.map(({ seconds }) => seconds.setup + seconds.run)));
