// `==` and `!=` of values that flow turn at the instant at which they meet.
import { expect, test } from "vitest";
import { rowAt } from "../support/models.ts";

test.each([
  "a == b",
  "not (a != b)",
  "a - b == 0",
  "abs(a - b) == 0",
  "17 * a == 130",
  "(if a == b then 100 else 0) + a > 50",
])("%s holds once, as they pass", (condition) => {
  const { met } = rowAt(
    `var a = 0.0  var b = 10.0  var met = 0.0
     flow f { change a by 1.3  change b by -0.4 }
     when ${condition} { set met += time }
     observe met = met`,
    10,
  );
  expect(met).toBeCloseTo(10 / 1.7, 9);
});

test("values meet at 0, and at the very time of a sample", () => {
  const { met } = rowAt(
    `var a = -5.0  var b = 10.0  var met = 0.0
     flow f { change a by 1  change b by -2 }
     when a == b { set met += time }
     observe met = met`,
    5,
  );
  expect(met).toBe(5);
});

test.each([
  ["s == c", 32],
  ["sin(x) == 0.5", 32],
  ["sin(x) == 1", 16],
  ["(x + 1) % 10 == 0", 10],
  // It jumps back over 5 as often, which is no meeting.
  ["x % 10 == 5", 10],
])("%s holds in every period", (condition, times) => {
  const { n } = rowAt(
    `var x = 0.0  var s = 0.0  var c = 1.0  var n = 0
     flow f { change x by 1  change s by c  change c by -s }
     when ${condition} { set n += 1 }
     observe n = n`,
    100,
  );
  expect(n).toBe(times);
});

test("a flow that runs while two values differ stops where they meet", () => {
  const { a } = rowAt(
    "var a = 0.0  var b = 10.0  flow f { when a != b  change a by 1.3  change b by -0.4 }  observe a = a",
    100,
  );
  expect(a).toBeCloseTo(13 / 1.7, 9);
});

test("points on a line that swap speeds as they collide end up sorted by speed", () => {
  const row = rowAt(
    `object P { rank: int, x: real, v: real }
     var hits = 0
     flow move { keep p: P  change p.x by p.v }
     rule hit {
       keep p: P, q: P where p.x == q.x and p.v > q.v and p.rank < q.rank
       set p.v = q.v, q.v = p.v, hits += 1
       timer Immediate
     }
     init {
       create P(rank = 1, x = 0, v = 3), P(rank = 2, x = 1, v = 2.1), P(rank = 3, x = 2.5, v = 0.7), P(rank = 4, x = 7, v = -1)
     }
     observe hits = hits
     observe front = sum(p.x for p: P(rank = 4))`,
    100,
  );
  expect(row.hits).toBe(6);
  expect(row.front).toBeCloseTo(300, 8);
});

test("values that stay equal are so throughout", () => {
  // The second leads until time 3, and the first from then on.
  const { led } = rowAt(
    `object P { x: real, v: real, led: real = 0 }
     flow move { keep p: P  change p.x by p.v }
     flow lead { keep p: P where p.x == max(q.x for q: P)  change p.led by p.v }
     init { create P(x = 0, v = 2), P(x = 3, v = 1) }
     observe led = sum(p.led for p: P)`,
    10,
  );
  expect(led).toBeCloseTo(3 + 14, 8);
});
