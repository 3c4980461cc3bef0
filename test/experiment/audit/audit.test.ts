import { describe, expect, test } from "vitest";
import { auditText } from "../../../src/experiment/audit/text.ts";
import { changesOf, stepOf } from "../../../src/experiment/audit/variations.ts";
import { parseModel } from "../../../src/frontend/language/models.ts";
import { libraryText } from "../../support/library.ts";
import { audited, falseAlarms, NULL_MODELS } from "./null-models.ts";

const labels = ({ variants }) => variants.map(({ label }) => label);
const rowOf = ({ comparisons }, name, measure) =>
  comparisons.find((row) => row.name === name && row.measure === measure);
const changes = (text, entry) => changesOf(parseModel(text)).flatMap((change) => change[entry] ?? []);

const COUNTER = `object A { x: int = 0 }
  rule add    { keep a: A  set a.x += 1       timer DiscreteHazard(1) }
  rule double { keep a: A  set a.x = 2 * a.x  timer DiscreteHazard(1) }
  init { create A }
  observe x = sum(a.x for a: A)`;

describe("what is varied", () => {
  test("one rule that rings at every step: only the regime", () => {
    const regimes = ["ordered", "reversed", "fixed_random", "uniform", "random", "poisson"];
    expect(changesOf(parseModel(libraryText("nowak-may")))).toEqual(regimes.map((update) => ({ update })));
  });

  test("incentive needs a priority, and an order needs two rules of one agent", () => {
    expect(changes(libraryText("schelling"), "update")).toContain("incentive");
    expect(changes(libraryText("schelling"), "rule_order")).toEqual(["reversed", "shuffled"]);
    const decays = NULL_MODELS.decays.text.replace("until", "update uniform until");
    expect(changes(decays, "rule_order")).toEqual([]);
    expect(changes(decays, "mode")).toEqual(["by_rule"]);
    expect(changes(decays, "update")).toContain("events");
    expect(changes(decays, "step")).toEqual(["0.5", "0.25"]);
  });

  test("phases keep their members and their own regimes in every order", () => {
    expect(changes(libraryText("signalling"), "phase")).toHaveLength(5);
    const phased = `${COUNTER} schedule { update uniform  phase add (ordered)  phase double }`;
    expect(changes(phased, "phase")).toEqual(["double; add (ordered)"]);
  });

  test("a model in continuous time gets a step that suits its rates", async () => {
    const fast = NULL_MODELS.decays.text.replace("(0.1)", "(1.6)");
    expect(stepOf(parseModel(fast))).toBe(1 / 7);
    const result = await audited(fast);
    expect(labels(result)).toContain("update=uniform step=1/28");
    expect(result.verdict).toBe("no difference seen");
  });

  test("flows are compared with the run that has no step, and the step is varied only where it acts", () => {
    const varied = (entries) =>
      changesOf(parseModel(`var x = 1.0  flow fade { change x by -x }  schedule { ${entries}  until 2 }`));
    const halved = [{ step: "0.5" }, { step: "0.25" }];
    expect(varied("")).toEqual(["1", "0.5", "0.25"].map((step) => ({ update: "uniform", step })));
    expect(varied("integrator split  step 1")).toEqual([{ integrator: "adaptive" }, ...halved]);
    expect(varied("update uniform  step 1")).toEqual([{ update: "events" }, ...halved]);
    expect(varied("update uniform  integrator euler  step 1")[0]).toEqual({ update: "events", integrator: "adaptive" });
  });

  test("Euler's steps are found to differ from the exact flow", async () => {
    const result = await audited(
      "var x = 1.0  flow fade { change x by -x }  observe x = x  schedule { integrator euler  step 0.5  until 2 }",
    );
    const { reference, varied } = rowOf(result.variants[0], "x", "final");
    expect([result.variants[0].label, reference.mean, varied.mean]).toEqual([
      "integrator=adaptive",
      0.5 ** 4,
      expect.closeTo(Math.exp(-2), 5),
    ]);
    expect(auditText(result)).toMatch(
      /integrator=euler shrinks\n.*step 0.5 .*\n.*step 0.25 .*\n.*step 0.125 .*\n.*no step/,
    );
  });

  test("a rule that would need ties in continuous time is run together, with a note", async () => {
    const ward = `var beds = 2  object P { admitted: bool = false }
      rule admit { keep p: P(admitted = false)  when beds > 0  set p.admitted = true, beds -= 1  timer DiscreteHazard(2) }
      init { create 5 of P }  observe beds = beds  schedule { update uniform  until 3 }`;
    const result = await audited(ward, { vary: { update: "uniform,events" } });
    expect(rowOf(result.variants[0], "beds", "final")).toMatchObject({ reference: { mean: 0 }, varied: { mean: -3 } });
    expect(result.notes.join()).toContain("tied firings of admit were run together");
  });

  test("conflict policies, only if they can matter", async () => {
    const race = `object A { wins: int = 0 }  var prize = 0
      rule take { keep a: A  when prize >= 0  set prize = 1, a.wins += 1  timer DiscreteHazard(1) }
      init { create 3 of A }
      observe most = max(a.wins for a: A)
      schedule { update synchronous  until 5 }`;
    const { variants } = await audited(race);
    const policies = variants.filter(({ setting }) => setting.conflict);
    expect(policies.map((variant) => [variant.label, rowOf(variant, "most", "final").varied.mean])).toEqual([
      ["conflict=first", 5],
      ["conflict=reject", 0],
    ]);
    const unread = race.replace("when prize >= 0", "");
    expect(labels(await audited(unread)).join()).toContain("conflict=first");
    expect(labels(await audited(unread.replace("prize = 1", "prize += 1"))).join()).not.toContain("conflict");
  });

  test("continuous time is left out, with a note, if the streams forbid it", async () => {
    const result = await audited(`object A { met: bool = false }
      rule meet { keep a: A(met = false), b: A  set a.met = true  timer ContinuousHazard(0.01) }
      init { create 3 of A }
      schedule { update uniform  streams per_agent  until 2 }`);
    expect(labels(result)).not.toContain("update=events");
    expect(result.notes.join()).toMatch(/update=events is left out.*meet/);
  });
});

