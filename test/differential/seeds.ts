// DIFFERENTIAL_MODELS sets the number of random models in each batch, and DIFFERENTIAL_SEED the first one's seed.
// With either, the counts of what was reached are printed.
const { DIFFERENTIAL_MODELS, DIFFERENTIAL_SEED } = process.env;

/** One model in this many has its firings held to the algebra. */
export const ALGEBRA_EVERY = Number(process.env.DIFFERENTIAL_ALGEBRA ?? 20);

export const CHOSEN = Boolean(DIFFERENTIAL_MODELS ?? DIFFERENTIAL_SEED);

export const seeds = (usual: number) => ({
  first: Number(DIFFERENTIAL_SEED ?? 1),
  count: Number(DIFFERENTIAL_MODELS ?? usual),
});
