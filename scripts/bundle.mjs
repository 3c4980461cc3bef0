// Bundles the entry points into dist/, or into the folder given. One chunk loads far faster than its many modules.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { licences } from "./licences.mjs";

const ENTRIES = {
  index: "src/index.ts",
  node: "src/node.ts",
  "testing/index": "src/testing/index.ts",
  "cli/main": "src/cli/main.ts",
  // src/experiment/workers/pool.ts looks for it one folder above its chunk.
  thread: "src/experiment/workers/thread.ts",
};

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = process.argv[2] ? resolve(process.argv[2]) : join(root, "dist");
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const chunksFirst = (a, b) => b.path.includes("chunks") - a.path.includes("chunks");

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ENTRIES,
  outdir,
  // src/cli/installation.ts counts on being two folders below the package's root.
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  // `dependencies` are installed with the package. All else is bundled, and is in `devDependencies`: Node takes longer
  // to find and load the parser's libraries than a small model takes to run.
  external: Object.keys(dependencies),
  metafile: true,
  format: "esm",
  platform: "node",
  target: "node20",
  write: false,
}).catch(() => process.exit(1));

// Each file appears whole and after what it imports, so the command keeps working while it is rebuilt.
for (const { path, text } of outputFiles.sort(chunksFirst)) {
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(draft, path);
}
writeFileSync(join(outdir, "licences.txt"), licences(root, Object.keys(metafile.inputs)));
