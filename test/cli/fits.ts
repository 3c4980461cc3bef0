// A small fit, with dates and a missing cell.
export const FITTED = {
  "arrivals.rules": `param rate = 5.0 ~ Gamma(shape = 2, rate = 0.5)
object Case {}
rule arrive { create Case  timer ContinuousHazard(rate) }
observe cases ~ Binomial(n = delta(count(Case)), p = 0.5)
schedule { start 2024-03-01  until 2024-03-09 }
`,
  "cases.csv": "date,cases\n2024-03-02,3\n2024-03-03,\n2024-03-05,6\n2024-03-06,2\n",
};

export const FIT = "fit arrivals.rules --data cases.csv --seed 1 --draws 200";
