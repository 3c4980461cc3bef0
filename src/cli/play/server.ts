// Serves the playground from memory, to this machine alone. No request can name a file on disk.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError } from "../../model/errors.ts";
import type { SiteData } from "../../web/site.ts";
import { pageFiles } from "./site.ts";

const LOOPBACK = "127.0.0.1";
/** A browser keeps edits by address, so the same ports are tried in the same order each time. 0 is any that is free. */
const USUAL_PORTS = [...Array.from({ length: 10 }, (_, k) => 7874 + k), 0];

const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".css", "text/css"],
]);

function begin(response: ServerResponse, status: number, type = "text/plain"): ServerResponse {
  return response.writeHead(status, {
    "Content-Type": `${type}; charset=utf-8`,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
  });
}

export async function servePage(
  first: SiteData,
  port?: number,
): Promise<{ address: string; update(site: SiteData): void }> {
  let site = first;
  let files = pageFiles(site);
  const listeners = new Set<ServerResponse>();
  const tell = (listener: ServerResponse) => listener.write(`data: ${JSON.stringify(site)}\n\n`);

  const server = createServer(({ method, url = "", headers }, response) => {
    // Another site's name can be pointed at this machine, and its pages must not read the model.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(headers.host ?? ""))
      return begin(response, 403).end("unknown host\n");
    if (method !== "GET" && method !== "HEAD") return begin(response, 405).end("only GET\n");
    const name = url.split("?")[0].slice(1) || "index.html";
    if (name === "changes") {
      listeners.add(response.on("close", () => listeners.delete(response)));
      return tell(begin(response, 200, "text/event-stream"));
    }
    const content = files.get(name);
    return content === undefined
      ? begin(response, 404).end("not found\n")
      : begin(response, 200, TYPES.get(extname(name))).end(content);
  });

  let refusal: unknown;
  for (const at of port === undefined ? USUAL_PORTS : [port]) {
    try {
      await once(server.listen(at, LOOPBACK), "listening");
      break;
    } catch (error) {
      refusal = error;
    }
  }
  if (!server.listening) {
    throw new InputError({
      message: `cannot serve on ${port === undefined ? "any port" : `port ${port}`}: ${systemReason(refusal)}`,
      mend: port === undefined ? undefined : "give another, or leave --port out",
    });
  }
  return {
    address: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    update(changed) {
      site = changed;
      files = pageFiles(site);
      for (const listener of listeners) tell(listener);
    },
  };
}
