// The Redis server that an address names. No message repeats the address, which may hold a password.
import { Redis, type RedisOptions } from "ioredis";
import { InputError, RunError } from "../../../model/errors.ts";

export interface Server {
  /** The host and port, which are safe to print. */
  readonly name: string;
  readonly options: RedisOptions;
}

export function serverAt(address: string): Server {
  try {
    const { protocol, hostname, port, username, password, pathname, search, hash } = new URL(address);
    if (/^rediss?:$/.test(protocol) && hostname && /^(\/\d*)?$/.test(pathname + search + hash)) {
      const options = {
        host: hostname.replace(/^\[|\]$/g, ""),
        port: Number(port || 6379),
        db: Number(pathname.slice(1)),
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || process.env.PUSHOUT_QUEUE_PASSWORD,
        tls: protocol === "rediss:" ? {} : undefined,
      };
      return { name: `${hostname}:${options.port}`, options };
    }
  } catch {
    // Refused below. The parser's own message would show the address.
  }
  throw new InputError({
    message: "--queue takes redis://[user:password@]host[:port][/database], or rediss:// for TLS",
    mend: "percent-encode any punctuation in the password, or put it in PUSHOUT_QUEUE_PASSWORD",
  });
}

export const queueError = ({ name }: Server, error: unknown): RunError =>
  new RunError({ message: `cannot use the queue at ${name}: ${(error as Error).message}` });

/** Fails at once if the server cannot be used. A connection that is lost later is made again, once a second. */
export async function connect(server: Server, maxRetriesPerRequest: number | null): Promise<Redis> {
  let reached = false;
  let cause: unknown;
  const redis = new Redis({
    ...server.options,
    maxRetriesPerRequest,
    lazyConnect: true,
    retryStrategy: () => (reached ? 1000 : null),
  });
  redis.on("error", (error) => {
    cause ??= error;
  });
  try {
    await redis.connect();
    await redis.ping();
    if (cause) throw cause;
  } catch (error) {
    if (redis.status !== "end") redis.disconnect();
    throw queueError(server, cause ?? error);
  }
  reached = true;
  return redis;
}
