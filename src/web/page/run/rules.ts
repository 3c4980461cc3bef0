// The rules as diagrams, with what each is doing now.
import { LIMITS } from "../../../model/limits.ts";
import { PALETTE } from "../../../render/palette.ts";
import type { RuleDiagram } from "../../worker/checker.ts";
import { byId, figure, fill, h, say, swatch } from "../dom.ts";
import type { PlayedRun } from "./played-run.ts";

const MEASURES = ["matches", "rate", "fired"] as const;

const note = (text: string) => h("p", { className: "note" }, text);

export class RulesTab {
  /** By rule, run and measure. */
  private cells: HTMLElement[][][] = [];

  clear(): void {
    this.cells = [];
    fill(byId("rules"));
  }

  /** `drawn` is by run. A rule is drawn again for a second run that has it otherwise, as with another timer. */
  draw(drawn: readonly (readonly RuleDiagram[])[]): void {
    const all = drawn.find((diagrams) => diagrams.length > 0) ?? [];
    this.cells = all
      .filter(({ kind }) => kind === "rule")
      .map(() => drawn.map(() => MEASURES.map(() => h("output", { ariaLive: "off" }))));
    const cards = all.map(({ kind, name }, k) => {
      const rows = drawn.flatMap((diagrams, run) => {
        const svg = diagrams.at(k)?.svg;
        const key = drawn.length > 1 && swatch(PALETTE[run], "swatch line");
        const measures = this.cells[k]?.[run].map((cell, m) => h("span", {}, `${MEASURES[m]} `, cell)) ?? [];
        // An image can run nothing, whatever its SVG holds.
        const image = () =>
          h("img", { alt: `${kind} ${name}`, src: `data:image/svg+xml,${encodeURIComponent(`${svg}`)}` });
        return [
          !!svg && svg !== drawn[run - 1]?.at(k)?.svg && image(),
          h("p", { className: "activity" }, key, ...measures),
        ];
      });
      return h("figure", { className: "rule" }, ...rows);
    });
    fill(
      byId("rules"),
      ...cards,
      all.length === 0 && note("There are no rules to draw."),
      all.length === LIMITS.drawnRules && note(`At most ${LIMITS.drawnRules} rules are drawn.`),
    );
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
