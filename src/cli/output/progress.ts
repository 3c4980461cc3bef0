// One line on a terminal that says how far many runs have come, and how long is left.
import { isatty } from "node:tty";
import { stderr } from "./sink.ts";

const REFRESH = 250;
const ERASE = "\r\x1b[K";

function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `fresh` of the `done` runs were made in the last `seconds`. */
export function progressLine(done: number, total: number, fresh: number, seconds: number): string {
  const left = fresh > 0 ? `, about ${duration(((total - done) * seconds) / fresh)} left` : "";
  return `${done} of ${total} runs (${Math.floor((100 * done) / total)}%)${left}`;
}

/** Hands on `results`, which follow `skipped` of `total` runs. The line is gone whenever a result might be printed. */
export async function* withProgress<T extends { readonly failure?: unknown }>(
  results: AsyncIterable<T>,
  total: number,
  { skipped = 0, printed = true },
): AsyncGenerator<T> {
  if (!isatty(2)) return yield* results;
  const sharesScreen = printed && isatty(1);
  const start = performance.now();
  let fresh = 0;
  let shown = false;
  const put = (line: string) => {
    if (shown || line) stderr.write(ERASE + line);
    stderr.flush();
    shown = line !== "";
  };
  const timer = setInterval(
    () => put(progressLine(skipped + fresh, total, fresh, (performance.now() - start) / 1000)),
    REFRESH,
  );
  try {
    for await (const result of results) {
      fresh++;
      if (sharesScreen || result.failure) put("");
      yield result;
    }
  } finally {
    clearInterval(timer);
    put("");
  }
}
