// The folder of `--tables`. The tables grow in a hidden folder inside it, and take their places only once all are whole.
import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError, RunError } from "../../model/errors.ts";
import type { PartTableLayout } from "./layout.ts";
import { checkSpooled, readSpooled, type Spooled } from "./spool.ts";

export class TableFolder {
  /** Runs may spool their rows here too. */
  readonly drafts: string;

  constructor(
    readonly path: string,
    readonly layout: PartTableLayout,
  ) {
    this.drafts = this.writing(() => {
      mkdirSync(path, { recursive: true });
      return mkdtempSync(join(path, ".partial-"));
    }, InputError);
    for (const [table, { header }] of layout.files.entries()) this.write(table, header);
  }

  readonly write = (table: number, rows: string | Uint8Array): void =>
    this.writing(() => appendFileSync(join(this.drafts, this.layout.files[table].name), rows));

  /** Takes the runs in order. */
  add(spooled: Spooled | undefined): void {
    if (!spooled) return;
    checkSpooled(spooled);
    this.writing(() => readSpooled(spooled, this.write));
    if (spooled.folder === this.drafts) rmSync(join(this.drafts, spooled.file), { force: true });
  }

  commit(): void {
    for (const { name } of this.layout.files)
      this.writing(() => renameSync(join(this.drafts, name), join(this.path, name)));
  }

  /** Call it after `commit` too. */
  discard(): void {
    rmSync(this.drafts, { recursive: true, force: true, maxRetries: 3 });
  }

  private writing<T>(act: () => T, Failure: typeof InputError | typeof RunError = RunError): T {
    try {
      return act();
    } catch (error) {
      if (error instanceof RunError) throw error;
      throw new Failure({ message: `cannot write the tables in "${this.path}": ${systemReason(error)}` });
    }
  }
}
