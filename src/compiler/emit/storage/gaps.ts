// The slots that deleted parts leave. Most wait to be used again; a dense table closes them with its last parts.

import type { FieldRef } from "../../plan/storage/layout.ts";
import type { Emitter } from "../emitter.ts";
import { block, type Code } from "../js/code.ts";
import type { EagerViews } from "../matching/eager.ts";

export class Gaps {
  private readonly g: Emitter;
  private readonly eager: EagerViews;
  private readonly opened = new Set<number>();

  constructor(g: Emitter, eager: EagerViews) {
    this.g = g;
    this.eager = eager;
  }

  /** With `hold`, the slot is not used again before `release`. */
  open(table: number, slot: string, hold: boolean): string {
    this.opened.add(table);
    return `${this.g.table(table)}.${hold ? "held" : "free"}.push(${slot});`;
  }

  /** For the only gap of a dense table, when nothing names a slot of that table any more. */
  close(table: number, slot: string): string {
    const { g } = this;
    const body = () => [
      `const last = ${g.table(table)}.top--;`,
      block("if (last !== gap)", this.relocate(table, "last", "gap")),
    ];
    return `${g.unit.shared(`closeGap${table}`, ["gap"], body)}(${slot});`;
  }

  /** Statements that close all gaps of the dense tables: those that `init` left, or else those that were opened. */
  closeAll(afterInit: boolean): Code {
    const { g } = this;
    return [...g.dense].map((table) => {
      if (!afterInit && !this.opened.has(table)) return [];
      const t = g.table(table);
      const body = () => [
        `const { size, free } = ${t};`,
        block(
          `for (let last = ${t}.top; free.size !== 0; )`,
          "const gap = free.pop();",
          "if (gap > size) continue;",
          `while (${g.births(table)}[last] === 0) last--;`,
          this.relocate(table, "last", "gap"),
        ),
        `${t}.top = size;`,
      ];
      return `if (${t}.free.size !== 0) ${g.unit.shared(`closeGaps${table}`, [], body)}();`;
    });
  }

  private relocate(table: number, from: string, to: string): Code {
    const { g, eager } = this;
    const refs = [...g.layout.tables[table].fields.keys()].map((field) => ({ table, field }));
    const relink = (ref: FieldRef): Code => {
      const inverse = g.layout.inverse(ref);
      if (!inverse) return [];
      if (g.layout.plan(inverse).kind === "owner")
        return g.layout.namesOwner(inverse) && `${g.read(inverse, g.read(ref, to))} = ${to};`;
      const index = g.sources(inverse);
      return "groups" in index && `${index.groups}.replace(${g.read(ref, to)}, ${from}, ${to});`;
    };
    return [
      eager.moved("leave", table, from),
      [g.births(table), ...refs.map((ref) => g.column(ref))].map((column) => `${column}[${to}] = ${column}[${from}];`),
      `${g.births(table)}[${from}] = 0;`,
      refs.map(relink),
      eager.moved("enter", table, to),
    ];
  }
}
