// `in-use MODEL TIME...`: the events so far, and the memory that a collection leaves, at each time of one run.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { loadModel } from "../../src/loader/model.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

const [path, ...times] = process.argv.slice(2);
const run = new Run(prepare(loadModel(path)), { seed: 1 });
const readings = times.map((time) => {
  for (const _ of run.rows(Number(time)));
  // Array buffers are freed in the background, and are surely gone only after the next collection.
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { events: run.stats().events, bytes: heapUsed + arrayBuffers };
});
console.log(JSON.stringify(readings));
