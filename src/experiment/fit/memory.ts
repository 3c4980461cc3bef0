// Whether the filters of a fit have room on this machine. It decides only whether a fit runs, and never its result.
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { InputError } from "../../model/errors.ts";
import type { Footprint } from "../../simulation/particles/particles.ts";

const SHARE = 0.8;

export const spareMemory = (): number => SHARE * Math.min(totalmem(), process.constrainedMemory() || Infinity);

export function bytesText(bytes: number): string {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log10(bytes) / 3)));
  return `${Number((bytes / 1000 ** power).toPrecision(2))} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

export function requireRoom({ bytes, onHeap }: Footprint, particles: number, threads: number): void {
  const needed = bytes * particles * threads;
  const each = threads > 1 ? ` on each of ${threads} threads` : "";
  const lead = `${particles} particles of ${bytesText(bytes)}${each} need`;
  if (needed > spareMemory()) {
    throw new InputError({
      message: `${lead} ${bytesText(needed)} of memory, and this machine can spare ${bytesText(spareMemory())}`,
      mend: `give fewer --particles${threads > 1 ? " or --threads" : ""}, or a smaller world`,
    });
  }
  const heap = SHARE * getHeapStatistics().heap_size_limit;
  if (onHeap * particles <= heap) return;
  throw new InputError({
    message: `${lead} ${bytesText(onHeap * particles)} of a thread's JavaScript heap, which can spare ${bytesText(heap)}`,
    mend: "give fewer --particles, or a larger --max-old-space-size in NODE_OPTIONS",
  });
}
