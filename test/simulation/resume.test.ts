// RESUME_MODELS sets the number of random models.
import { expect, test } from "vitest";
import { RunError } from "../../src/model/errors.ts";
import { SCHEDULE_CHOICES, UPDATES } from "../../src/model/model.ts";
import { FORMS } from "../../src/random/distributions.ts";
import { Random } from "../../src/random/random.ts";
import { carryOn, resume } from "../../src/simulation/checkpoints/resume.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { withSettings } from "../../src/simulation/settings.ts";
import { randomModel, textOf } from "../differential/generate/models.ts";
import { LIBRARY_DATA, libraryText } from "../support/library.ts";
import { modelOf } from "../support/models.ts";

const MODELS = Number(process.env.RESUME_MODELS ?? 80);
const UNTIL = 6;
const NO_DATA = new Map();

const EXTRAS = `
  var level_ = 1.0
  var wave_ = 0
  flow drain_ { change level_ by wave_ - 30 * level_ }
  rule swell_ { set wave_ += 1  timer ContinuousHazard(1 + sin(3 * time)) }
  observe gain_ = delta(level_ + wave_)`;

function scenario(seed) {
  const random = new Random(seed, 7);
  const pick = (items) => items[random.below(items.length)];
  const flows = random.below(3) === 0;
  const { pieces } = randomModel(seed, seed % 8 === 0 ? "events, per agent" : "events");
  // A row that overflows would end the run at once.
  const mayOverflow = ({ kind, forms }) => kind === "observable" && /large|overflow/.test(forms.join());
  const text = textOf(pieces.filter((piece) => !mayOverflow(piece))) + (flows ? `${EXTRAS}\nschedule { step 1 }` : "");
  const update = seed % 2 === 0 ? "events" : UPDATES[1 + ((seed >> 1) % (UPDATES.length - 1))];
  const schedule = {
    ...{ update, until: UNTIL, sample: pick([1, 0.5, 1 / 3]), step: pick([1, 0.5, 0.3]) },
    ...{ mode: pick(SCHEDULE_CHOICES.mode), rule_order: pick(SCHEDULE_CHOICES.rule_order) },
  };
  let model = withSettings(modelOf(text), { schedule });
  if (update !== "events" && random.below(2) === 0) model = withSettings(model, { schedule: { streams: "per_agent" } });
  return { model, random, pick };
}

/** Prints a run's rows and events until `interrupt` says so, as Ctrl-C would. A failure is printed too. */
function print(run, lines, until = UNTIL, interrupt = () => false) {
  try {
    for (let time = run.nextSample(until); time !== undefined; time = run.nextSample(until)) {
      while (run.work(time, 1)) {
        if (!interrupt()) continue;
        run.finishInstant();
        return true;
      }
      const row = run.sample();
      const { sample } = run.prepared.model.schedule;
      const isExtra =
        Math.abs(row.time - until) < 1e-12 && Math.abs(until / sample - Math.round(until / sample)) > 1e-9;
      if (!isExtra || run.stopped) lines.push(JSON.stringify(row));
    }
    return true;
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    lines.push(error.message);
    return false;
  }
}

