// The Redis server that an address names. No message repeats the address, which may hold a password.
import { isIP } from "node:net";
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
      const host = hostname.replace(/^\[|\]$/g, "");
      const options = {
        host,
        port: Number(port || 6379),
        db: Number(pathname.slice(1)),
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || process.env.PUSHOUT_QUEUE_PASSWORD,
        // Node sends no server name (SNI) unless it is given one, and the name may not be an IP address.
        tls: protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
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

/** Seconds for which a server that has gone, or is silent, is waited for. */
export const REPLY_TIMEOUT = 60;
/** Seconds allowed for tidying up at the end. */
export const CLOSE_TIMEOUT = 2;

/** Fails if no reply comes in time. It counts ticks, so a stall of this process is not held against the server. */
export async function answered<T>(reply: Promise<T>, seconds: number): Promise<T> {
  let ticks = 0;
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      if (++ticks >= seconds) reject(new Error(`it has not answered for ${seconds} s`));
    }, 1000).unref();
  });
  try {
    return await Promise.race([reply, silence]);
  } finally {
    clearInterval(timer);
  }
}

/** Fails at once if the server cannot be used. A connection that is lost later is made again, once a second. */
export async function connect(server: Server, timeout = REPLY_TIMEOUT): Promise<Redis> {
  let reached = false;
  let cause: unknown;
  const redis = new Redis({
    ...server.options,
    maxRetriesPerRequest: null,
    lazyConnect: true,
    retryStrategy: () => (reached ? 1000 : null),
  });
  redis.on("error", (error) => {
    cause ??= error;
  });
  try {
    await answered(
      redis.connect().then(() => redis.ping()),
      timeout,
    );
    if (cause) throw cause;
  } catch (error) {
    if (redis.status !== "end") redis.disconnect();
    throw queueError(server, cause ?? error);
  }
  reached = true;
  return redis;
}
