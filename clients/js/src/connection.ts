import http from "node:http";
import https from "node:https";
import { isIPv4 } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { urlToHttpOptions } from "node:url";

import { ClawGuardError, UnavailableError, messageOf } from "./errors.js";
import { isPlain } from "./snapshot.js";
import type { Params } from "./wire.js";

/** The sidecar's limit on a request. */
export const MAX_BODY = 16 << 20;
/** A reply may repeat the call's parameters, with more escapes. */
const MAX_REPLY = 4 * MAX_BODY;
/** Below the idle time of the sidecar and of common proxies, so that this end closes first. */
const IDLE_MS = 4000;
/** No sidecar stops and starts again within this time. */
const FRESH_MS = 2;
/** Well below the sidecar's limit on connections. Further calls wait their turn. */
const MAX_SOCKETS = 256;

/** Where a sidecar listens. */
export type Address = ({ socket: string } | { url: string }) & { token?: string | undefined };

/** A reply whose body is a JSON object. */
export interface Reply {
  status: number;
  body: Params;
}

/** Kept connections to one sidecar. Idle ones do not keep the process alive. */
export class Connection {
  /** Whether the sidecar is on this machine, and so sees the same files. */
  readonly local: boolean = true;
  readonly #name: string;
  readonly #prefix: string = "";
  readonly #agent: http.Agent;
  readonly #target: http.RequestOptions;
  readonly #headers = ["content-type", "application/json"];
  #lastReply = 0;

  constructor(address: Address) {
    const pool = { keepAlive: true, timeout: IDLE_MS, maxSockets: MAX_SOCKETS };
    if ("socket" in address) {
      this.#name = address.socket;
      this.#agent = new http.Agent(pool);
      this.#target = { socketPath: address.socket };
      this.#headers.push("host", "localhost");
    } else {
      const url = parseURL(address.url);
      this.local = isLoopback(url.hostname);
      if (url.protocol === "http:" && !this.local) {
        throw new ClawGuardError(`${url.origin} is not loopback, so the token and the calls would travel in clear; use https`);
      }
      if (!address.token) throw new ClawGuardError(`${url.origin} needs a token; set CLAWGUARD_TOKEN, or give the option token`);
      const { protocol, hostname, port } = urlToHttpOptions(url);
      this.#name = url.origin;
      this.#prefix = url.pathname.replace(/\/$/, "");
      this.#agent = protocol === "https:" ? new https.Agent(pool) : new http.Agent(pool);
      this.#target = { protocol, hostname, port };
      this.#headers.push("host", url.host);
    }
    if (address.token) {
      if (!/^[!-~]+$/.test(address.token)) throw new ClawGuardError("the token must be printable ASCII, with no space");
      this.#headers.push("authorization", `Bearer ${address.token}`);
    }
  }

  /**
   * Sends a request, or throws an {@link UnavailableError}. One that the sidecar may
   * have read is never sent again, since it would count twice.
   */
  async post(path: string, body: string, timeout: number): Promise<Reply> {
    if (performance.now() - this.#lastReply > FRESH_MS) await this.#dropClosed();
    return new Promise((resolve, reject) => {
      let request: http.ClientRequest;
      let settled = false;
      const fail = (why: string) => {
        if (settled) return;
        settled = true;
        clearTimeout(timer);
        request.destroy();
        reject(new UnavailableError(`the ClawGuard sidecar at ${this.#name} ${why}`));
      };
      // If this process was busy, the answer may be here and not yet read.
      const timer = setTimeout(() => setImmediate(fail, `did not answer within ${timeout} ms`), timeout);
      const receive = (response: http.IncomingMessage) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on("error", (error) => fail(`broke off its answer: ${error.message}`));
        response.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          if ((size += chunk.length) > MAX_REPLY) fail(`sent more than ${MAX_REPLY} bytes`);
        });
        response.on("end", () => {
          const status = response.statusCode ?? 0;
          const parsed = parseObject(Buffer.concat(chunks, size).toString());
          if (!parsed) return fail(`answered ${path} with status ${status} and no JSON object`);
          settled = true;
          clearTimeout(timer);
          this.#lastReply = performance.now();
          resolve({ status, body: parsed });
        });
      };
      const headers = [...this.#headers, "content-length", String(Buffer.byteLength(body))];
      const { protocol, hostname, port, socketPath } = this.#target;
      const send = () => {
        request = http.request({ protocol, hostname, port, socketPath, agent: this.#agent, method: "POST", path: this.#prefix + path, headers }, receive);
        request.on("error", (error: NodeJS.ErrnoException) => {
          // EPIPE says that the request was not written whole, so it was not judged.
          if (error.code === "EPIPE" && request.reusedSocket && !settled) send();
          else fail(`cannot be reached: ${messageOf(error) || String(error.code)}`);
        });
        request.end(body);
      };
      send();
    });
  }

  /** Lets the event loop poll once, and drops the kept connections that the other end has closed. */
  async #dropClosed(): Promise<void> {
    await nextTurn();
    await nextTurn();
    for (const socket of Object.values(this.#agent.freeSockets).flat()) {
      if (socket && (socket.readableEnded || !socket.writable)) socket.destroy().emit("agentRemove");
    }
  }

  /** Closes the connections that carry no call. */
  closeIdle(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }

  /** Closes every connection. Calls under way are denied. */
  close(): void {
    this.#agent.destroy();
  }
}

function parseURL(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password || url.search) {
    throw new ClawGuardError("the sidecar's URL must be like http://127.0.0.1:8787 or https://guard.example.com, with no password or query");
  }
  return url;
}

function isLoopback(host: string): boolean {
  return host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
}

/** Returns the JSON object in a text, if that is what it holds. */
export function parseObject(text: string): Params | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isPlain(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
