import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../src/frontend/check/check.ts";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { InputError } from "../../src/model/errors.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { chartPlans } from "../../src/web/page/run/charts.ts";
import { commandOf, settingsOfRuns } from "../../src/web/page/settings/command.ts";
import { contrast } from "../../src/web/page/settings/contrast.ts";
import { fieldsOf } from "../../src/web/page/settings/fields.ts";
import { modelOf, PLAIN } from "../../src/web/site.ts";
import { Session } from "../../src/web/worker/session.ts";

const sourceOf = (text) => ({ name: "my model.rules", text, files: [] });

const MODEL = `
param setting = 2
param n = if setting == 3 then 2 else 5
param fast = setting == 3
param mood = Calm
param label = "it's"
param life = Gamma(shape = 2, scale = 1)
param most = 99
enum Mood { Calm, Wild }
object A
rule die { delete A  timer ContinuousHazard(life) }
rule add { create A  timer ContinuousHazard(if fast or mood == Wild then 4 else 1) }
init { create n of A }
when count(A) > most { stop }
observe said = label
observe over[k = 1 to n] = count(A) > k
`;

const TYPED = {
  "param setting": ["2", "3", ""],
  "param n": ["5", "2", "1 + 2", " "],
  "param label": ["", "a b", "it's", "$x=1"],
  "param life": ["Exponential(rate = 3)", ""],
  "param most": ["5", ""],
  seed: ["7", " 8 ", "-1", ""],
  until: ["", "2", "n / 2"],
};

