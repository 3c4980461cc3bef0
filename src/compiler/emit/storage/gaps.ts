// The slots that deleted parts leave. Most wait on a free list; a dense table fills them with its last parts.
import { fieldAt, isPacked } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { assign, block, type Code, type Js, js, named, run, when } from "../js/code.ts";
import type { EagerViews } from "./eager-views.ts";

export class Gaps {
  private readonly emitter: Emitter;
  private readonly eager: EagerViews;
  private readonly opened = new Set<number>();

  constructor(emitter: Emitter, eager: EagerViews) {
    this.emitter = emitter;
    this.eager = eager;
  }

  /** With `hold`, the slot is not used again before `release`. */
  open(table: number, slot: Js, hold: boolean): Js {
    this.opened.add(table);
    return js`${this.emitter.table(table)}.${hold ? "held" : "free"}.push(${slot});`;
  }

  /** For the only gap of a dense table, when nothing names a slot of that table any more. */
  close(table: number, slot: Js): Js {
    const body = () => [
      js`const last = ${this.emitter.table(table)}.top--;`,
      when("last !== gap", this.relocate(table)),
    ];
    return run(this.emitter.module.shared(named("closeGap", table), ["gap"], body), slot);
  }

  /** Statements that close all gaps of the dense tables: those that `init` left, or else those that were opened. */
  closeAll(afterInit: boolean): Code {
    const { emitter } = this;
    return emitter.plan.tables.map(({ dense }, table) => {
      if (!dense || !(afterInit || this.opened.has(table))) return [];
      const t = emitter.table(table);
      const body = () => [
        js`const { size, free } = ${t};`,
        block(
          js`for (let last = ${t}.top; free.size !== 0; )`,
          "const gap = free.pop();",
          "if (gap > size) continue;",
          js`while (${emitter.birth(table, "last")} === 0) last--;`,
          this.relocate(table),
        ),
        js`${t}.top = size;`,
      ];
      return js`if (${t}.free.size !== 0) ${emitter.module.shared(named("closeGaps", table), [], body)}();`;
    });
  }

  /** Moves the part in `last` to `gap`. */
  private relocate(table: number): Code {
    const { emitter, eager } = this;
    const { plan } = emitter;
    const { fields } = plan.tables[table];
    const columns = [
      emitter.births(table),
      ...fields.flatMap(({ kind }, field) => (kind === "near" ? [] : emitter.column({ table, field }))),
    ];
    const relinks = fields.map(({ inverse }, field) => {
      if (!inverse || isPacked(plan, inverse)) return [];
      const [index, target] = [fieldAt(plan, inverse), emitter.read({ table, field }, "gap")];
      if (index.kind === "unique inverse") return index.identified && assign(emitter.read(inverse, target), "gap");
      return js`${emitter.groups(inverse)}.replace(${target}, last, gap);`;
    });
    return [
      eager.moved("leave", table, "last"),
      columns.map((column) => js`${column}[gap] = ${column}[last];`),
      assign(emitter.birth(table, "last"), 0),
      relinks,
      eager.moved("enter", table, "gap"),
    ];
  }
}
