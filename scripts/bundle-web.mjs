// Bundles the playground into dist/playground/, or into playground/ of the folder given. It needs nothing else to run.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { build } from "esbuild";
import { licences } from "./licences.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const out = join(process.argv[2] ? resolve(process.argv[2]) : join(root, "dist"), "playground");
const inputs = [];

async function bundled(entry, define = {}) {
  const options = { absWorkingDir: root, bundle: true, minify: true, target: "es2023", metafile: true, write: false };
  const { outputFiles, metafile } = await build({ ...options, entryPoints: [`src/web/${entry}`], define }).catch(() =>
    process.exit(1),
  );
  inputs.push(...Object.keys(metafile.inputs));
  return outputFiles[0].text;
}

const library = readdirSync(join(root, "rules"), { recursive: true })
  .filter((path) => statSync(join(root, "rules", path)).isFile())
  .sort()
  .map((path) => {
    const bytes = readFileSync(join(root, "rules", path));
    return [path.replaceAll(sep, "/"), new TextDecoder().decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes)];
  });

const [engine, checker, style] = await Promise.all(
  ["worker/engine.ts", "worker/checker.ts", "page/page.css"].map((entry) => bundled(entry)),
);
const script = await bundled("page/main.ts", { BUILT: JSON.stringify({ engine, checker, library }) });

mkdirSync(out, { recursive: true });
copyFileSync(join(root, "src/web/page/index.html"), join(out, "index.html"));
writeFileSync(join(out, "page.js"), script);
writeFileSync(join(out, "page.css"), style);
writeFileSync(join(out, "licences.txt"), licences(root, inputs));
