// Log densities in the saddle-point form of Loader (2000), where no large terms cancel.

export const LOG_ROOT_TWO_PI = Math.log(2 * Math.PI) / 2;

/** Stirling's series, which is good to 1e-14 from 16 on. */
function stirlingSeries(x: number): number {
  const s = 1 / (x * x);
  return (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s / 1680))) / x;
}

export function logGamma(x: number): number {
  if (x < 16) return logGamma(x + 1) - Math.log(x);
  return (x - 0.5) * Math.log(x) - x + LOG_ROOT_TWO_PI + stirlingSeries(x);
}

/** log(x!) less x log x - x. */
function factorialRest(x: number): number {
  if (x < 16) return x === 0 ? 0 : logGamma(x + 1) - x * Math.log(x) + x;
  return LOG_ROOT_TWO_PI + Math.log(x) / 2 + stirlingSeries(x);
}

/** x log(x / mean) + mean - x, half the Poisson deviance. */
function deviance(x: number, mean: number): number {
  if (x === 0) return mean;
  const gap = x - mean;
  return x * (Math.abs(gap) < mean / 2 ? Math.log1p(gap / mean) : Math.log(x) - Math.log(mean)) - gap;
}

/** For any real x of 0 or more, with x! as a gamma function. */
export const logPoisson = (x: number, mean: number): number => 0 - factorialRest(x) - deviance(x, mean);

/** Of x successes and y failures, which may be any reals of 0 or more. q is 1 - p. */
export function logBinomial(x: number, y: number, p: number, q: number): number {
  const n = x + y;
  return logPoisson(x, n * p) + logPoisson(y, n * q) - logPoisson(n, n);
}

/** At an end of the support, where the density goes as a power `shape - 1` of the distance. */
export const logAtEnd = (shape: number, otherwise: number): number =>
  shape === 1 ? otherwise : shape < 1 ? Infinity : -Infinity;

/** With scale 1. */
export function logGammaDensity(x: number, shape: number): number {
  return x === 0 ? logAtEnd(shape, 0) : logPoisson(shape, x) + Math.log(shape) - Math.log(x);
}

export function logBeta(x: number, a: number, b: number): number {
  if (x === 0 || x === 1) return x === 0 ? logAtEnd(a, Math.log(b)) : logAtEnd(b, Math.log(a));
  return logBinomial(a, b, x, 1 - x) + Math.log((a * b) / (a + b)) - Math.log(x) - Math.log1p(-x);
}

export function logNegativeBinomial(x: number, mean: number, size: number): number {
  return logBinomial(x, size, mean / (mean + size), size / (mean + size)) - Math.log1p(x / size);
}
