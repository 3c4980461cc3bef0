// Compiled, never run. Each marked line must be refused.
import { model, Poisson, prior, schema, Uniform } from "../../src/index.ts";
import { fit } from "../../src/node.ts";

const arrivals = model(schema({ Case: {} }))
  .params({ rate: prior(1.5, Uniform({ min: 0, max: 4 })) })
  .observe("cases", (q) => Poisson({ mean: q.count("Case") }))
  .build();

const { summary, draws, forecast } = await fit(arrivals, { observed: { time: [1], cases: [2] }, seed: 1 });
summary.rate?.mean satisfies number | undefined;
forecast?.[0].cases;
// @ts-expect-error
draws[0].rte;
// @ts-expect-error
forecast?.[0].case;
// @ts-expect-error
fit(arrivals, { observed: { time: [1], case: [2] }, seed: 1 });
