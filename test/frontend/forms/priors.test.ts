import { expect, test } from "vitest";
import { Gamma, model, NegativeBinomial, printModel, prior, schema, Uniform } from "../../../src/index.ts";
import { show, showDistribution } from "../../../src/model/text/show.ts";
import { FORMS } from "../../../src/random/distributions.ts";
import { checked, faults, said } from "../checked.ts";

test("a param keeps its value beside its prior, and a continuous prior makes it a real", () => {
  const text = `param top = 4  param k = 2 ~ LogUniform(min = top / 8, max = top)  param n = 3 ~ Poisson(mean = 5)
    observe x = k * n`;
  const [, k, n] = checked(text).params;
  expect([k.value, k.sort.kind, FORMS[k.prior.form].family, k.prior.args]).toEqual([2, "real", "LogUniform", [0.5, 4]]);
  expect([n.value, n.sort.kind, n.prior.args]).toEqual([3, "int", [5]]);
  expect(checked(text, { set: ["k=2.5", "top=16"] }).params[1]).toMatchObject({ value: 2.5, prior: { args: [2, 16] } });
  expect(checked(text).warnings).toEqual([]);
});

test.each([
  ["param a = true ~ Beta(a = 1, b = 1)", /only a number can have a prior/],
  ["param a = 1 ~ 2", /a distribution is needed/],
  ["param a: int = 1 ~ Uniform(min = 0, max = 2)", /is an int, and Uniform is continuous/],
  ["param a = 1 ~ Uniform(min = 1, max = 1)", /only the value 1/],
  ["param a = 1 ~ LogUniform(min = 0, max = 1)", /needs min above 0/],
  ["var v = 1  param a = 1 ~ Uniform(min = 0, max = v)", /reading the state/],
  [
    "param a = 1 ~ Exponential(mean = 1)  param b = 2 * a  param c = 1 ~ Uniform(min = 0, max = b)",
    /may not read "a", which has a prior/,
  ],
  ["param a = 1 ~ Exponential(mean = a)", /in terms of itself/],
  ["var v = 1  observe y = Poisson(mean = v)", /write "~ Poisson/],
  ["var v = 1  observe y ~ v", /"v" is not a distribution/],
])("%s is refused", (text, message) => expect(faults(text).map(said).join()).toMatch(message));

test("a noisy observable is a draw, in each column of a family too, and a mean of 0 gives 0", () => {
  const made = checked(`var v = 0  observe y[k = 1 to 2] ~ Poisson(mean = k * delta(v))
    observe z ~ Gamma(mean = v, sd = 1)  observe w ~ Normal(mean = v, sd = 1)`);
  expect(made.observables.map(({ noise }) => showDistribution(made, noise))[1]).toBe("Poisson(mean = 2 * delta(v))");
  expect(made.observables.slice(2).map(({ value }) => show(made, value))).toEqual([
    "if v == 0 then 0 else draw(Gamma(mean = v, sd = 1))",
    "draw(Normal(mean = v, sd = 1))",
  ]);
});

test("the builder writes priors and noise as the text does", () => {
  const built = model(schema({ A: {} }))
    .params({ k: prior(2, Uniform({ min: 1, max: 3 })), noise: Gamma({ mean: 1, sd: 1 }) })
    .observe("y", (q, { k }) => NegativeBinomial({ mean: q.count("A"), size: k }))
    .observe("z", (_, { noise }) => noise)
    .build();
  expect(printModel(built)).toContain("param k = 2 ~ Uniform(min = 1, max = 3)");
  expect(printModel(built)).toContain("observe y ~ NegativeBinomial(mean = count(A), size = k)\nobserve z ~ noise");
});
