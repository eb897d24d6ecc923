import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";

import { UnavailableError } from "clawguard";

import { folder, guardFor, listen, policy, serve, skill } from "./setup.mjs";

const allow = { tool: "a", effect: "allow", reason: "", rule: "", message: "" };

async function until(holds) {
  while (!(await holds())) await sleep(10);
}

/** Returns a program that notes its process id and becomes the real one. */
function noting() {
  const binary = join(folder(), "claw guard");
  writeFileSync(binary, '#!/bin/sh\necho $$ >>"$0.pids"\nexec "$CLAWGUARD_BIN" "$@"\n', { mode: 0o755 });
  return { binary, pids: () => readFileSync(`${binary}.pids`, "utf8").trim().split("\n").map(Number) };
}

for (const ending of ["", "process.exit()", "process.kill(process.pid, 'SIGINT')", "process.kill(process.pid, 'SIGKILL')"]) {
  test(`a private sidecar and its folder go with a parent that ends by ${ending || "running out of work"}`, async () => {
    const [{ binary, pids }, TMPDIR] = [noting(), folder()];
    const script = `new (require("clawguard").Guard)(${JSON.stringify({ skill, binary })}).authorize("read_balance").then(() => {
      fs.writeSync(1, fs.readdirSync(os.tmpdir()).map((name) => (fs.statSync(path.join(os.tmpdir(), name)).mode & 0o777).toString(8)).join()); ${ending} })`;
    const parent = spawn(process.execPath, ["-e", script], { env: { ...process.env, TMPDIR }, stdio: ["ignore", "pipe", "inherit"] });
    const [output] = await Promise.all([parent.stdout.toArray(), once(parent, "close")]);
    assert.equal(output.join(""), "700");
    await until(() => readdirSync(TMPDIR).length === 0);
    assert.throws(() => process.kill(pids()[0], 0), { code: "ESRCH" });
  });
}

test("a private sidecar that died is not replaced", async (t) => {
  const { binary, pids } = noting();
  const guard = guardFor(t, { skill, binary });
  await Promise.all([guard.authorize("read_balance"), guard.authorize("read_balance")]);
  process.kill(pids()[0], "SIGKILL");
  await until(async () => /has stopped/.test((await guard.check("transfer")).message));
  await assert.rejects(guard.authorize("read_balance"), UnavailableError);
  assert.equal(pids().length, 1);
});

test("a start-up error is shown, and a mended policy starts", async (t) => {
  await assert.rejects(guardFor(t, { binary: join(folder(), "none") }).authorize("a"), { name: "UnavailableError", message: /none was not found/ });
  const path = policy([{ efect: "allow", action: "a" }]);
  const guard = guardFor(t, { policy: path });
  await assert.rejects(guard.authorize("a"), { name: "UnavailableError", tool: "a", message: /did not start.*efect/s });
  writeFileSync(path, '{"version": 1, "rules": [{"effect": "allow", "action": "a"}]}');
  await guard.authorize("a");
});

test("guards that share a sidecar have sessions of their own, and outlast its restart", async (t) => {
  const args = ["--socket", join(folder(), "s"), "--listen", "127.0.0.1:0"];
  const { socket, url, stop } = await serve(t, args, { CLAWGUARD_TOKEN: "right" });
  Object.assign(process.env, { CLAWGUARD_URL: url, CLAWGUARD_TOKEN: "right\n" });
  const [overTCP, overSocket] = [guardFor(t, { skill }), guardFor(t, { skill, socket })];
  await assert.rejects(guardFor(t, { skill, token: "wrong" }).authorize("read_balance"), { message: /INVALID_TOKEN/ });
  delete process.env.CLAWGUARD_URL;
  delete process.env.CLAWGUARD_TOKEN;
  for (let i = 0; i < 3; i++) await Promise.all([overTCP.authorize("read_balance"), overSocket.authorize("read_balance")]);
  await stop();
  await assert.rejects(overTCP.authorize("read_balance"), UnavailableError);
  await serve(t, args.slice(0, 2));
  await assert.rejects(overSocket.authorize("transfer"), { reason: "IN_BLOCKED_TOOLS" });
});

