// `bundle.mjs [FOLDER [ENTRY]]` bundles the package's entry points, or the one given, into dist/ or that folder.
// One chunk loads far faster than its many modules.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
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

// Node takes about half a millisecond to load a file, however small. So all that each of these needs beyond the one
// before it is one chunk, or up to three: the library must load no code of the command, nor its main entry any of Node's.
const STAGES = { main: "src/cli/main.ts", run: "src/cli/run/run.ts" };
const stageOf = new Map();

function chunkOf(id, graph) {
  const enter = (module, stage) => {
    if (stageOf.has(module)) return;
    stageOf.set(module, stage);
    for (const next of graph.getModuleInfo(module)?.importedIds ?? []) enter(next, stage);
  };
  for (const [stage, file] of Object.entries(STAGES)) enter(join(root, file), stage);
  const path = relative(root, id).replaceAll(sep, "/");
  if (!stageOf.has(id) || path === STAGES.main) return null;
  const layer = path.startsWith("src/cli/") ? "cli" : /^src\/(experiment|loader)\//.test(path) ? "node" : "core";
  return `${stageOf.get(id)}-${layer}`;
}

// Unlike esbuild, this bundler keeps a module's `const`, which V8 then compiles into the engine's inner loops.
const { output } = await build({
  cwd: root,
  input: process.argv[3] ?? ENTRIES,
  // `dependencies` are installed with the package. All else is bundled, and is in `devDependencies`: Node takes longer
  // to find and load the parser's libraries than a small model takes to run.
  external: (id) => isBuiltin(id) || Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`)),
  // The main entry must also load in a browser, so nothing of Node's may be added to it.
  platform: "neutral",
  resolve: { mainFields: ["main"] },
  preserveEntrySignatures: "allow-extension",
  transform: { target: "node20" },
  write: false,
  // src/cli/installation.ts counts on being two folders below the package's root.
  output: {
    chunkFileNames: "chunks/[name]-[hash].js",
    comments: false,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: chunkOf, debugName: "stages" }] },
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
  },
});

// Each file appears whole and after what it imports, so the command keeps working while it is rebuilt.
for (const { fileName, code } of output.toSorted((a, b) => a.isEntry - b.isEntry)) {
  const path = join(outdir, fileName);
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, code, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(draft, path);
}
const inputs = output.flatMap(({ moduleIds }) => moduleIds);
writeFileSync(join(outdir, "licences.txt"), licences(root, inputs));
