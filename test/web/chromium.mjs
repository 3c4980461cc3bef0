// The Chromium on PATH, or the browser that CHROMIUM names.
import { onPath } from "./on-path.mjs";

export const CHROMIUM = process.env.CHROMIUM ?? onPath(["chromium", "chromium-browser"]);

// The last --disable-features wins, so this list takes the place of Playwright's and must keep the browser quiet too.
const DISABLED = [
  // These use the network.
  ...["AimEnabled", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"],
  ...["OptimizationHints", "PreconnectToSearch", "Translate"],
  // Playwright needs these off.
  ...["AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"],
  // These start renderers that no test uses, in each new context: a third of the work of opening the page.
  ...["InitialWebUI", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"],
  ...["WebUIOmniboxAimPopup", "WebUIOmniboxPopup"],
];

export async function launch() {
  if (!CHROMIUM) throw new Error("there is no chromium on PATH: install it, or set CHROMIUM to a browser's path");
  const { chromium } = await import("playwright-core");
  const args = ["--disable-gpu", "--disable-software-rasterizer", "--disable-quic", `--disable-features=${DISABLED}`];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
