// The notices that must go with a bundle of other people's code.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";

function licence(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [
    `== ${name} ${version} (${license}) ==`,
    ...files.map((file) => readFileSync(join(folder, file), "utf8")),
  ].join("\n");
}

/** `inputs` are the paths of the bundled files, absolute or from `root`. */
export function licences(root, inputs) {
  const folders = inputs.flatMap(
    (input) =>
      /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(relative(root, resolve(root, input)).replaceAll(sep, "/"))?.[0] ?? [],
  );
  return [...new Set(folders.map((folder) => resolve(root, folder)))].sort().map(licence).join("\n\n");
}
