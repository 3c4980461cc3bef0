// Each structure against a plain Map that does the same.
import { describe, expect, test } from "vitest";
import { Random } from "../../src/random/random.ts";
import { BestTree } from "../../src/runtime/structures/best-tree.ts";
import { packRows } from "../../src/runtime/structures/constants.ts";
import { FoldTree, NEUTRAL } from "../../src/runtime/structures/fold-tree.ts";
import { Groups, WeightedGroups } from "../../src/runtime/structures/groups.ts";
import { Heap } from "../../src/runtime/structures/heap.ts";
import { Marks } from "../../src/runtime/structures/marks.ts";
import { Queue } from "../../src/runtime/structures/queue.ts";
import { sortByKey } from "../../src/runtime/structures/sort.ts";
import { SumTree } from "../../src/runtime/structures/sum-tree.ts";
import { Tuples } from "../../src/runtime/structures/tuples.ts";

/** Calls `change(slot, random)` for random slots of a table that doubles from 8 to 1,024. */
function churn(structure, change) {
  const random = new Random(1);
  for (let capacity = 8; capacity <= 1024; capacity *= 2) {
    structure.reserve(capacity);
    for (let i = 0; i < 2 * capacity; i++) change(1 + random.below(capacity - 1), random);
  }
}

const sum = (values) => [...values].reduce((a, b) => a + b, 0);

test("a sum tree totals its weights and never draws one of 0", () => {
  const [tree, weights] = [new SumTree(), new Map()];
  churn(tree, (slot, random) => {
    weights.set(slot, random.below(3) / 4);
    tree.set(slot, weights.get(slot));
    expect(tree.nodes[1]).toBe(sum(weights.values()));
    if (tree.nodes[1] > 0) expect(weights.get(tree.draw(random))).toBeGreaterThan(0);
  });
});

test.each(["sum", "min", "max"])("a fold tree gives the %s", (fold) => {
  const [tree, values] = [new FoldTree(fold), new Map()];
  churn(tree, (slot, random) => {
    values.set(slot, random.below(4) === 0 ? NEUTRAL[fold] : random.below(2000) - 1000);
    tree.set(slot, values.get(slot));
    if (random.below(3) === 0)
      expect(tree.total()).toBe(fold === "sum" ? sum(values.values()) : Math[fold](...values.values()));
  });
});

test("a best tree draws among the highest priorities, and counts their ties", () => {
  const [tree, priorities] = [new BestTree(), new Map()];
  churn(tree, (slot, random) => {
    if (priorities.delete(slot)) tree.remove(slot);
    else tree.set(slot, priorities.set(slot, random.below(9) - 8).get(slot));
    const top = Math.max(...priorities.values());
    expect(tree.ties[1]).toBe([...priorities.values()].filter((priority) => priority === top).length);
    if (priorities.size > 0) expect(priorities.get(tree.draw(random))).toBe(top);
  });
});

test("groups keep each key's members in their order, in their heads and beyond, as keys are added", () => {
  const [groups, lists, keyOf] = [new Groups(), [[], []], new Map()];
  groups.reserveKeys(lists.length);
  churn(groups, (slot, random) => {
    if (random.below(20) === 0) groups.reserveKeys(lists.push([]));
    const key = keyOf.get(slot) ?? random.below(1 + random.below(lists.length));
    const list = lists[key];
    if (keyOf.delete(slot)) {
      groups.remove(key, slot);
      list[list.indexOf(slot)] = list.at(-1);
      list.pop();
    } else {
      groups.add(key, slot);
      list.push(slot);
      keyOf.set(slot, key);
    }
    const found = lists.map((_, each) => Array.from({ length: groups.size(each) }, (_, i) => groups.member(each, i)));
    expect(found.join(";")).toBe(lists.join(";"));
  });
});

test("weighted groups keep each key's members and total, as groups grow and shrink", () => {
  const [groups, members] = [new WeightedGroups(), new Map()];
  groups.reserveKeys(12);
  churn(groups, (slot, random) => {
    const held = members.get(slot);
    const { key, weight } = { key: held?.key ?? 1 + random.below(11), weight: random.below(4) / 2 };
    if (held && random.below(3) > 0) {
      members.delete(slot);
      groups.remove(key, slot);
    } else {
      members.set(slot, { key, weight });
      groups[held ? "set" : "add"](key, slot, weight);
    }
    const total = sum([...members.values()].map((each) => (each.key === key ? each.weight : 0)));
    expect(groups.totals[key]).toBe(total);
    if (total === 0) return;
    const drawn = members.get(groups.draw(key, random));
    expect([drawn.key, drawn.weight > 0]).toEqual([key, true]);
  });
});

test("tuples are found by value, beyond 32 bits too", () => {
  const [tuples, held] = [new Tuples(2), new Map()];
  churn(tuples, (slot, random) => {
    const tuple = [random.below(40) - 20, random.below(40) * 2 ** 33];
    tuples.probe.set(tuple);
    const owner = [...held].find(([, text]) => text === `${tuple}`)?.[0] ?? 0;
    expect(tuples.find()).toBe(owner);
    if (held.delete(slot)) tuples.remove(slot);
    else if (owner === 0) {
      tuples.insert(slot);
      held.set(slot, `${tuple}`);
    }
  });
});