describe("verdicts", () => {
  test("Nowak and May's cooperators live when synchronous and die under random", async () => {
    const game = libraryText("nowak-may").replace("n = 99", "n = 20").replace("until 220", "until 80");
    const result = await audited(game.replace("defectors = 0.0", "defectors = 0.1"), {
      vary: { update: "synchronous,random" },
    });
    expect(result.verdict).toBe("qualitative");
    const { verdict, difference } = rowOf(result.variants[0], "cooperators", "extinct");
    expect(verdict).toBe("qualitative");
    expect(difference).toBeGreaterThan(0.5);
  });

  test("independent decays are cleared, and follow their closed form under every schedule", async () => {
    const result = await audited(NULL_MODELS.decays.text, { runs: 40 });
    expect(result.verdict).toBe("no difference seen");
    expect(result.variants).toHaveLength(9);
    const chances = [0, 1, 2, 3, 4, 5].map((k) => Math.exp(-0.1 * k));
    const time = chances.reduce((sum, p, k) => sum + p * (k + 0.5), 0) / chances.reduce((a, b) => a + b);
    for (const variant of result.variants) {
      const { varied, detectable } = rowOf(variant, "A", "final");
      expect(Math.abs(varied.mean - 40 * Math.exp(-0.6))).toBeLessThan(2);
      expect(detectable).toBeGreaterThan(1);
      expect(Math.abs(rowOf(variant, "a", "mean time").varied.mean - time)).toBeLessThan(0.25);
    }
    expect(auditText(result)).toMatch(/step 1 .*\n.*step 0.5 .*\n.*step 0.25 .*\n.*update=events/);
  });

  test.each(Object.keys(NULL_MODELS))("false alarms are rare: %s", async (name) => {
    // At 5%, more than 4 in 20 has a chance of 0.003.
    expect(await falseAlarms(NULL_MODELS[name], 20)).toBeLessThanOrEqual(4);
  });

  test("results with no spread differ exactly, and a rule at every step is noted", async () => {
    const result = await audited(`${COUNTER} schedule { update ordered  until 3 }`);
    const under = (label) => result.variants.find((variant) => variant.label === label);
    const final = { reference: { mean: 14 }, varied: { mean: 7 }, difference: -7, verdict: "quantitative" };
    expect(rowOf(under("rule_order=reversed"), "x", "final")).toMatchObject(final);
    expect(rowOf(under("update=uniform"), "x", "final")).toMatchObject({ identical: true, p: 1 });
    expect(labels(result).join()).not.toMatch(/step|events/);
    expect(result.notes).toEqual([expect.stringMatching(/^Halving the step changes .* add and double ring at every/)]);
  });

  test("pairing finds a difference far smaller than that between initial worlds", async () => {
    const text = `${COUNTER} + noise  var noise = 0.0  init { set noise = 1e4 * random() }
      schedule { update ordered  until 3 }`;
    const { variants } = await audited(text, { vary: { rule_order: "reversed" } });
    expect(rowOf(variants[0], "x", "final")).toMatchObject({ difference: expect.closeTo(-7), verdict: "quantitative" });
  });

  test.each(["shared", "per_agent"])("paired runs share their world and no later draw: streams %s", async (streams) => {
    const text = `object A { born: real = random(), later: real = 0 }
      rule draw { keep a: A  set a.later = random()  timer DiscreteHazard(1) }
      init { create A }
      observe born = sum(a.born for a: A)
      observe later = sum(a.later for a: A)
      schedule { update ordered  streams ${streams}  until 1 }`;
    const [variant] = (await audited(text, { vary: { update: "reversed" } })).variants;
    expect(["born", "later"].map((name) => rowOf(variant, name, "final").identical)).toEqual([true, false]);
  });

  test("only the times at which every step has ended are compared", async () => {
    const text = NULL_MODELS.decays.text.replace("until 6", "update uniform  until 7  sample 0.5");
    const result = await audited(text, { vary: { step: "0.5,3" } });
    expect(result.times).toEqual([0, 3, 6]);
    expect(result.verdict).toBe("no difference seen");
    await expect(audited(text, { vary: { step: "1,9" } })).rejects.toThrow(/no sample time/);
    await expect(audited(text, { vary: { until: "1,2" } })).rejects.toThrow(/cannot vary/);
  });

  test("the integrator's error is no finding, and Euler's is", async () => {
    const text = `var x = 1.0  flow decay { change x by -x }  observe level = x  schedule { step 0.5  until 3 }`;
    expect((await audited(text)).verdict).toBe("no difference seen");
    expect((await audited(text.replace("step", "integrator euler step"))).verdict).toBe("quantitative");
  });

  test("words, missing values, stops and failures are fates", async () => {
    const text = `${COUNTER}  enum Size { Small, Big }
      observe size = if exists(a: A where a.x > 7) then Big else Small
      observe big = mean(a.x for a: A where a.x > 7)
      when exists(A(x = 7)) { stop }
      invariant time > 1 or not exists(A(x = 4))
      schedule { update ordered  until 3 }`;
    const [reversed] = (await audited(text, { vary: { rule_order: "reversed" } })).variants;
    for (const [name, measure] of [
      ["size", "is Big"],
      ["big", "missing"],
      ["run", "stopped"],
    ])
      expect(rowOf(reversed, name, measure).verdict).toBe("qualitative");
    expect(rowOf(reversed, "big", "final").verdict).toBe("too few values");
    const broken = await audited(text.replace("x = 4", "x = 1"), { vary: { rule_order: "reversed" } });
    expect(rowOf(broken.variants[0], "run", "failed").verdict).toBe("qualitative");
    expect(auditText(broken)).toContain("20 of 20 runs failed under rule_order=reversed: the invariant");
  });
});
