import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../cli/command.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** Types too, which an import cannot list. */
function exportsOf(path) {
  return [...read(path).matchAll(/^export (?:type )?(?:\{(.*?)\}|\*) from "(.*?)"/gms)].flatMap(([, names, from]) =>
    names ? names.match(/\w+(?=\s*(?:,|$))/g) : exportsOf(join(dirname(path), from)),
  );
}

const pages = ["builder", "simulation", "fitting", "algebra", "testing"].map((page) => read(`docs/${page}.md`));
const prose = pages.join("").replace(/^```.*?^```/gms, "");
const named = new Set(prose.match(/`[^`]*`/g).flatMap((code) => code.match(/\w+/g) ?? []));

const entries = Object.values(JSON.parse(read("package.json")).exports).flatMap(
  (entry) => entry.default?.replace(/^\.\/dist(.*)js$/, "src$1ts") ?? [],
);

test.each(entries)("the reference names every export of %s outside its examples", async (entry) => {
  const names = exportsOf(entry);
  expect(names).toEqual(expect.arrayContaining(Object.keys(await import(join(ROOT, entry)))));
  expect(names.filter((name) => !named.has(name))).toEqual([]);
});
