import { Fault } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Random } from "../../random/random.ts";
import { IntList } from "./arrays.ts";
import { sortByKey } from "./sort.ts";

/** The matches of a `for`, one slot for each atom, listed before its body runs. */
export class MatchList extends IntList {
  private readonly atoms: number;

  constructor(atoms: number) {
    super();
    this.atoms = atoms;
  }

  override push(slot: number): void {
    if (this.atoms > 1 && this.size >= LIMITS.matches * this.atoms) {
      throw new Fault(`this "for" has more than ${LIMITS.matches.toLocaleString("en")} matches`);
    }
    super.push(slot);
  }

  includes(match: readonly number[]): boolean {
    for (let at = 0; at < this.size; at += this.atoms)
      if (match.every((slot, i) => this.items[at + i] === slot)) return true;
    return false;
  }

  /** The numbers of the matches, ordered by the births of their parts, atom by atom. */
  oldestFirst(births: readonly Float64Array[]): Int32Array {
    const order = this.all();
    const keys = new Float64Array(order.length);
    for (let atom = this.atoms - 1; atom >= 0; atom--) {
      for (let match = 0; match < order.length; match++)
        keys[match] = births[atom][this.items[match * this.atoms + atom]];
      sortByKey(order, keys);
    }
    return order;
  }

  /** The numbers of `count` matches drawn without replacement, or of all if there are fewer. */
  sample(count: number, random: Random): Int32Array {
    const order = this.all();
    const drawn = Math.min(count, order.length);
    for (let i = 0; i < drawn; i++) {
      const other = i + random.below(order.length - i);
      const match = order[other];
      order[other] = order[i];
      order[i] = match;
    }
    return order.subarray(0, drawn);
  }

  private all(): Int32Array {
    const order = new Int32Array(this.size / this.atoms);
    for (let match = 0; match < order.length; match++) order[match] = match;
    return order;
  }
}
