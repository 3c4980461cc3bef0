import { readFileSync } from "node:fs";

/** The fenced blocks of one language in a page, whose path starts at the project's root. */
export function listingsOf(page, language) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8");
  return [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter(([, kind]) => kind === language)
    .map(([, , code]) => code);
}
