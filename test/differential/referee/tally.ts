// What a batch of trials has reached, and whether its random choices were fair.

export class Tally {
  readonly counts = new Map<string, number>();
  private readonly wagers = new Map<string, { gain: number; variance: number }>();

  add(what: string, times = 1): void {
    this.counts.set(what, this.count(what) + times);
  }

  count(what: string): number {
    return this.counts.get(what) ?? 0;
  }

  /** `gain` has mean 0 and this variance, whatever came before it, so the sum is a martingale. */
  wager(on: string, gain: number, variance: number): void {
    const sum = this.wagers.get(on) ?? { gain: 0, variance: 0 };
    this.wagers.set(on, { gain: sum.gain + gain, variance: sum.variance + variance });
  }

  /** A wager on something that should happen with this probability. */
  bet(on: string, happened: boolean, probability: number): void {
    this.wager(on, Number(happened) - probability, probability * (1 - probability));
  }

  /** A choice that should follow `weights`. Wagers on its place in the list, and on its share of the weight. */
  choice(of: string, weights: readonly number[], chosen: number): void {
    const total = weights.reduce((a, b) => a + b, 0);
    const shares = weights.map((weight) => weight / total);
    for (const [name, scores] of Object.entries({ place: shares.map((_, i) => i / shares.length), share: shares })) {
      const mean = scores.reduce((sum, score, i) => sum + shares[i] * score, 0);
      const variance = scores.reduce((sum, score, i) => sum + shares[i] * (score - mean) ** 2, 0);
      this.wager(`${of}, by ${name}`, scores[chosen] - mean, variance);
    }
  }

  /** The wagers that are more than five standard deviations out. */
  unfair(): string[] {
    return [...this.wagers]
      .filter(([, { gain, variance }]) => Math.abs(gain) > 5 * Math.sqrt(variance) + 1)
      .map(([on, { gain, variance }]) => `${on}: z = ${(gain / Math.sqrt(variance)).toFixed(1)}`);
  }
}