describe("clocks come out earliest first", () => {
  test("from a heap", () => {
    const [heap, times] = [new Heap(), new Map()];
    churn(heap, (slot, random) => {
      const move = random.below(6);
      if (move === 0 && times.size > 0) {
        const first = heap.pop();
        expect(times.get(first)).toBe(Math.min(...times.values()));
        times.delete(first);
      } else if (move === 1 && times.delete(slot)) heap.remove(slot);
      else heap.set(slot, times.set(slot, random.below(500)).get(slot));
      expect(heap.times[1]).toBe(Math.min(...times.values()));
    });
  });

  const drawsOfTimes = {
    spread: (random) => random.uniform(),
    "often tied": (random) => random.below(8),
    "mostly infinite": (random) => (random.below(20) === 0 ? random.uniform() : Infinity),
  };
  test.each(Object.keys(drawsOfTimes))("from a heap that orders only its earliest, with times %s", (kind) => {
    const [heap, random, capacity] = [new Heap(true), new Random(1), 1500];
    const times = new Float64Array(capacity).fill(Number.NaN);
    heap.reserve(capacity);
    let [now, wrong] = [0, 0];
    const takeFirst = () => {
      const first = heap.pop();
      for (let slot = 1; slot < capacity; slot++) {
        const isTied = times[slot] === times[first];
        if (isTied ? heap.remainders[slot] < heap.remainders[first] : times[slot] < times[first]) wrong++;
      }
      if (times[first] < Infinity) now = times[first];
      times[first] = Number.NaN;
    };
    for (let i = 0; i < 12_000; i++) {
      const [slot, move] = [1 + random.below(capacity - 1), random.below(8)];
      if (move === 0 && heap.size > 0) takeFirst();
      else if (move === 1 && heap.position[slot] !== 0) {
        if (heap.timeOf(slot) !== times[slot]) wrong++;
        heap.remove(slot);
        times[slot] = Number.NaN;
      } else {
        times[slot] = now + drawsOfTimes[kind](random);
        heap.remainders[slot] = random.below(3);
        heap.set(slot, times[slot]);
      }
    }
    expect(heap.size).toBe(times.filter((time) => !Number.isNaN(time)).length);
    expect(heap.size).toBeGreaterThan(600);
    while (heap.size > 0) takeFirst();
    expect([wrong, heap.times[1], times.every(Number.isNaN)]).toEqual([0, Infinity, true]);
  });

  test("from a queue, which does not grow with the clocks that were dropped", () => {
    const [queue, times] = [new Queue(), new Map()];
    let now = 0;
    churn(queue, (slot, random) => {
      now += random.below(2);
      if (times.delete(slot)) queue.remove(slot);
      else {
        queue.start(slot, now, 5);
        times.set(slot, now + 5);
      }
      if (random.below(9) === 0 && times.size > 0) {
        const [first] = times.keys();
        expect(queue.pop()).toBe(first);
        times.delete(first);
      }
      if (random.below(40) === 0) {
        const due = [...times].filter(([, time]) => time <= now).map(([each]) => each);
        const count = queue.takeDue(now);
        expect([...queue.slots.subarray(0, count)]).toEqual(due);
        for (const each of due) times.delete(each);
        expect(due.map((each) => queue.position[each])).toEqual(due.map(() => 0));
      }
      expect(queue.size).toBe(times.size);
      expect(queue.next()).toBe(Math.min(...times.values()));
    });
    expect(queue.slots.length).toBeLessThan(4 * 1024);
  });
});

test.each([1, 3000, 2 ** 30, 2 ** 40])("keys up to %d sort stably", (range) => {
  const random = new Random(range);
  const keys = Float64Array.from({ length: 500 }, () => 2 ** 35 + Math.floor(random.uniform() * range));
  const order = Int32Array.from(keys.keys());
  sortByKey(order, keys);
  expect([...order]).toEqual([...keys.keys()].sort((a, b) => keys[a] - keys[b]));
});

test("a long list of marked words is put in order", () => {
  const marks = new Marks();
  marks.reserve(32 * 100);
  const words = Array.from({ length: 101 }, (_, word) => word);
  new Random(1).shuffle(words, words.length);
  const marked = words.slice(0, 40);
  for (const word of marked) marks.bits[word] = 1 << word;
  marks.words.set(marked);
  marks.sort(marked.length);
  expect([...marks.words.subarray(0, marked.length)]).toEqual(marked.toSorted((a, b) => a - b));
});

test.each([
  ["a ring", 3, (node, i) => 1 + ((node + i) % 1000), 50],
  ["a random graph", 3, (_node, _i, random) => 1 + random.below(1000), 4002],
  ["a graph too large for short offsets", 80, (_node, _i, random) => 1 + random.below(1000), 82_000],
])("the rows of %s give each node's neighbours and edges, either way round", (_, degree, far, most) => {
  const random = new Random(1);
  const edges = Array.from({ length: 1000 * degree }, (_, e) => {
    const node = 1 + Math.floor(e / degree);
    return [node, far(node, e % degree, random)];
  });
  const columns = [0, 1].map((end) => Int32Array.of(0, ...edges.map((edge) => edge[end])));
  const table = { columns, births: columns[0], top: edges.length };
  for (const [near, far] of [[0, 1], [1, 0], [0], [1]]) {
    const { rowOf, rows, stride } = packRows(table, near, { top: 1000 }, far);
    const wanted = Array.from({ length: 1001 }, () => []);
    for (const [e, edge] of edges.entries()) wanted[edge[near]].push(far === undefined ? e + 1 : edge[far]);
    const found = Array.from(rowOf, (row, node) =>
      Array.from(rows.subarray(row + 1, row + 1 + rows[row]), (offset) => stride[0] * node + offset),
    );
    expect(found).toEqual(wanted);
    expect(rows.length).toBeLessThanOrEqual(most);
  }
});
