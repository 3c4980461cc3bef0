// A set of channels, one for each rule that takes part in one of the event loop's races.
import { sized } from "../../../runtime/structures/arrays.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import { FEW_CHANNELS } from "../../plan/clocks/clocks.ts";
import { and, block, type Code, call, firstOf, type Js, join, js, run } from "../js/code.ts";
import type { Module } from "../js/module.ts";

/** One rule's part in a race: its total rate or its next time, and what to do when it wins. */
export interface Channel {
  readonly next: Js;
  readonly fire: Code;
  /** What rounding took off the time, which decides between equal ones. */
  readonly remainder?: Js;
}

/** Few channels are all looked at for each event. The values of many are cached, and each says when its own is stale. */
export class ChannelSet {
  readonly many: boolean;
  private readonly module: Module;
  /** By rule, from 1. */
  private readonly places: ReadonlyMap<number, number>;
  /** A stack of places, linked from `[0]` to -1. A place that is not on it has 0. */
  private readonly stale: Js;

  constructor(module: Module, rules: readonly number[]) {
    this.module = module;
    this.places = new Map(rules.map((rule, i) => [rule, i + 1]));
    this.many = rules.length > FEW_CHANNELS;
    const allStale = () => Int32Array.from([rules.length, ...rules.map((_, i) => i || -1)]);
    this.stale = this.many ? module.structure("stale", allStale) : "";
  }

  /** A statement to run whenever this rule's `next` may have changed. */
  invalidate(rule: number): Code {
    const place = this.places.get(rule) as number;
    const { stale } = this;
    return this.many && js`if (${stale}[${place}] === 0) { ${stale}[${place}] = ${stale}[0]; ${stale}[0] = ${place}; }`;
  }

  /** For rates: locals and statements that work out their `total`, and statements that fire one in proportion. */
  byRate(channels: readonly Channel[]): { locals: Js[]; add: Code; total: Js; fire: Code } {
    if (this.many) {
      const { cache, refresh, fire } = this.cached(channels, () => new SumTree());
      return { locals: [], add: refresh, total: js`${cache}.nodes[1]`, fire: fire(js`${cache}.draw(R)`) };
    }
    const locals = channels.map((_, i) => `sum${i}`);
    const total = locals.at(-1) ?? "0";
    const add = channels.map(({ next }, i) => js`${locals[i]} = ${i > 0 ? `${locals[i - 1]} + ` : ""}${next};`);
    const arms = firstOf(channels.map(({ fire }, i) => [`u < ${locals[i]}`, fire]));
    return {
      locals,
      add,
      total,
      fire: channels.length > 1 ? [`const u = R.uniform() * ${total};`, arms] : channels[0]?.fire,
    };
  }

  /** For times: the earliest, and a statement that fires a channel whose time is `now`. */
  byTime(channels: readonly Channel[], now: Js): Channel {
    if (!this.many) {
      const times = channels.map(({ next }) => next);
      const next = times.length > 1 ? js`Math.min(${times})` : join(times, "", "Infinity");
      const isFirst = (channel: Channel, i: number) => {
        const rivals = channels.slice(i + 1).filter(({ remainder }) => remainder && channel.remainder);
        return and([
          js`${channel.next} <= ${now}`,
          ...rivals.map(
            (rival) => js`(${rival.next} > ${now} || ${channel.remainder as Js} <= ${rival.remainder as Js})`,
          ),
        ]);
      };
      return { next, fire: firstOf(channels.map((channel, i) => [isFirst(channel, i), channel.fire])) };
    }
    const { cache, refresh, fire } = this.cached(channels, () => new Heap(true));
    return {
      next: call(this.module.define("earliest", [], refresh, js`return ${cache}.times[1];`)),
      fire: fire(js`${cache}.slots[1]`),
    };
  }

  private cached(channels: readonly Channel[], make: () => SumTree | Heap) {
    const { module, stale } = this;
    const table = (of: (channel: Channel, place: number) => Code) =>
      module.bind(
        "channels",
        js`[undefined, ${channels.map((channel, i) => module.define("channel", [], of(channel, i + 1)))}]`,
      );
    const cache = module.structure("cache", () => sized(make(), channels.length + 1));
    const values = table(({ next, remainder }, place) => [
      remainder && js`${cache}.remainders[${place}] = ${remainder};`,
      js`return ${next};`,
    ]);
    const firings = table(({ fire }) => fire);
    const refresh = block(
      js`while (${stale}[0] > 0)`,
      js`const channel = ${stale}[0];`,
      js`${stale}[0] = ${stale}[channel];`,
      js`${cache}.set(channel, ${values}[channel]());`,
      js`${stale}[channel] = 0;`,
    );
    return {
      cache,
      refresh: run(module.define("refresh", [], refresh)),
      fire: (channel: Js) => js`${firings}[${channel}]();`,
    };
  }
}