test(`${MODELS} random models, stopped twice at random, give the bytes of a run never stopped`, { timeout: 0 }, () => {
  const reached = new Set();
  for (let seed = 1; seed <= MODELS; seed++) {
    const { model, random, pick } = scenario(seed);
    const log = random.below(3) === 0;
    const prepared = prepare(model, NO_DATA, { log });
    const options = (lines) => ({
      ...{ seed, run: 2, maxEvents: 400 },
      onEvent: log ? (event) => lines.push(JSON.stringify(event)) : undefined,
    });
    const [whole, parts] = [[], []];
    const never = new Run(prepared, options(whole));
    const sound = print(never, whole);

    let run = new Run(prepared, options(parts));
    let going = true;
    for (let stops = 0; stops < 2 && going; stops++) {
      let left = random.below(20);
      const until = Math.max(run.time, pick([1, 2, 3, 4 * random.uniform()]));
      going = random.below(2) === 0 ? print(run, parts, UNTIL, () => left-- === 0) : print(run, parts, until);
      if (!going) break;
      const resumed = resume(model, NO_DATA, run.checkpoint(), { ...options(parts), log });
      expect(resumed.reason).toBeUndefined();
      run = resumed.run;
    }
    if (going) print(run, parts);
    expect(parts, `model ${seed}`).toEqual(whole);
    if (!sound) continue;
    expect([run.portable(), run.stats()], `model ${seed}`).toEqual([never.portable(), never.stats()]);
    const { update, streams } = model.schedule;
    const fired = model.rules.filter((_, rule) => run.stats().rules[rule].fired > 0);
    const regime = update === "events" ? "events" : "steps";
    for (const what of [update, `${regime} ${streams}`, ...prepared.strategies]) reached.add(what);
    for (const { timer } of fired) reached.add(`${regime} ${timer.kind}`);
    if (model.flows.length > 0) reached.add(`${regime} flows`);
  }
  const kinds = ["rate", "delay", "drawn", "immediate", "flows", "shared", "per_agent"];
  const wanted = [
    ...[...UPDATES, "queue", "heap", "thinning", "thinning for each match"],
    ...kinds.flatMap((kind) => [`events ${kind}`, `steps ${kind}`]),
  ];
  expect(wanted.filter((what) => !reached.has(what))).toEqual([]);
});

test("the portable section alone keeps the state and every clock of random models", () => {
  let clocks = 0;
  // A few models have most of the clocks, so it goes on until it has seen enough.
  for (let seed = 1; seed <= (clocks > 200 ? MODELS / 2 : 4 * MODELS); seed++) {
    const { model, random } = scenario(seed);
    const run = new Run(prepare(model), { seed, maxEvents: 400 });
    if (!print(run, [], 3 * random.uniform())) continue;
    const { portable } = run.save();
    const next = carryOn({ model, data: NO_DATA }, { release: "0.0.0", portable }, {}).run;
    next.finishInstant();
    // The order of clocks is not kept, and an overdue one is due at once. An exponential wait is drawn anew.
    const isMemoryless = (name) => {
      const { timer } = model.rules.find((rule) => rule.name === name);
      return timer.kind === "drawn" && FORMS[timer.distribution.form].family === "Exponential";
    };
    const dueAt = (rule, time, past) => (time > past && isMemoryless(rule) ? "later" : Math.max(time, past));
    const gist = ({ origin, clocks, ...rest }) => ({
      ...rest,
      clocks: clocks.flatMap(({ rule, matches, due, started }) =>
        Array.from(due, (time, i) =>
          [rule, ...matches.map((parts) => parts[i]), dueAt(rule, time, rest.past), started[i]].join(),
        ).sort(),
      ),
    });
    expect(gist(next.portable()), `model ${seed}`).toEqual(gist(portable));
    clocks += gist(portable).clocks.length;
  }
  expect(clocks).toBeGreaterThan(200);
});

test("a hub's weighted group, which makes a tree as it grows, is restored", () => {
  const model = modelOf(`
    object Hub { load: int = 1 }
    object Spoke { hub: Hub, w: real = random() }
    rule tug { keep h: Hub, s: Spoke(hub = h)  set s.w = random(), h.load += 1  timer ContinuousHazard(s.w / h.load) }
    rule add { keep h: Hub  create Spoke(hub = h)  timer ContinuousHazard(10) }
    init { create 2 of Hub }
    observe total = sum(s.w for s: Spoke)
    schedule { until 12 }`);
  const run = new Run(prepare(model), { seed: 1 });
  Array.from(run.rows(6));
  expect([...resume(model, NO_DATA, run.checkpoint()).run.rows()]).toEqual([...run.rows()]);
});

test.each(["seir", "temporal-sir", "signalling", "mg1-queue"])("%s resumes exactly", (name) => {
  const [model, data] = [modelOf(libraryText(name)), new Map(Object.entries(LIBRARY_DATA))];
  const { sample } = model.schedule;
  const run = new Run(prepare(model, data), { seed: 1 });
  Array.from(run.rows(2 * sample));
  const resumed = resume(model, data, run.checkpoint());
  expect([...resumed.run.rows(5 * sample)]).toEqual([...run.rows(5 * sample)]);
  expect(resumed.exact).toBe(true);
});