test("an answer that is slow, cut or malformed denies, and is not asked for twice", async (t) => {
  const json = (body, status = 200) => (response) => response.writeHead(status).end(JSON.stringify(body));
  const faults = [
    () => undefined,
    (response) => response.destroy(),
    (response) => response.writeHead(200, { "content-length": 500 }).write(JSON.stringify(allow)),
    (response) => response.end("<html>"),
    ...[null, [], {}, { effect: "allow" }, { ...allow, effect: "ALLOW" }, { ...allow, params: "x" }, { ...allow, mandate: {} }].map((body) => json(body)),
    json(allow, 403),
    json({ ...allow, effect: "deny" }, 503),
  ];
  const answers = faults.flatMap((fault) => [json(allow), fault]);
  let requests = 0;
  const { url } = await listen(t, (_, response) => answers[requests++](response));
  const guard = guardFor(t, { url, token: "t", timeout: 1000 });
  for (let i = 0; i < faults.length; i++) {
    await guard.authorize("a");
    await assert.rejects(guard.run("a", {}, assert.fail), UnavailableError);
  }
  assert.equal(requests, answers.length);
});

for (const transport of ["socket", "url"]) {
  test(`a kept connection to a ${transport} that closed while this process was busy denies nothing`, async (t) => {
    const [CLOSED, REQUESTS, CONNECTIONS] = [0, 1, 2];
    const counts = new Int32Array(new SharedArrayBuffer(12));
    const socket = join(folder(), "s");
    const standIn = new Worker(
      `const { parentPort, workerData: { counts, where, reply } } = require("node:worker_threads");
      const server = require("node:http").createServer((_, response) => (counts[${REQUESTS}]++, response.end(reply)));
      server.on("connection", (socket) => (counts[${CONNECTIONS}]++, socket.on("close", () => (counts[${CLOSED}]++, Atomics.notify(counts, ${CLOSED})))));
      server.listen(where, () => parentPort.postMessage(server.address()));
      parentPort.on("message", () => setTimeout(() => server.closeAllConnections(), 10));`,
      { eval: true, workerData: { counts, where: transport === "socket" ? socket : { host: "127.0.0.1", port: 0 }, reply: JSON.stringify(allow) } },
    );
    t.after(() => standIn.terminate());
    const [{ port }] = await once(standIn, "message");
    const guard = guardFor(t, transport === "socket" ? { socket } : { url: `http://127.0.0.1:${port}`, token: "t" });
    for (let round = 0; round < 5; round++) {
      for (let i = 0; i < 3; i++) await guard.authorize("a");
      standIn.postMessage("close");
      Atomics.wait(counts, CLOSED, round);
    }
    assert.deepEqual([counts[REQUESTS], counts[CONNECTIONS]], [15, 5]);
  });
}

test("only the evidence that is needed is sent, and a lost verdict is an error", async (t) => {
  let report;
  const { url } = await listen(t, async (request, response) => {
    if (request.url === "/v1/check") return response.end(JSON.stringify({ ...allow, mandate: { mandate_token: "m", needs: { exit_code: true } } }));
    report = JSON.parse(Buffer.concat(await request.toArray()));
    response.destroy();
  });
  const running = guardFor(t, { url, token: "t" }).run("a", { n: 1 }, () => ({ status: 0, stdout: "secret" }), { evidence: () => ({ url: "secret" }) });
  await assert.rejects(running, { name: "VerificationError", reason: "GUARD_UNAVAILABLE" });
  assert.deepEqual(report, { mandate_token: "m", tool: "a", params: { n: 1 }, evidence: { exit_code: 0 } });
});

test("a relative folder is the client's, wherever the sidecar started", async (t) => {
  const { socket } = await serve(t, ["--socket", join(folder(), "s")]);
  const before = process.cwd();
  process.chdir(join(skill, ".."));
  t.after(() => process.chdir(before));
  const guard = guardFor(t, { socket, skill: "./wallet-reader" });
  await guard.authorize("read_balance");
  assert.equal((await guard.check("transfer", {}, { skill: "wallet-reader/" })).reason, "IN_BLOCKED_TOOLS");
  assert.match((await guard.check("read_balance", {}, { sessionId: "s" })).message, /has no option sessionId/);
});

test("a guard that is dropped takes its private sidecar along", async () => {
  const { binary, pids } = noting();
  const script = `new (require("clawguard").Guard)(${JSON.stringify({ skill, binary })}).authorize("read_balance").then(() => {
    console.log("ready"); setInterval(gc, 20); })`;
  const parent = spawn(process.execPath, ["--expose-gc", "-e", script], { stdio: ["ignore", "pipe", "inherit"] });
  await once(parent.stdout, "data");
  const gone = () => {
    try {
      return !process.kill(pids()[0], 0);
    } catch {
      return true;
    }
  };
  await until(gone);
  assert.equal(parent.exitCode, null);
  parent.kill();
});
