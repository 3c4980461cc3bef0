// SVG to PNG, with fonts of our own so that a picture is the same on every machine.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { initWasm, Resvg } from "@resvg/resvg-wasm";

const ZOOM = 2;
const MOST_PIXELS = 2 ** 25;
const FONTS = ["DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"];

const bytesOf = (name: string) => readFileSync(createRequire(import.meta.url).resolve(name));

await initWasm(bytesOf("@resvg/resvg-wasm/index_bg.wasm"));
const font = { fontBuffers: FONTS.map((name) => bytesOf(`dejavu-fonts-ttf/ttf/${name}.ttf`)) };

export function toPng(svg: string): Uint8Array {
  // Without fonts, measuring is quick.
  const { width, height } = new Resvg(svg, { font: { fontBuffers: [] } });
  const value = Math.min(ZOOM, Math.sqrt(MOST_PIXELS / (width * height)));
  return new Resvg(svg, { font, fitTo: { mode: "zoom", value } }).render().asPng();
}
