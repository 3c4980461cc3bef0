// The chosen part: its fields, links and clocks, and why a rule does not match it.
import { momentText, timeText } from "../../../render/text.ts";
import { faultsOf, type Remote } from "../../remote.ts";
import type { Engine } from "../../worker/engine.ts";
import type { FirstFew, PartDetails, PartName, RunningClock } from "../../worker/inspect.ts";
import type { MatchStatus } from "../../worker/match-status.ts";
import { newEngine } from "../built.ts";
import { byId, type Child, figure, fill, h, pressable } from "../dom.ts";
import type { PlayedRun } from "./played-run.ts";

/** Milliseconds that the search for one rule's status may take. */
const SEARCH_LIMIT = 4000;

const note = (text: string) => h("p", { className: "note" }, text);
const row = (name: string, ...value: Child[]) => h("tr", {}, h("th", {}, name), h("td", {}, ...value));
const more = ({ first, count }: FirstFew<unknown>) =>
  count > first.length && `and ${figure(count - first.length)} more`;

function statusLines({ atoms, idle, rate }: MatchStatus): Child[] {
  const lines = atoms.map(({ atom, matches, obstacle }) =>
    obstacle
      ? h("p", { className: "obstacle" }, `Not matched as ${atom}: ${obstacle.message}.`)
      : h("p", { className: "matched" }, `In ${figure(matches)} ${matches === 1 ? "match" : "matches"} as ${atom}.`),
  );
  return [
    ...lines,
    idle && h("p", {}, "It has a clock all the same. If that rang now, nothing would fire."),
    rate !== undefined && h("p", { className: "matched" }, `Total rate ${figure(rate)}.`),
  ];
}

export class PartTab {
  chosen: { readonly run: number; readonly part: number } | undefined;
  private readonly panel = byId("part");
  private searcher: Remote<Engine> | undefined;
  private turn = 0;

  constructor(private readonly choose: (run: number, part: number) => void) {
    this.clear();
  }

  clear(): void {
    this.cancel();
    this.chosen = undefined;
    fill(
      this.panel,
      note(
        "Click a cell, a node or a count in the state to see that part's fields, links and clocks, and why a rule does not match it.",
      ),
    );
  }

  async show(runs: readonly PlayedRun[], atRest: boolean): Promise<void> {
    const run = this.chosen && runs[this.chosen.run];
    if (!this.chosen || !run?.alive || this.panel.hidden) return;
    const { part } = this.chosen;
    const turn = this.cancel();
    try {
      const found = await run.engine.call("inspect", part);
      if (turn !== this.turn) return;
      if (!found) return fill(this.panel, note(`Part ${part} has been deleted.`));
      const statuses = this.describe(run, found);
      if (atRest) await this.searchAll(run, part, statuses, turn);
      else this.panel.append(note("Pause to see why a rule does not match."));
    } catch (error) {
      if (turn === this.turn) this.panel.append(note(faultsOf(error)[0].message));
    }
  }

  private cancel(): number {
    this.searcher?.terminate();
    this.searcher = undefined;
    return ++this.turn;
  }

  private link({ object, part }: PartName, where: string): HTMLElement {
    return pressable(`${where} ${part}`, `${object} ${part}`, () => this.choose(this.chosen?.run ?? 0, part));
  }

  private clock({ match, rate, started, due }: RunningClock, where: string): HTMLElement {
    const facts = Object.entries({ rate, "started at": started, "rings at": due }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name} ${name === "rate" ? figure(value) : timeText(value)}`,
    );
    const parts = match.map((one) => h("span", {}, one.atom && `${one.atom} = `, this.link(one, where)));
    return h(
      "p",
      { className: "clock" },
      h("b", {}, `Clock${facts.length > 0 ? ": " : ""}${facts.join(", ")}`),
      ...parts,
    );
  }

  /** Gives the place for each rule's status. */
  private describe(
    { model, timeOfState }: PlayedRun,
    { object, part, fields, incoming, clocks }: PartDetails,
  ): Map<number, HTMLElement> {
    const statuses = new Map<number, HTMLElement>();
    const rules = clocks.flatMap((own, rule) => {
      if (!own) return [];
      const matchStatus = h("div");
      statuses.set(rule, matchStatus);
      const everyTurn = own.everyTurn && h("p", {}, "Its timer rings at every turn.");
      const running = own.first.map((clock, k) => this.clock(clock, `clock ${rule} ${k}`));
      return h("section", {}, h("h4", {}, model?.rules[rule].name), everyTurn, ...running, more(own), matchStatus);
    });
    const values = fields.map(({ name, value }) =>
      row(name, typeof value === "string" ? value : this.link(value, name)),
    );
    const links = incoming.map((from) =>
      row(from.link, ...from.first.map((one) => this.link(one, from.link)), from.count === 0 ? "none" : more(from)),
    );
    const titled = (title: string, ...content: HTMLElement[]) =>
      content.length > 0 ? [h("h3", {}, title), ...content] : [];
    const table = (rows: HTMLElement[]) => (rows.length > 0 ? [h("table", {}, ...rows)] : []);
    fill(
      this.panel,
      h("h2", {}, `${object} ${part}`, h("small", {}, ` at ${momentText(timeOfState, model?.schedule.start)}`)),
      ...titled("Fields", ...table(values)),
      ...titled("Pointed at by", ...table(links)),
      ...titled("Rules", ...rules),
      rules.length === 0 && note(`No rule has ${object} in its left side.`),
    );
    return statuses;
  }

  private async searchAll(
    run: PlayedRun,
    part: number,
    places: ReadonlyMap<number, HTMLElement>,
    turn: number,
  ): Promise<void> {
    if (places.size === 0) return;
    for (const place of places.values()) fill(place, note("Searching…"));
    const state = await run.engine.call("state");
    for (const [rule, place] of places) {
      if (turn !== this.turn) return;
      const fresh = !this.searcher;
      const searcher = this.searcher ?? newEngine();
      this.searcher = searcher;
      if (fresh) await searcher.call("adopt", run.source, run.settings, state, run.time);
      const late = new Promise<undefined>((resolve) => setTimeout(resolve, SEARCH_LIMIT));
      const matchStatus = await Promise.race([searcher.call("matchStatus", rule, part), late]);
      fill(
        place,
        ...(matchStatus
          ? statusLines(matchStatus)
          : [note("This world is too large to search for the reason. Try a smaller one.")]),
      );
      if (matchStatus || turn !== this.turn) continue;
      searcher.terminate();
      this.searcher = undefined;
    }
  }
}