/** What `pushout run` does with a command line. */
function commanded(text, command) {
  const words = command.match(/(?:'[^']*'|\\'|[^\s'\\])+/g).map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
  expect(words.slice(0, 3)).toEqual(["pushout", "run", "my model.rules"]);
  const values = (flag) => words.filter((_, k) => words[k - 1] === `--${flag}`);
  const overrides = parseOverrides({ set: values("set"), update: values("update")[0], until: values("until")[0] });
  const model = check(parse(text, "m"), overrides);
  return { model, rows: [...new Run(prepare(model), { seed: Number(values("seed")[0]) }).rows()] };
}

test("after any changes to the controls, the boxes and the rows are those of the command that is shown", () => {
  const holds = (ends, changes, played) => {
    const source = sourceOf(ends ? `${MODEL}schedule { until 4 }` : MODEL);
    const written = modelOf(source, PLAIN);
    let settings = PLAIN;
    const fields = () => Object.values(fieldsOf(written, modelOf(source, settings), settings)).flat();
    const entered = new Map();
    for (const [which, choice] of changes) {
      const all = fields();
      const { name, options, enter, button } = all[which % all.length];
      const texts = options?.map(([value]) => value) ?? TYPED[name] ?? TYPED[`param ${settings.versus.param}`];
      const text = texts[choice % texts.length];
      const reset = name !== "seed" && button && choice % 5 === 0;
      if (name === "versus" && !text.trim()) continue;
      try {
        settings = reset ? button.press(settings) : enter(settings, text);
        entered.set(name, reset || (!text.trim() && name !== "param label") ? undefined : text);
      } catch (error) {
        expect([name, error]).toEqual(["seed", expect.any(InputError)]);
      }
    }

    const models = settingsOfRuns(settings).map((own) => {
      const session = new Session(source, own, {});
      const frames = [session.settle()];
      do frames.push(session.advance(played));
      while (frames.at(-1).unfinished);
      const rows = frames.flatMap((frame) => frame.rows);
      const progress = { ...session.run.prepared.model, lastRow: rows.at(-1).time, ended: frames.at(-1).ended };
      const repeated = commanded(source.text, commandOf(source.name, own, progress));
      expect(rows).toEqual(repeated.rows);
      return repeated.model;
    });
    const shown = new Map(fields().map(({ name, value }) => [name, value]));
    for (const { name, value } of models[0].params) {
      const box = shown.get(`param ${name}`);
      expect(box).toBe(entered.get(`param ${name}`) ?? String(value));
      expect(box === "1 + 2" ? "3" : box).toBe(String(value));
    }
    expect(shown.get("update")).toBe(models[0].schedule.update);
    const forEver = fields().some(({ value, placeholder }) => value === "" && placeholder === "for ever");
    expect(forEver).toBe(modelOf(source, settings).schedule.until === undefined);
  };
  const changes = fc.array(fc.tuple(fc.nat(999), fc.nat(999)), { maxLength: 14, size: "max" });
  fc.assert(fc.property(fc.boolean(), changes, fc.constantFrom(0, 1.5, 9), holds), { seed: 1, numRuns: 40 });
});

test("a value that the text has is still set, where the text's follows another param", () => {
  const written = modelOf(sourceOf(MODEL), PLAIN);
  const [setting, n] = fieldsOf(written, written, PLAIN).params;
  const { params } = modelOf(sourceOf(MODEL), n.enter(setting.enter(PLAIN, "3"), "5"));
  expect(params.slice(0, 2).map(({ value }) => value)).toEqual([3, 5]);
});

test.each([
  "0",
  "0.0",
  "1",
  "-1",
  "0.3",
  "true",
  "Binomial(n = 1, p = 0.8)",
  "Poisson(mean = 0)",
  "Uniform(min = 0, max = 1)",
  "UniformInt(min = 1, max = 1)",
  "Normal(mean = 0, sd = 1)",
  "Exponential(rate = 1)",
  "DiscreteHazard(1)",
])("a comparison of %s starts with another value that is sound", (value) => {
  const source = sourceOf(`param p = ${value}  object A`);
  const [param] = modelOf(source, PLAIN).params;
  const [other] = modelOf(source, { ...PLAIN, set: [["p", contrast(param)]] }).params;
  expect(other.value).not.toBe(param.value);
});

test("compared runs share a chart by the name of an observable, and not by its place", () => {
  const source = sourceOf("param n = 2  object A  observe over[k = 1 to n] = count(A) > k  observe all = count(A)");
  const runs = ["2", "1"].map((n) => ({ label: `n = ${n}`, model: modelOf(source, { ...PLAIN, set: [["n", n]] }) }));
  expect(chartPlans(runs).map(({ title, lines }) => [title, ...lines.map(({ label }) => label)])).toEqual([
    ["over_1", "n = 2", "n = 1"],
    ["over_2", "n = 2"],
    ["all", "n = 2", "n = 1"],
  ]);
});

test("a comparison of a date starts with a date", () => {
  const source = sourceOf("param p = 2020-03-28  object A  schedule { start 2020-03-01 }");
  expect(contrast(modelOf(source, PLAIN).params[0])).toBe("2020-04-04");
});

test.each([
  [{ w: "2.5" }, ["--set w"]],
  [{ h: "2", w: "2.5", rate: "3" }, ["--set w"]],
  [{ w: "2.5", rate: "3", h: "0.5" }, ["--set h", "--set w"]],
  [{ file: "gone.csv", rate: "3" }, ["--set file"]],
  [{ w: "2 +" }, ["--set w"]],
])("the fault of %j is laid on its boxes", (values, boxes) => {
  const text = `param w = 3  param h = 3  param rate = 1  param file = "a.csv"
    object C  object E { src: C, tgt: C }  object A { id: string }
    init { grid(C, E, width = w, height = h, neighbours = 4)  table(A, file) }`;
  const source = { ...sourceOf(text), files: [["a.csv", "id\na\n"]] };
  let blamed = [];
  try {
    new Session(source, { ...PLAIN, set: Object.entries(values) }, {});
  } catch ({ diagnostics }) {
    blamed = diagnostics.map(({ place }) => place?.file).filter((file) => file?.startsWith("--"));
  }
  expect(blamed).toEqual(boxes);
});
