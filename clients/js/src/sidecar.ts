import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve as absolute } from "node:path";
import { createInterface } from "node:readline";

import { Connection, parseObject } from "./connection.js";
import { UnavailableError, messageOf } from "./errors.js";

const START_MS = 30_000;
/** Above the time that the sidecar takes to drain. */
const STOP_MS = 15_000;
const STDERR_KEPT = 4096;
/** The error that ends a sidecar is plain text, after its log. */
const LOG_LINES = /^\{"time".*\n/gm;
/** Leaves room for the folder and the socket in the 103 bytes of a socket's path. */
const MAX_TMPDIR = 75;
/** Runs the sidecar and then removes its folder, which a parent that is killed cannot do. */
const SUPERVISOR = '"$@"; status=$?; rm -rf -- "$0"; exit $status';

/** A `clawguard serve` of one's own. It stops when its standard input closes, as it does when this process ends. */
export class PrivateSidecar {
  readonly #binary: string;
  readonly #flags: string[];
  readonly #cwd = process.cwd();
  #connection: Promise<Connection> | undefined;
  #stop: (() => Promise<void>) | undefined;

  constructor(binary: string, flags: Record<string, string | undefined>) {
    this.#binary = binary;
    this.#flags = Object.entries(flags).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
  }

  /** Starts the sidecar at first use. A failed start is tried again, as it has counted nothing. A death is final. */
  connect(): Promise<Connection> {
    return (this.#connection ??= this.#start().catch((error: unknown) => {
      this.#connection = undefined;
      throw new UnavailableError(`the ClawGuard sidecar did not start: ${messageOf(error)}`);
    }));
  }

  /** Stops the sidecar, and waits until it has written its records. */
  async close(): Promise<void> {
    await this.#stop?.();
  }

  async #start(): Promise<Connection> {
    const parent = absolute(tmpdir());
    const folder = mkdtempSync(join(Buffer.byteLength(parent) > MAX_TMPDIR && process.platform !== "win32" ? "/tmp" : parent, "clawguard-"));
    const socket = join(folder, "s");
    const args = ["serve", "--child", "--json", `--socket=${socket}`, `--state=${join(folder, "state")}`, ...this.#flags];
    // On Windows Node.js cannot dial a Unix socket.
    const token = process.platform === "win32" ? randomUUID() : undefined;
    // It is detached so that Ctrl-C, which this process may handle and survive, does not reach it.
    const options = { cwd: this.#cwd, env: { ...process.env, CLAWGUARD_TOKEN: token }, detached: true, windowsHide: true };
    const child = token
      ? spawn(this.#binary, [...args, "--listen=127.0.0.1:0"], options)
      : spawn("/bin/sh", ["-c", SUPERVISOR, folder, this.#binary, ...args], options);

    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
    child.on("error", (error) => (stderr = error.message));
    child.stdin.on("error", () => undefined); // its end is reported below
    const ended = new Promise<string>((resolve) => {
      child.on("close", (status, signal) => {
        rmSync(folder, { recursive: true, force: true });
        resolve(
          status === 127 || child.pid === undefined
            ? `${this.#binary} was not found; put clawguard on PATH, or set CLAWGUARD_BIN`
            : `${stderr.replace(LOG_LINES, "").trim()} (${signal ?? `exit status ${String(status)}`})`.trim(),
        );
      });
    });
    let connection: Connection | undefined = undefined;
    this.#stop = async () => {
      connection?.closeIdle(); // or the sidecar would pause for them
      const timer = setTimeout(kill, STOP_MS, child); // it also keeps this process alive for the wait
      child.stdin.end();
      await ended;
      clearTimeout(timer);
    };

    const timer = setTimeout(() => {
      stderr += `\nit was not ready within ${START_MS} ms`;
      kill(child);
    }, START_MS);
    const announced = new Promise<object>((resolve) => {
      createInterface(child.stdout).on("line", (line) => {
        const announcement = parseObject(line);
        if (announcement?.socket === socket) resolve(announcement);
      });
    });
    const ready = await Promise.race([announced, ended]);
    clearTimeout(timer);
    if (typeof ready === "string") throw new Error(ready);

    child.unref();
    for (const pipe of child.stdio) if (pipe instanceof Socket) pipe.unref();
    connection = new Connection(token && "url" in ready ? { url: String(ready.url), token } : { socket });
    stderr = "";
    void ended.then((why) => {
      connection.close();
      const death = `the private ClawGuard sidecar has stopped, and a new one would forget this session's limits; make a new Guard. It said: ${why}`;
      (this.#connection = Promise.reject(new UnavailableError(death))).catch(() => undefined);
    });
    return connection;
  }
}

/** Kills the sidecar along with its supervisor. */
function kill(child: ChildProcessWithoutNullStreams): void {
  if (process.platform === "win32") child.kill();
  else if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
}
