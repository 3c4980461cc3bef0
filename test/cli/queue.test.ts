import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { execute } from "../../src/experiment/workers/executor.ts";
import { onQueue } from "../../src/experiment/workers/queue/client.ts";
import { connect, serverAt } from "../../src/experiment/workers/queue/connection.ts";
import { designKey, pack, queueName, resultsKey, unpack } from "../../src/experiment/workers/queue/protocol.ts";
import { modelOf } from "../support/models.ts";
import { installed } from "./command.ts";
import { FIT, FITTED } from "./fits.ts";
import { finished, kill, recorded, STUDY, SWEEP, until } from "./studies.ts";

const folder = installed();

const PASSWORD = "s3cret/word";
const skipped = Boolean(spawnSync("redis-server", ["--version"]).error) && !process.env.CI;
if (skipped) process.stderr.write("The tests of the queue are skipped: redis-server is not installed.\n");

const designOf = ({ declarations }) => ({ declarations, settings: [{}], data: new Map(), seed: 1, runs: 1 });

describe("a job is data", () => {
  const design = designOf(modelOf("var x = 0  rule r { set x += 41 * x  timer DiscreteHazard(1) }"));

  test("and arrives as it was sent", () => {
    const sent = { ...design, data: new Map([["__proto__", "x\n1\n"]]) };
    expect(unpack(pack(sent))).toEqual(sent);
  });

  test("so a first state goes with it, and a checkpoint is refused", () => {
    const stateWith = (column) => ({ tables: [{ size: 2, columns: [column] }], strings: ["a"], gaps: [] });
    const start = { kind: "init", path: "s.json", state: stateWith(Float64Array.of(-0, Infinity)), vars: [["x", 1]] };
    expect(unpack(pack({ ...design, start })).start).toEqual({ ...start, state: stateWith([-0, Infinity]) });
    expect(() => pack({ ...design, start: { kind: "resume", path: "c" } })).toThrow("--shard");
  });

  test("so a TypeScript function is refused", () => {
    const declarations = [{ kind: "invariant", value: { kind: "function", call: () => true, args: [] } }];
    expect(() => pack({ ...design, declarations })).toThrow("TypeScript functions");
  });

  test.each([
    [":41", ':"text"'],
    [":41", ':["text"]'],
    ['"op":"*"', '"op":"text"'],
    ['"kind":"binary"', '"kind":"function"'],
  ])("so %s may not become %s", (sound, unsound) => {
    expect(() => unpack({ design: pack(design).design.replace(sound, unsound) })).toThrow("not plain data");
  });
});

test.each([
  ["worker", "--queue"],
  ["worker --queue redis://", "--queue takes"],
  ["worker --queue :s3cret@127.0.0.1", "--queue takes"],
  ["sweep study.rules --queue redis://me:1/s3cret@127.0.0.1", "--queue takes"],
  ["sweep study.rules --queu=redis://:s3cret@127.0.0.1", "unknown option"],
  ["sweep redis://:s3cret@127.0.0.1", "cannot read"],
])("%s is refused, with no default address and no password shown", (line, said) => {
  const { status, stderr } = folder(STUDY).pushout(line);
  expect([status, stderr]).toEqual([2, expect.stringContaining(said)]);
  expect(stderr).not.toContain("s3cret");
});

test("rediss:// sends the server's name", async () => {
  const names = [];
  const SNICallback = (name, refuse) => refuse(new Error(`no certificate for ${names[names.push(name) - 1]}`));
  const server = createTlsServer({ SNICallback }).listen(0, "localhost");
  await once(server, "listening");
  await expect(connect(serverAt(`rediss://localhost:${server.address().port}`))).rejects.toThrow(
    "cannot use the queue",
  );
  server.close();
  expect(names).toEqual(["localhost"]);
});

