// The run as it is seen: the transport, the states, the charts, the rules' activity and the chosen part.
import { PALETTE } from "../../../render/palette.ts";
import type { ModelFiles, PageSettings } from "../../site.ts";
import type { ViewChoice } from "../../worker/picture.ts";
import { byId, figure, fill, h, say } from "../dom.ts";
import { showViewChoice } from "../settings/view-controls.ts";
import { Charts } from "./charts.ts";
import { PartTab } from "./part.ts";
import type { PlayedRun } from "./played-run.ts";
import { Player } from "./player.ts";
import { RulesTab } from "./rules.ts";
import { StateView } from "./state-view.ts";

/** At the speed that it opens with, a run takes this many seconds, or has this many rows a second if it has no end. */
const RUN_SECONDS = 20;
const ROWS_A_SECOND = 10;
/** Milliseconds between redrawings of the charts and of the chosen part, and of silence before Stop is offered. */
const CHART_PERIOD = 100;
const PART_PERIOD = 500;
const STUCK = 700;

export class RunPanel {
  readonly rules = new RulesTab();
  private readonly charts = new Charts(byId("charts"));
  private readonly inspector = new PartTab((run, part) => this.choose(run, part));
  private readonly slider = byId<HTMLInputElement>("speed");
  private player: Player | undefined;
  private states: StateView[] = [];
  private view: ViewChoice = {};
  private nextChart = 0;

  constructor(
    private readonly events: {
      /** Resolves once the run is of all that has been typed. A button waits for that, or its press would be lost. */
      settled(): Promise<void>;
      /** A run has started, paused, ended or failed. */
      rested(): void;
      chose(): void;
    },
  ) {
    byId("play").onclick = () => this.toggle();
    byId("step").onclick = () => events.settled().then(() => this.player?.step());
    byId("reset").onclick = () => {
      this.player?.pause();
      void events.settled().then(() => this.restart());
    };
    byId("stop").onclick = () => {
      this.player?.terminate();
      this.render(true);
      byId("reset").focus();
    };
    this.slider.oninput = () => this.render(false);
    setInterval(() => {
      const silence = this.player?.silence ?? 0;
      byId("stop").hidden = silence < STUCK;
      if (this.playing && silence < PART_PERIOD) this.inspect();
    }, PART_PERIOD);
  }

  get runs(): readonly PlayedRun[] {
    return this.player?.runs ?? [];
  }

  get playing(): boolean {
    return this.player?.playing ?? false;
  }

  /** Makes way for another model. */
  clear(): void {
    this.player?.terminate();
    this.player = undefined;
    this.view = {};
    this.slider.value = "0";
    this.arrange(0);
    this.inspector.clear();
    this.charts.clear();
    this.rules.clear();
    fill(byId("view"));
    this.render(false);
  }

  /** Forgets what was chosen by hand, so that the model's own `view` shows. */
  followView(): void {
    this.view = {};
    this.slider.value = "0";
  }

  /** The new run plays if the one that it replaces was playing. */
  start(source: ModelFiles, settings: PageSettings): void {
    const { playing } = this;
    this.player?.terminate();
    this.inspector.clear();
    const player: Player = new Player(source, settings, this.view, {
      speed: () => this.speed(),
      changed: (atRest) => player === this.player && this.render(atRest),
    });
    this.player = player;
    if (this.states.length !== player.runs.length) this.arrange(player.runs.length);
    if (playing) player.play();
    this.render(false);
  }

  async toggle(): Promise<void> {
    if (this.playing) {
      this.player?.pause();
      return this.events.settled();
    }
    await this.events.settled();
    if (!this.player?.going) this.restart();
    if (!this.playing) this.player?.play();
  }

  inspect(): void {
    void this.inspector.show(this.runs, !this.playing);
  }

  private restart(): void {
    const [first] = this.runs;
    if (first) this.start(first.source, first.settings);
  }

  /** Left alone while they say the same, so that they can be selected. */
  private showCommands(): void {
    const commands = this.runs.map(({ command }) => command);
    const place = byId("commands");
    // A line would break after the hyphens of a flag, were each word not a box of its own.
    const words = (command: string) => command.split(/( )/).map((word) => (word === " " ? word : h("span", {}, word)));
    if (place.textContent !== commands.join("")) fill(place, ...commands.map((one) => h("code", {}, ...words(one))));
    byId("alike").hidden = commands.length < 2 || !this.runs[0].model || this.runs[0].label !== this.runs[1].label;
  }

  private arrange(count: number): void {
    this.states = Array.from(
      { length: count },
      (_, k) => new StateView(count > 1 ? PALETTE[k] : undefined, (part) => this.choose(k, part)),
    );
    byId("worlds").replaceChildren(...this.states.map(({ element }) => element));
  }

  private choose(run: number, part: number): void {
    this.inspector.chosen = { run, part };
    this.events.chose();
    this.render(false);
  }

  private speed(): number {
    const { view, schedule } = this.runs[0]?.model ?? {};
    const own =
      view?.speed ?? (schedule?.until ? schedule.until / RUN_SECONDS : (schedule?.sample ?? 1) * ROWS_A_SECOND);
    return own * 2 ** this.slider.valueAsNumber;
  }

  private render(atRest: boolean): void {
    const { runs, player, playing } = this;
    const { chosen } = this.inspector;
    say(byId("play"), playing ? "Pause" : !player || player.going ? "Play" : "Replay");
    const stepped = runs.length > 0 && runs.every(({ model }) => model && model.schedule.update !== "events");
    say(byId("step"), stepped ? "One step" : "One event");
    byId("step").ariaDisabled = String(!player?.going);
    this.slider.ariaValueText = `${figure(Number(this.speed().toPrecision(2)))} a second`;
    say(byId("speed-text"), this.slider.ariaValueText.replace(" a second", " / s"));
    for (const [k, state] of this.states.entries()) state.show(runs[k], chosen?.run === k ? chosen.part : undefined);
    this.showCommands();
    if (!player) return;

    const picture = runs[0].readout?.picture;
    if (picture) {
      showViewChoice(picture, (view) => {
        this.view = view;
        void this.player?.view(view);
      });
    }
    const start = performance.now();
    if (!playing || start >= this.nextChart) {
      this.charts.show(runs);
      this.rules.show(runs);
      this.nextChart = start + Math.max(CHART_PERIOD, 10 * (performance.now() - start));
    }
    if (!atRest) return;
    this.inspect();
    this.events.rested();
  }
}
