// The command as it is installed, in a folder of its own so that a rebuild of dist/ cannot disturb a test.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Call at the top of a test file. Gives a function that makes a working folder with the given files in it. */
export function installed() {
  const home = mkdtempSync(join(tmpdir(), "pushout-"));
  const main = join(home, "dist/cli/main.js");
  beforeAll(() => {
    cpSync(join(ROOT, "package.json"), join(home, "package.json"));
    for (const name of ["node_modules", "rules"]) symlinkSync(join(ROOT, name), join(home, name));
    mkdirSync(join(home, "bin"));
    writeFileSync(join(home, "bin/pushout"), `#!/bin/sh\nexec "${process.execPath}" "${main}" "$@"\n`, { mode: 0o755 });
    execFileSync(process.execPath, [join(ROOT, "scripts/bundle.mjs"), join(home, "dist")]);
  });
  afterAll(() => rmSync(home, { recursive: true }));

  return (files = {}) => {
    const cwd = mkdtempSync(join(home, "work-"));
    const path = (name) => join(cwd, name);
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
    }
    const argsOf = (line) => [main, ...(Array.isArray(line) ? line : line.split(" "))];
    return {
      path,
      read: (name) => readFileSync(path(name), "utf8"),
      list: () => readdirSync(cwd).sort(),
      start: (line, options = {}) => spawn(process.execPath, argsOf(line), { cwd, ...options }),
      /** Stops at the first command that fails. */
      shell: (script) =>
        spawnSync("sh", ["-ec", `PATH="${join(home, "bin")}:$PATH"\n${script}`], {
          cwd,
          encoding: "utf8",
        }),
      pushout(line, options = {}) {
        const { status, stdout, stderr } = spawnSync(process.execPath, argsOf(line), {
          cwd,
          encoding: "utf8",
          maxBuffer: 2 ** 26,
          ...options,
        });
        expect(stderr).not.toMatch(/^\s+at .*:\d+:\d+\)?$|internal error/m);
        return { status, stdout, stderr };
      },
    };
  };
}
