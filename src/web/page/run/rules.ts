// The rules as diagrams, with what each is doing now.
import { LIMITS } from "../../../model/limits.ts";
import type { Model } from "../../../model/model.ts";
import { PALETTE } from "../../../render/palette.ts";
import { byId, figure, h, say, swatch } from "../dom.ts";
import type { PlayedRun } from "./player.ts";

const MEASURES = ["matches", "rate", "fired"] as const;

export class RulesTab {
  /** By rule, side and measure. */
  private cells: HTMLElement[][][] = [];

  /** An image can run nothing, whatever its SVG holds. */
  draw({ rules, flows }: Model, diagrams: readonly string[], runs: number): void {
    const all = [...rules, ...flows];
    this.cells = rules
      .slice(0, diagrams.length)
      .map(() => Array.from({ length: runs }, () => MEASURES.map(() => h("output", { ariaLive: "off" }))));
    const cards = diagrams.map((svg, k) => {
      const lines = (this.cells[k] ?? []).map((cells, run) =>
        h(
          "p",
          { className: "activity" },
          runs > 1 && swatch(PALETTE[run], "swatch line"),
          ...cells.map((cell, m) => h("span", {}, `${MEASURES[m]} `, cell)),
        ),
      );
      const alt = `${k < rules.length ? "rule" : "flow"} ${all[k].name}`;
      return h(
        "figure",
        { className: "rule" },
        h("img", { alt, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }),
        ...lines,
      );
    });
    const note =
      all.length === 0
        ? "This model has no rules."
        : all.length > diagrams.length && `The first ${LIMITS.drawnRules} rules.`;
    byId("rules").replaceChildren(...cards, note ? h("p", { className: "note" }, note) : "");
  }

  show(runs: readonly PlayedRun[]): void {
    for (const [rule, lines] of this.cells.entries()) {
      for (const [run, cells] of lines.entries()) {
        const { readout, frame, stepped } = runs.at(run) ?? {};
        const now = { ...readout?.activity?.[rule], fired: frame?.fired[rule] };
        for (const [m, measure] of MEASURES.entries())
          say(cells[m], now[measure] === undefined ? "–" : figure(now[measure]));
        cells[0].closest("p")?.classList.toggle("fired", !!stepped?.[rule]);
      }
    }
  }
}
