// Text for pictures and pages.
import { dateText } from "../model/values/dates.ts";

export const SANS = "DejaVu Sans, Verdana, sans-serif";
export const MONO = "DejaVu Sans Mono, Menlo, Consolas, monospace";

/** Without the characters that XML cannot hold even when escaped. */
export const printable = (text: string): string => text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");

export const escaped = (text: string): string => printable(text).replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

export function clipped(text: string, length: number): string {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

const MOST_LINES = 8;

/** Breaks at spaces, and within a word only if it is longer than a line. */
export function wrapped(text: string, length: number, mostLines = MOST_LINES): string[] {
  const lines = clipped(text, length * mostLines).match(
    new RegExp(`\\S.{0,${length - 1}}(?= |$)|\\S{${length}}`, "gsu"),
  );
  return lines ?? [""];
}

export const grouped = (count: number): string => count.toLocaleString("en-US");

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

const TIME = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 4,
  roundingPriority: "morePrecision",
});

/** A model time, which keeps its fraction however large it is. */
export const timeText = (time: number): string => TIME.format(time);

/** `time 22.5`, with its date if time 0 has one. */
export const momentText = (time: number, start: string | undefined): string =>
  `time ${timeText(time)}${start ? ` (${dateText(start, time)})` : ""}`;

/** Whole numbers in full, and others to four figures or two decimals, whichever says more. */
export const rounded = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(Math.abs(value) < 100 ? value.toPrecision(4) : value.toFixed(2)));
