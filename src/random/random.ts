// Seeded streams of random numbers, from the sfc32 generator. The whole state is four words.

const LAYERS = 256;
const TAIL = 7.69711747013105;
const LAYER_AREA = (TAIL + 1) * Math.exp(-TAIL);

// The ziggurat under e^-x (Marsaglia and Tsang, 2000): layer i is widths[i] wide, and all have one area.
const widths = new Float64Array(LAYERS + 1);
widths[0] = TAIL + 1;
widths[1] = TAIL;
for (let i = 2; i < LAYERS; i++) widths[i] = -Math.log(Math.exp(-widths[i - 1]) + LAYER_AREA / widths[i - 1]);
const heights = widths.map((x) => Math.exp(-x));
/** Carries a real to and from a rare path. As an argument or a result it would be boxed on the common path too. */
const carried = new Float64Array(1);
// With a buffer of its own, even a short array lies at a fixed address, which V8 compiles into the code.
const lastFirst = new Int32Array(new ArrayBuffer(4));

function mix(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
  return x ^ (x >>> 15);
}

export class Random {
  readonly state = new Int32Array(4);

  /** The stream named by `keys`, which are whole numbers below 2^53, such as a seed and a run. */
  constructor(...keys: number[]) {
    this.state.set([0x243f6a88, 0x13198a2e, 0x299f31d0, 1]);
    for (const key of keys) this.absorb(key);
  }

  /** Moves to another stream, which depends on this one and on `key`. */
  absorb(key: number): void {
    const { state } = this;
    state[0] = mix(state[0] ^ key);
    state[1] = mix(state[1] ^ (key / 2 ** 32)) + state[0];
    state[2] = mix(state[2] ^ state[1]);
    for (let i = 0; i < 6; i++) this.word();
  }

  /** 32 random bits, signed. */
  word(): number {
    const { state } = this;
    const b = state[1];
    const c = state[2];
    const count = state[3];
    const out = (state[0] + b + count) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + out;
    state[3] = count + 1;
    return out;
  }

  /**
   * A whole number of 53 bits: the top bits of one word, above the top `lowBits` of the next. It costs little more than
   * one word, and leaves all of the first in `lastFirst`.
   */
  private twoWords(lowBits: number, lowRange: number): number {
    const { state } = this;
    const count = state[3];
    const b = state[1];
    const c = state[2];
    const first = (state[0] + b + count) | 0;
    const nextB = (c + (c << 3)) | 0;
    const nextC = (((c << 21) | (c >>> 11)) + first) | 0;
    const out = ((b ^ (b >>> 9)) + nextB + count + 1) | 0;
    state[0] = nextB ^ (nextB >>> 9);
    state[1] = nextC + (nextC << 3);
    state[2] = ((nextC << 21) | (nextC >>> 11)) + out;
    state[3] = count + 2;
    lastFirst[0] = first;
    return (first >>> (lowBits - 21)) * lowRange + (out >>> (32 - lowBits));
  }

  /** Uniform on [0, 1), with 53 bits. */
  uniform(): number {
    return this.twoWords(26, 2 ** 26) * 1.1102230246251565e-16;
  }

  /** True with this probability. A word settles it, but for the one whose span holds `p`. */
  bernoulli(p: number): boolean {
    const rest = p * 4294967296 - (this.word() >>> 0);
    return rest >= 1 || (rest > 0 && this.uniform() < rest);
  }

  /** Exactly uniform on 0 to n - 1, for n below 2^31 (Lemire, 2019). */
  below(n: number): number {
    const word = this.word();
    // Unless the product's low word is within n of wrapping round, the draw stands and rounding cannot move it.
    if ((Math.imul(word, n) + n) >>> 0 < (n << 1) >>> 0) return this.belowEdge(word, n) | 0;
    return ((word >>> 0) * (n * 2.3283064365386963e-10)) | 0;
  }

  private belowEdge(word: number, n: number): number {
    const low = Math.imul(word, n) >>> 0;
    return low < 4294967296 % n ? this.below(n) : ((word >>> 0) * n - low) * 2.3283064365386963e-10 + 0.5;
  }

  /** Exponential with mean 1. */
  exponential(): number {
    const bits = this.twoWords(32, 2 ** 32);
    const layer = lastFirst[0] & 255;
    const x = (bits + 0.5) * 1.1102230246251565e-16 * widths[layer];
    if (x < widths[layer + 1]) return x;
    carried[0] = x;
    this.exponentialEdge(layer);
    return carried[0];
  }

  private exponentialEdge(layer: number): void {
    const x = carried[0];
    if (layer === 0) carried[0] = TAIL + this.exponential();
    else if (heights[layer] + this.uniform() * (heights[layer + 1] - heights[layer]) >= Math.exp(-x))
      carried[0] = this.exponential();
  }

  /** Standard normal: an exponential, thinned to the half-normal, with a random sign. */
  normal(): number {
    for (;;) {
      const x = this.exponential();
      if (2 * this.exponential() >= (x - 1) * (x - 1)) return this.word() < 0 ? -x : x;
    }
  }

  /** Shuffles the first `length` items in place. */
  shuffle(items: { [index: number]: number }, length: number): void {
    for (let left = length; left > 1; left--) {
      const index = this.below(left);
      const item = items[index];
      items[index] = items[left - 1];
      items[left - 1] = item;
    }
  }
}
