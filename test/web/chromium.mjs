// The Chromium on PATH, or the browser that CHROMIUM names.
import { onPath } from "./on-path.mjs";

export const CHROMIUM = process.env.CHROMIUM ?? onPath(["chromium", "chromium-browser"]);

export async function launch() {
  if (!CHROMIUM) throw new Error("there is no chromium on PATH: install it, or set CHROMIUM to a browser's path");
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}
