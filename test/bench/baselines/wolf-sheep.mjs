// wolf-sheep.rules by hand: each pass shuffles a herd into a second one, and grass waits in a ring of steps.
import { Bag, below, lattice, params, random, report, seed } from "./common.mjs";

const { n, until, ...given } = params({ n: 100, sheep: 1000, wolves: 500, until: 100 });
const cells = n * n;
const [REGROWTH, SHEEP_GAIN, WOLF_GAIN, SHEEP_BREEDING, WOLF_BREEDING] = [10, 5, 13, 0.4, 0.2];
const RING = 16;
const EATEN = -1;

class Herd {
  at = new Int32Array(8 * cells);
  energy = new Float64Array(8 * cells);
  size = 0;
  add(cell, energy) {
    this.at[this.size] = cell;
    this.energy[this.size++] = energy;
  }
  remove(index) {
    this.at[index] = this.at[--this.size];
    this.energy[index] = this.energy[this.size];
  }
}

report("wolf-sheep", () => {
  seed(given.seed);
  const { start, targets } = lattice(n, { diagonal: true, wrap: false });
  const grown = new Uint8Array(cells).fill(1),
    due = Array.from({ length: RING }, () => new Bag(cells));
  // The sheep on each cell, as a list that is made anew in each step.
  const flock = new Int32Array(cells),
    first = new Int32Array(cells),
    next = new Int32Array(8 * cells);
  const herds = Array.from({ length: 4 }, () => new Herd());
  for (let cell = 0; cell < cells; cell++) {
    if (random() >= 0.5) continue;
    grown[cell] = 0;
    due[1 + below(REGROWTH)].add(cell);
  }
  for (let i = 0; i < given.sheep; i++) herds[0].add(below(cells), below(2 * SHEEP_GAIN));
  for (let i = 0; i < given.wolves; i++) herds[2].add(below(cells), below(2 * WOLF_GAIN));

  const neighbour = (cell) => targets[start[cell] + below(start[cell + 1] - start[cell])];
  const settle = (sheep, cell, energy) => {
    next[sheep.size] = first[cell];
    first[cell] = sheep.size;
    flock[cell]++;
    sheep.add(cell, energy);
  };
  const eat = (sheep, cell) => {
    let prey = first[cell];
    for (let skip = below(flock[cell]--); sheep.at[prey] === EATEN || skip-- > 0; ) prey = next[prey];
    sheep.at[prey] = EATEN;
  };
  const sheepPass = (waiting, done, grazed) => {
    let events = 0;
    while (waiting.size > 0) {
      const index = below(waiting.size),
        from = waiting.at[index];
      let energy = waiting.energy[index] - 1;
      waiting.remove(index);
      if (from === EATEN) continue;
      const cell = neighbour(from);
      events++;
      if (grown[cell]) {
        grown[cell] = 0;
        grazed.add(cell);
        energy += SHEEP_GAIN;
        events++;
      }
      if (energy < 0) events++;
      else if (random() < SHEEP_BREEDING) {
        settle(done, cell, energy / 2);
        settle(done, cell, energy / 2);
        events++;
      } else settle(done, cell, energy);
    }
    return events;
  };
  const wolfPass = (waiting, done, sheep) => {
    let events = 0;
    while (waiting.size > 0) {
      const index = below(waiting.size),
        cell = neighbour(waiting.at[index]);
      let energy = waiting.energy[index] - 1;
      waiting.remove(index);
      events++;
      if (flock[cell] > 0) {
        eat(sheep, cell);
        energy += WOLF_GAIN;
        events++;
      }
      if (energy < 0) events++;
      else if (random() < WOLF_BREEDING) {
        done.add(cell, energy / 2);
        done.add(cell, energy / 2);
        events++;
      } else done.add(cell, energy);
    }
    return events;
  };

  return () => {
    let events = 0;
    for (let time = 1; time <= until; time++) {
      const now = time & 1,
        ripe = due[time % RING];
      flock.fill(0);
      events += sheepPass(herds[1 - now], herds[now], due[(time + REGROWTH) % RING]);
      events += wolfPass(herds[3 - now], herds[2 + now], herds[now]);
      for (let i = 0; i < ripe.size; i++) grown[ripe.items[i]] = 1;
      events += ripe.size;
      ripe.size = 0;
    }
    const total = (counts) => counts.reduce((sum, count) => sum + count, 0);
    return { events, sheep: total(flock), wolves: herds[2 + (until & 1)].size, grass: total(grown) };
  };
});
