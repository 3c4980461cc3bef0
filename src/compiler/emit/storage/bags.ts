// A bag is a set of slots, packed into `items[1..size]` so that a random one is found at once. It is written out as
// code over columns, which the JavaScript engine reads far faster than the fields of an object.
import { assign, block, type Code, type Js, js } from "../js/code.ts";
import type { Module } from "../js/module.ts";

export class Bag {
  readonly size: Js;
  private readonly items: Js;
  /** Each member's place, or else the place that was drawn last. */
  private readonly places: Js;
  private readonly indexed: boolean;

  /** Unless it is `indexed`, members should leave only just after being drawn, since any other is searched for. */
  constructor(module: Module, table: number, indexed = true) {
    this.indexed = indexed;
    this.size = module.int();
    this.items = module.column("bag", table, Int32Array);
    this.places = indexed ? module.column("position", table, Int32Array) : module.int();
  }

  /** The member at a place from 1. */
  at(place: Js): Js {
    return js`${this.items}[${place}]`;
  }

  /** In an indexed bag: a slot's place, or 0 if it is no member. */
  placeOf(slot: Js): Js {
    return js`${this.places}[${slot}]`;
  }

  /** A draw from another stream than the run's leaves no trace. */
  draw(random = "R"): Js {
    const place = js`1 + ${random}.below(${this.size})`;
    return this.at(this.indexed || random !== "R" ? place : js`${this.places} = ${place}`);
  }

  add(slot: Js): Code {
    const place = js`++${this.size}`;
    return assign(this.at(this.indexed ? js`${this.placeOf(slot)} = ${place}` : place), slot);
  }

  remove(slot: Js): Code {
    const { items, places, size } = this;
    if (!this.indexed) {
      const at = js`${places} <= size && ${items}[${places}] === ${slot} ? ${places} : ${items}.indexOf(${slot}) | 0`;
      return block("", js`const size = ${size}--;`, assign(this.at(at), this.at("size")));
    }
    return block(
      "",
      js`const at = ${this.placeOf(slot)}, last = ${items}[${size}--];`,
      assign(this.at("at"), "last"),
      assign(this.placeOf("last"), "at"),
      assign(this.placeOf(slot), 0),
    );
  }
}
