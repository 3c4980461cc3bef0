// Exports and reports are handed to other people, so they say nothing of the disk outside the model's own folder.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, normalize, parse, posix, relative, resolve, sep } from "node:path";
import { STRING } from "../model/expressions.ts";
import { beside, EXAMPLE } from "../model/text/paths.ts";
import { shellEscaped } from "../model/text/shell.ts";
import { showValue } from "../model/text/show.ts";

const leavesFolder = (path: string) => isAbsolute(path) || normalize(path).split(/[/\\]/)[0] === "..";

const hasFolder = (path: string) => /[/\\][^/\\\s]/.test(path);

/** Whether an absolute path starts in a folder of this disk, such as /home. A unit such as "/day/km" does not. */
const startsOnDisk = (path: string) => existsSync(path.split(sep).slice(0, 2).join(sep));

/** What parts the values in a label or a message. A path that holds one of these is known only as a whole value. */
const BETWEEN_VALUES = /[=,'"\n]|: | --/;

/** The ways in which a value is written: as it is, in a command, and as a string of the language. */
const SPELLINGS = [(text: string) => text, shellEscaped, (text: string) => showValue(text, STRING).slice(1, -1)];

/** A copy with `change` applied to every string. What holds no changed string is shared, and not copied. */
function mapStrings<T>(root: T, change: (text: string) => string): T {
  const done = new Map<object, unknown>();
  const mapped = (value: unknown): unknown => {
    if (typeof value === "string") return change(value);
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
    if (done.has(value)) return done.get(value);
    const before = Object.entries(value);
    const after = before.map(([key, item]) => [key, mapped(item)] as const);
    const same = after.every(([, item], k) => Object.is(item, before[k][1]));
    done.set(value, same ? value : Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after));
    return done.get(value);
  };
  return mapped(root) as T;
}

/** A file in the model's folder goes by its path from there, and any other as if it had been copied into that folder. */
export class PublicNames {
  private readonly folder: string;
  /** By absolute path. */
  private readonly names = new Map<string, string>();

  /** The texts that stand for a file under another name than its public one, with that name. */
  private readonly aliases = new Map<string, string>();

  /**
   * Paths are absolute or from the working folder. `files` are those that the model and the command have read, and
   * `strings` any values of params or settings that may be paths, read or not.
   */
  constructor(model: string, files: readonly string[], strings: readonly string[] = []) {
    this.folder = dirname(resolve(model));
    const read = [model, ...files].map((file) => [file, this.nameOf(file)]);
    for (const [text, name] of read) if (text !== name) this.aliases.set(text, name);
    for (const text of strings) this.notePath(text);
  }

  nameOf(path: string): string {
    if (path.startsWith(EXAMPLE)) return path;
    const whole = resolve(path);
    const within = relative(this.folder, whole);
    const name = this.names.get(whole) ?? (leavesFolder(within) ? this.freeName(whole) : within.replaceAll(sep, "/"));
    this.names.set(whole, name);
    return name;
  }

  /** The name of the file that a string means when it is read from `folder`, if it means one. */
  fileNamed(text: string, folder: string): string | undefined {
    if (text.startsWith(EXAMPLE)) return undefined;
    const path = resolve(folder, text);
    // A path that these params leave unread must not be given away either.
    const unread = /\.\w+$/.test(text)
      ? leavesFolder(text) || existsSync(path)
      : hasFolder(text) && (existsSync(path) || (leavesFolder(text) && startsOnDisk(path)));
    return this.names.has(path) || unread ? this.nameOf(path) : undefined;
  }

  /** The text of a model's file, with each string that names a file leading to that file's public name. */
  modelText(file: string, text: string): string {
    const own = this.nameOf(file);
    return text.replace(/"((?:[^"\\\n]|\\.)+)"/g, (literal, content: string) => {
      const written = content.replace(/\\(.)/g, "$1");
      const name = this.fileNamed(written, dirname(file));
      if (name === undefined || beside(own, written) === name) return literal;
      return showValue(posix.relative(`/${posix.dirname(own)}`, `/${name}`), STRING);
    });
  }

  /** Plain data, with the files renamed wherever its strings mention them: in a command, a label or a message. */
  renamedIn<T>(value: T): T {
    // A string of a rule, or a part of a label, may hold a path that no run reads.
    mapStrings(value, (text) => {
      for (const piece of [text, ...text.split(BETWEEN_VALUES)]) this.notePath(piece.trim());
      return text;
    });
    const spelled = new Map(
      SPELLINGS.flatMap((spell) => [...this.aliases].map(([text, name]) => [spell(text), spell(name)] as const)),
    );
    const renamed = [...spelled.keys()].sort((a, b) => b.length - a.length);
    if (renamed.length === 0) return value;
    const any = renamed.map((file) => file.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
    const mention = new RegExp(`(?<=^|[\\s=,'"(])(?:${any})(?=$|[\\s,'":;)]|\\.(?:\\s|$))`, "g");
    return mapStrings(value, (text) => text.replace(mention, (file) => spelled.get(file) as string));
  }

  /** Gives an alias to a text that is the path of a file outside the folder, from there or from the working folder. */
  private notePath(text: string): void {
    if (this.aliases.has(text) || !hasFolder(text)) return;
    const outside = leavesFolder(relative(this.folder, resolve(text))) && existsSync(text);
    const name = outside ? this.nameOf(text) : leavesFolder(text) ? this.fileNamed(text, this.folder) : undefined;
    if (name !== undefined) this.aliases.set(text, name);
  }

  private freeName(path: string): string {
    const { name, ext } = parse(path);
    const taken = new Set(this.names.values());
    for (let k = 1; ; k++) {
      const candidate = k === 1 ? name + ext : `${name}-${k}${ext}`;
      if (!taken.has(candidate) && !existsSync(join(this.folder, candidate))) return candidate;
    }
  }
}
