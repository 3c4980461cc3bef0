// What a misspelt name was meant to be.

/** Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let before: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], before[j - 2] + 1);
    }
    [before, above] = [above, row];
  }
  return above[b.length];
}

const COMPARED = 40;

/** The candidate closest to `text`, if it is close enough to be a slip of the hand. */
export function nearest(text: string, candidates: Iterable<string>): string | undefined {
  const plain = (name: string) => name.slice(0, COMPARED).toLowerCase();
  const typed = plain(text);
  let best: string | undefined;
  let least = Math.min(3, Math.floor((typed.length + 1) / 3)) + 1;
  for (const candidate of candidates) {
    if (candidate === text || Math.abs(candidate.length - text.length) >= least) continue;
    const distance = editDistance(typed, plain(candidate));
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** A mend that names the nearest candidate, or else `otherwise`. */
export function didYouMean(text: string, candidates: Iterable<string>, otherwise: string): string {
  const meant = nearest(text, candidates);
  return meant === undefined ? otherwise : `did you mean "${meant}"?`;
}
