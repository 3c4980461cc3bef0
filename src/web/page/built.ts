// What scripts/bundle-web.mjs writes into the page. The workers are text, so that an exported page also opens from disk.
import { EXAMPLE } from "../../model/text/paths.ts";
import { Remote } from "../remote.ts";
import type { NamedTexts } from "../site.ts";
import type { Checker } from "../worker/checker.ts";
import type { Engine } from "../worker/engine.ts";

declare const BUILT: { readonly engine: string; readonly checker: string; readonly library: NamedTexts };

const [engine, checker] = [BUILT.engine, BUILT.checker].map((code) =>
  URL.createObjectURL(new Blob([code], { type: "text/javascript" })),
);

export const newEngine = () => new Remote<Engine>(engine);
export const newChecker = () => new Remote<Checker>(checker);

/** The files of rules/. Data are there under their `example:` names too. */
export const LIBRARY: NamedTexts = [
  ...BUILT.library,
  ...BUILT.library.flatMap(([name, text]): NamedTexts => (name.endsWith(".rules") ? [] : [[EXAMPLE + name, text]])),
];
