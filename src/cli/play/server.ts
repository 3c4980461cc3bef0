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
/** A browser keeps edits by address, so the same port is tried first each time. */
const USUAL_PORT = 7874;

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

  const listen = async (at: number) => once(server.listen(at, LOOPBACK), "listening");
  await listen(port ?? USUAL_PORT).catch((error) => {
    if (port === undefined) return listen(0);
    throw new InputError({
      message: `cannot serve on port ${port}: ${systemReason(error)}`,
      mend: "give another, or leave --port out",
    });
  });
  return {
    address: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    update(changed) {
      site = changed;
      files = pageFiles(site);
      for (const listener of listeners) tell(listener);
    },
  };
}
