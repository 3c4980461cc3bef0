// A JSON object of long lists, read piece by piece, since its whole text may be longer than a string can be.
// The text is cut between two items of a list, and each side is closed so that it is JSON by itself.
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { JsonFile, positionAfter } from "../json.ts";

/** Characters after which a piece ends at the next chance. */
const PIECE = 1 << 16;

export class JsonSplitter {
  private pending = "";
  private origin = { line: 1, column: 1 };
  /** The brackets that are open. */
  private readonly open: string[] = [];
  private inString = false;
  private escaped = false;
  private readonly keys = new Set<string>();
  /** The key of the list that the last piece ended in. */
  private unfinished: string | undefined;

  /** `onPiece` gets an object with some of the keys. A list that was cut goes on under its key in the next. */
  constructor(
    private readonly name: string,
    private readonly onPiece: (file: JsonFile) => void,
  ) {}

  write(text: string): void {
    const { open } = this;
    let from = 0;
    for (let at = 0; at < text.length; at++) {
      const mark = text[at];
      if (this.escaped) this.escaped = false;
      else if (mark === '"') this.inString = !this.inString;
      else if (this.inString) this.escaped = mark === "\\";
      else if (mark === "{" || mark === "[") open.push(mark);
      else if (mark === "}" || mark === "]") open.pop();
      else if (mark === "," && open.length === 2 && this.pending.length + at - from > PIECE && open.join("") === "{[") {
        this.cut(this.pending + text.slice(from, at));
        from = at + 1;
      }
    }
    if (this.pending.length + text.length - from > LIMITS.dataBytes)
      throw new InputError({ place: { file: this.name, ...this.origin }, message: "this is no JSON object of lists" });
    this.pending += text.slice(from);
  }

  end(): void {
    this.parse(this.pending);
  }

  private cut(text: string): void {
    this.unfinished = this.parse(`${text}]}`).at(-1);
    this.pending = `{${JSON.stringify(this.unfinished)}:[`;
    const { line, column } = positionAfter(this.origin, `${text},`);
    this.origin = { line, column: column - this.pending.length };
  }

  private parse(text: string): string[] {
    const file = new JsonFile(text, this.name, this.origin);
    this.onPiece(file);
    const keys = Object.keys(file.root ?? {});
    for (const key of keys) {
      if (key !== this.unfinished && this.keys.has(key)) throw file.fault(`"${key}" is given twice`);
      this.keys.add(key);
    }
    return keys;
  }
}
