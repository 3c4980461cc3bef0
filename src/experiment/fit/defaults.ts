// Kept apart so that the command's help can give them without loading a sampler.
export const DEFAULT_DRAWS = 1000;
/** Of `--likelihood`. A fit chooses its own. */
export const DEFAULT_PARTICLES = 1000;
export const MOST_DRAWS = 100_000;
/** Each particle is a few objects on the JavaScript heap, whatever its size. */
export const MOST_PARTICLES = 1_000_000;
