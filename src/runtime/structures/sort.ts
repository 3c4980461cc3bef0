const DIGIT = 11;
const counts = new Int32Array(1 << DIGIT);

/** Sorts `order` by `keys[item]`, of which only equal ones have the same whole part. The sort is stable. */
export function sortByKey(order: Int32Array, keys: Float64Array): void {
  let low = Infinity;
  let high = -Infinity;
  let sorted = true;
  for (let i = 0; i < order.length; i++) {
    const key = keys[order[i]];
    if (key < high) sorted = false;
    else high = key;
    if (key < low) low = key;
  }
  if (sorted) return;
  if (order.length < 64 || high - low >= 2 ** 31 - 1) {
    order.set(Array.from(order).sort((a, b) => keys[a] - keys[b]));
    return;
  }
  let from = order;
  let to: Int32Array = new Int32Array(order.length);
  for (let shift = 0; shift < 31 && (high - Math.floor(low)) >> shift !== 0; shift += DIGIT) {
    spread(from, to, keys, Math.floor(low), shift);
    [from, to] = [to, from];
  }
  if (from !== order) order.set(from);
}

/** One pass of a radix sort. */
function spread(from: Int32Array, to: Int32Array, keys: Float64Array, low: number, shift: number): void {
  const mask = counts.length - 1;
  counts.fill(0);
  for (let i = 0; i < from.length; i++) counts[((keys[from[i]] - low) >> shift) & mask]++;
  for (let digit = 0, place = 0; digit <= mask; digit++) {
    place += counts[digit];
    counts[digit] = place - counts[digit];
  }
  for (let i = 0; i < from.length; i++) to[counts[((keys[from[i]] - low) >> shift) & mask]++] = from[i];
}
