// For a factor of a rate that follows each part's own time: a bound for each part, over a window of its own.
//
// How tight a bound must be depends on the other factors, which keep changing. So windows adapt: one that runs out is
// doubled, and one whose bound has cost a null event is halved. Renewals and null events then stay in balance.
import { NO_REALS, widen } from "../structures/arrays.ts";
import { Heap } from "../structures/heap.ts";
import { shareOfBound, ThinningWindow, type TimeFunction } from "./thinning.ts";

export class Envelopes {
  /** When each window ends. */
  ends = new Heap();
  /** Each has the sign of its factor, and is NaN if the factor has no finite bound. */
  bounds = NO_REALS;
  widths = NO_REALS;
  /** The width to try in a renewal that `expire` or `tighten` has asked for, or 0. */
  asked = NO_REALS;
  window = new ThinningWindow();
  /** The width that the last part with no such history came to. */
  usual = 0.5;

  reserve(capacity: number): void {
    this.ends.reserve(capacity);
    this.bounds = widen(this.bounds, capacity);
    this.widths = widen(this.widths, capacity);
    this.asked = widen(this.asked, capacity);
  }

  /** Gives a part a window from `now`, and returns its bound. */
  open(slot: number, factor: TimeFunction, now: number): number {
    const { window, widths } = this;
    const asked = this.asked[slot];
    const old = this.bounds[slot];
    window.openSigned(factor, now, asked || 2 * this.usual, 1, asked > widths[slot] ? 2 * Math.abs(old) : 0);
    // A bad factor is tried again soon, and then ever less often.
    if (Number.isNaN(window.bound)) window.wait(now, Number.isNaN(old) ? asked : 0);
    else if (asked === 0) this.usual = window.width;
    this.asked[slot] = 0;
    this.bounds[slot] = window.bound;
    widths[slot] = window.width;
    this.ends.set(slot, window.end);
    return window.bound;
  }

  close(slot: number): void {
    this.asked[slot] = 0;
    if (this.ends.position[slot] !== 0) this.ends.remove(slot);
  }

  /** Takes the part whose window ends first. It must then be opened again. */
  expire(): number {
    const slot = this.ends.pop();
    this.asked[slot] = 2 * this.widths[slot];
    return slot;
  }

  share(slot: number, value: number): number {
    return shareOfBound(value, this.bounds[slot]);
  }

  /** Has a part's next window be narrower. It must then be opened again. */
  tighten(slot: number): void {
    this.asked[slot] = this.widths[slot] / 2;
  }
}
