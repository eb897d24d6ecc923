// Servers that a test can make slow, fail or hang.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** Returns a loopback port that is free now. */
export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/**
 * Stands before the loopback server at a URL, until the test ends. Its url is that URL with the proxy's port.
 * It passes everything on until slow(ms), fail() or hang() is called, and again after pass().
 */
export async function proxy(t, target) {
  const sockets = new Set();
  let failing = false;
  let delay = async () => {};
  let resume = () => {};

  function forward(from, to) {
    let sent = Promise.resolve();
    const later = (step) => (sent = Promise.all([sent, delay()]).then(step));
    sockets.add(from);
    from.on("data", (data) => later(() => to.write(data)));
    from.on("error", () => {}); // "close" follows
    from.on("close", () => (sockets.delete(from), later(() => to.end())));
  }
  const server = net.createServer((client) => {
    if (failing) return client.destroy();
    const upstream = net.connect(Number(new URL(target).port), "127.0.0.1");
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function pass() {
    failing = false;
    delay = async () => {};
    resume();
  }
  /** Holds the bytes back for this long, in each direction. */
  function slow(milliseconds) {
    pass();
    delay = () => sleep(milliseconds);
  }
  /** Closes every connection, and each new one. */
  function fail() {
    pass();
    failing = true;
    for (const socket of sockets) socket.destroy();
  }
  /** Takes connections, and holds their bytes back until pass(). */
  function hang() {
    pass();
    const resumed = new Promise((resolve) => (resume = resolve));
    delay = () => resumed;
  }
  t.after(() => (fail(), server.close()));
  const { port } = server.address();
  return { port, url: target.replace(`:${new URL(target).port}`, `:${port}`), pass, slow, fail, hang };
}

/** Starts the redis-server on PATH, until the test ends, and returns a proxy that stands before it. */
export async function redis(t) {
  const [port, dir] = [await freePort(), fs.mkdtempSync(path.join(os.tmpdir(), "cg-redis-"))];
  const child = spawn("redis-server", ["--port", String(port), "--bind", "127.0.0.1", "--dir", dir, "--appendonly", "yes", "--save", ""]);
  const closed = once(child, "close");
  t.after(() => (child.kill("SIGKILL"), closed.then(() => fs.rmSync(dir, { recursive: true }))));
  let output = "";
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (data) => /Ready to accept/.test((output += data)) && resolve());
    closed.then(() => reject(new Error(output)), reject);
  });
  return proxy(t, `redis://127.0.0.1:${port}`);
}

/** Starts the anvil of scripts/install-tools, until the test ends, and returns a proxy that stands before it. Its keys have coins. */
export async function anvil(t) {
  const child = spawn(fileURLToPath(new URL("../node_modules/.native/anvil", import.meta.url)), ["--host", "127.0.0.1", "--port", "0"]);
  const closed = once(child, "close");
  t.after(() => (child.kill("SIGKILL"), closed));
  let output = "";
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (data) => /Listening on .*\n/.test((output += data)) && resolve());
    closed.then(() => reject(new Error(output)), reject);
  });
  return { ...(await proxy(t, `http://${/Listening on (\S+)/.exec(output)[1]}`)), keys: output.match(/0x[0-9a-f]{64}/g) };
}
