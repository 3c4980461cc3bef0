// Paths that a model names, worked out without a file system.

/** A data path that starts with this names a file of the package's own `rules/` folder. */
export const EXAMPLE = "example:";

const isAbsolute = (path: string) => /^([A-Za-z]:)?[/\\]/.test(path);

/** `path` as the file `from` means it. */
export function beside(from: string, path: string): string {
  const folder = from.slice(0, Math.max(from.lastIndexOf("/"), from.lastIndexOf("\\")) + 1);
  if (folder === "" || isAbsolute(path) || path.startsWith(EXAMPLE)) return path;
  const steps: string[] = [];
  for (const step of `${folder}${path}`.split("/")) {
    const last = steps.at(-1);
    if (step === ".." && last && last !== ".." && !last.includes("\\")) steps.pop();
    else if (step !== "." && (step !== "" || steps.length === 0)) steps.push(step);
  }
  return steps.join("/");
}