describe.skipIf(skipped)("on a server", () => {
  let server: ChildProcess;
  let redis: Redis;
  let queue: Queue;
  let address = "";
  const children = [];
  const start = (where, line) => children[children.push(where.start(`${line} --queue ${address}`)) - 1];
  // A worker's folder is empty: it has neither the model nor the data.
  const worker = (flags = "", files = {}) => start(folder(files), `worker --threads 1 --lease 2${flags}`);

  beforeAll(async () => {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address();
    await once(probe.close(), "close");
    const flags = ["--bind", "127.0.0.1", "--port", port, "--requirepass", PASSWORD, "--save", ""];
    server = spawn("redis-server", flags, { cwd: folder().path(".") });
    await once(server, "spawn");
    let said = "";
    server.stdout.on("data", (text) => {
      said += text;
    });
    await until(() => /ready to accept/i.test(said));
    address = `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
    redis = new Redis(address);
    queue = new Queue(queueName(folder().pushout("--version").stdout.trim()), { connection: redis });
  }, 60_000);
  afterEach(async () => {
    await Promise.all(children.splice(0).map(kill));
    await redis.flushall();
  });
  afterAll(async () => {
    await queue?.close();
    redis?.disconnect();
    if (server?.pid) await kill(server);
  });

  test("one seed gives the same bytes through a queue whose worker is killed midway", async () => {
    const home = folder(STUDY);
    const expected = home.pushout(`${SWEEP} --seed 1 --threads 1`).stdout;
    const first = worker();
    const sweep = finished(start(home, `${SWEEP} --seed 1 --out o`));
    await until(() => recorded(home.path("o")) > 0);
    // It is held still to be sure that it dies with a job in hand.
    await until(async () => {
      first.kill("SIGSTOP");
      return (await queue.getActiveCount()) > 0 || !first.kill("SIGCONT");
    });
    await kill(first);
    expect(recorded(home.path("o"))).toBeLessThan(300);
    rmSync(home.path("people.csv"));

    const second = worker();
    const [{ status, stderr }, workerEnd] = [await sweep, finished(second)];
    await kill(second);
    expect(status).toBe(0);
    expect(home.read("o/results.csv")).toBe(expected);
    expect(recorded(home.path("o"))).toBe(300);
    expect(stderr + (await workerEnd).stderr).not.toContain("s3cret");
  });

  test("a fit gives the same bytes through a queue", async () => {
    const home = folder(FITTED);
    const expected = home.pushout(`${FIT} --threads 1 --forecast here.csv`).stdout;
    worker();
    expect(await finished(start(home, `${FIT} --forecast there.csv`))).toMatchObject({ status: 0, stdout: expected });
    expect(home.read("there.csv")).toBe(home.read("here.csv"));
  }, 120_000);

  test("a batch that is done twice counts once", async () => {
    const home = folder(STUDY);
    const command = "sweep study.rules --runs 12 --until 1 --seed 1";
    const sweep = finished(start(home, command));
    await until(async () => (await queue.getWaitingCount()) > 1);
    for (const { data } of await queue.getWaiting()) await queue.add("batch", data);
    worker();
    expect((await sweep).stdout).toBe(home.pushout(command).stdout);
  });

  test("a worker reads no file that a job names, and leaves when it is idle", async () => {
    await redis.hset(designKey("bare"), pack(designOf(modelOf(STUDY["study.rules"]))));
    await queue.add("batch", { sweep: "bare", batch: { first: 0, stride: 1, count: 1, seconds: 1 } }, { jobId: "j" });
    expect((await finished(worker(" --idle 1", STUDY))).status).toBe(0);
    expect(JSON.parse(await redis.hget(resultsKey("bare"), "j"))).toMatchObject([
      { times: [], failure: { message: expect.stringContaining("people.csv") } },
    ]);
  });

  test("a sweep whose jobs are lost says so", async () => {
    const sweep = finished(start(folder(STUDY), `${SWEEP} --seed 1`));
    await until(async () => (await queue.getWaitingCount()) > 0);
    await redis.flushall();
    expect(await sweep).toMatchObject({ status: 1, stderr: expect.stringContaining("lost a job") });
  });

  test("a server that stops answering fails a sweep, before or during it, and keeps no idle worker", async () => {
    const sweep = () =>
      execute(designOf(modelOf("object A  schedule { until 1 }")), {
        backend: onQueue({ address, version: "none", timeout: 1 }),
      }).next();
    const idle = worker(" --idle 2");
    await once(idle.stderr, "readable");
    const during = sweep();
    await until(() => redis.exists("bull:pushout-none:wait"));
    server.kill("SIGSTOP");
    try {
      const failures = [during, sweep()].map((each) => expect(each).rejects.toThrow("has not answered for 1 s"));
      const [{ status }] = await Promise.all([finished(idle), ...failures]);
      expect(status).toBe(0);
    } finally {
      server.kill("SIGCONT");
    }
  });

  test("a first state travels with a sweep", async () => {
    const home = folder({ ...STUDY, s: '{"Person": [{"state": "I", "weight": 6}, {}]}' });
    const command = "sweep study.rules --init s --until 0 --seed 1";
    worker();
    expect((await finished(start(home, command))).stdout).toContain("\n1,0,1,2,");
  });

  test.each(["worker", SWEEP])("%s with a wrong password fails without showing it", (line) => {
    const { status, stderr } = folder(STUDY).pushout(`${line} --queue ${address.replace("word", "wrong")}`);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot use the queue at 127.0.0.1:\d+: WRONGPASS/)]);
    expect(stderr).not.toContain("s3cret");
  });
});
