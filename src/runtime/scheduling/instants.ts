// Fixed times do not drift: each is taken as the simplest fraction within its rounding error.

const TOLERANCE = 1e-15;

/**
 * The first convergent of the continued fraction that is close enough, for a time worked out from numbers as large
 * as `scale`. Rounding decimals would fail for 1/3.
 */
export function snap(time: number, scale = time): number {
  if (Number.isInteger(time) || !Number.isFinite(time)) return time;
  let p = Math.floor(time);
  let q = 1;
  let earlierP = 1;
  let earlierQ = 0;
  for (let rest = time - p; Math.abs(p / q - time) > TOLERANCE * scale; ) {
    const inverse = 1 / rest;
    const term = Math.floor(inverse);
    const nextP = term * p + earlierP;
    const nextQ = term * q + earlierQ;
    if (!(Math.max(nextP, nextQ) <= Number.MAX_SAFE_INTEGER)) return time;
    rest = inverse - term;
    earlierP = p;
    earlierQ = q;
    p = nextP;
    q = nextQ;
  }
  return p / q;
}

/**
 * `origin` is the random time from which fixed delays have led to `now`, or 0. Counting from it makes delays of
 * 2 and then 3 end at the very time that one of 5 does.
 */
export function later(now: number, delay: number, origin = 0): number {
  return delay === 0 ? now : Math.max(now, origin + snap(now - origin + delay, now + delay));
}

/** An instant as it is printed: a short decimal stays one, even if a simpler fraction lies as close. */
export function readable(time: number): number {
  const short = Number(time.toPrecision(12));
  return Math.abs(short - time) <= 2 * TOLERANCE * time ? short : time;
}

/** A step to recommend: two digits, and no longer than the one that is safe. */
export function roundDown(step: number): number {
  const digit = 10 ** (Math.floor(Math.log10(step)) - 1);
  return Number((Math.floor(step / digit + 1e-9) * digit).toPrecision(2));
}

/** A time just after this one: one or two units of rounding later. */
export const nextUp = (time: number): number => time + Math.max(Number.EPSILON * time, Number.MIN_VALUE);
