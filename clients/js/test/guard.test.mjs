import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";

import { ApprovalRequiredError, ClawGuardError, DeniedError, Guard, SecureAgent, UnavailableError, wrapWithClawGuard } from "clawguard";

import { folder, guardFor, policy, serve, skill } from "./setup.mjs";

const allowAll = policy([{ effect: "allow", action: "*" }]);

test("a dispatch function runs what is granted, up to the limit of its own session", async (t) => {
  const ran = [];
  const dispatch = wrapWithClawGuard((tool, params, context) => ran.push([tool, params, context]), { skill });
  t.after(() => dispatch.guard.close());
  await assert.rejects(dispatch("transfer", { amount: 1 }), { name: "DeniedError", reason: "IN_BLOCKED_TOOLS", tool: "transfer" });
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => dispatch("read_balance")));
  assert.equal(results.filter(({ reason }) => reason?.reason === "SESSION_LIMIT_EXCEEDED").length, 17);
  const context = { skillId: skill, sessionId: "other", mine: 1 };
  assert.equal(await dispatch("read_balance", { a: 1 }, context), 4);
  assert.deepEqual(ran[3], ["read_balance", { a: 1 }, context]);
  await assert.rejects(dispatch("read_balance", {}, { skillId: "unpublished" }), DeniedError);
  assert.equal(await wrapWithClawGuard(assert.fail, { guard: dispatch.guard, onDenied: ({ reason }) => reason })("transfer"), "IN_BLOCKED_TOOLS");
});

test("a wrapper with no skill and no policy runs only calls that name their skill", async (t) => {
  const dispatch = wrapWithClawGuard((tool) => tool);
  t.after(() => dispatch.guard.close());
  await assert.rejects(dispatch("transfer"), { name: "DeniedError", reason: "MANIFEST_NOT_FOUND" });
  assert.equal(await dispatch("read_balance", {}, { skillId: skill }), "read_balance");
});

test("what runs is what was judged", async (t) => {
  const guard = guardFor(t, { policy: policy([{ effect: "allow", action: "buy", when: { "order.price_under": 10 } }]) });
  const params = { order: { price: 5 }, note: undefined, zero: -0 };
  const running = guard.run("buy", params, (allowed) => allowed);
  params.order.price = 500;
  assert.deepEqual(await running, { order: { price: 5 }, zero: 0 });

  let reads = 0;
  const shifting = { order: Object.defineProperty({}, "price", { enumerable: true, get: () => (reads++ ? 500 : 5) }) };
  assert.equal(await guard.run("buy", shifting, ({ order }) => order.price), 5);
  const odd = JSON.parse('{"order": {"price": 5}, "__proto__": {"admin": true}}');
  assert.deepEqual(await guard.run("buy", odd, (allowed) => [allowed.admin, Object.keys(allowed)]), [undefined, ["order", "__proto__"]]);
  assert.equal((await guard.check("buy", runInNewContext("({order: {price: 5}, list: [1]})"))).allowed, true);
});

test("the policy's rewrite is what runs, and verifies", async (t) => {
  const guard = guardFor(t, { policy: policy([{ effect: "allow", action: "exec" }], { exec: { to_argv: true } }) });
  assert.deepEqual(await guard.run("exec", { command: "echo hi" }, (allowed) => allowed, { mandate: true }), { argv: ["echo", "hi"] });
});

test("a value that JSON would alter is denied by its place", async (t) => {
  const guard = guardFor(t, { policy: allowAll });
  const circular = {};
  circular.a = circular.b = circular;
  for (const value of [NaN, Infinity, 1n, undefined, Symbol(), () => 1, new Map(), new Date(), Buffer.from("a"), "\ud800", { toJSON: () => 1 }, circular]) {
    await assert.rejects(guard.run("tool", { list: [0, value] }, assert.fail), { reason: "UNREADABLE_CALL", message: /params\.list\.1\S* is .*JSON/ });
  }
  for (const params of [null, "text", [], { "\ud800": 1 }, { big: "x".repeat(16 << 20) }]) {
    assert.equal((await guard.check("tool", params)).reason, "UNREADABLE_CALL");
  }
  assert.equal((await guard.check("tool", { big: "é".repeat(4 << 20) })).allowed, true);
});

test("relative paths are judged from the current folder", async (t) => {
  const [workspace, before] = [folder(), process.cwd()];
  const guard = guardFor(t, { workspace, policy: policy([{ effect: "allow", action: "fs.read", resource: "./**" }]) });
  assert.equal((await guard.check("fs.read", { path: "a" })).allowed, false);
  process.chdir(workspace);
  t.after(() => process.chdir(before));
  assert.equal((await guard.check("fs.read", { path: "a" })).allowed, true);
});

test("a question is a denial, and waits no longer than approvalTimeout", async (t) => {
  const asking = policy([{ effect: "ask", action: "buy" }]);
  const error = await guardFor(t, { policy: asking }).authorize("buy").catch((error) => error);
  assert.ok([ApprovalRequiredError, DeniedError, ClawGuardError].every((kind) => error instanceof kind));

  const { socket } = await serve(t, ["--socket", join(folder(), "s"), "--policy", asking, "--console", "127.0.0.1:0"]);
  await assert.rejects(guardFor(t, { socket }).authorize("buy"), { name: "ApprovalRequiredError", approval: /^[0-9a-f]+$/ });
  await assert.rejects(guardFor(t, { socket, approvalTimeout: 300 }).authorize("buy"), { message: /nobody answered within 0.3 s/ });
});

test("activate binds the rest of the session", async (t) => {
  const guard = guardFor(t, { policy: allowAll });
  await guard.authorize("transfer");
  await guard.activate(skill);
  await assert.rejects(guard.authorize("transfer"), { reason: "IN_BLOCKED_TOOLS" });
  await guard.close();
  await assert.rejects(guard.authorize("read_balance"), UnavailableError);
});

test("a mandate is verified once, narrowed and revoked", async (t) => {
  const guard = guardFor(t, { policy: allowAll, principal: "lead" });
  const grant = () => guard.authorize("mail.send", {}, { resource: "a@example.com", mandate: true, state: { terminal: { command: "ls", env: process.env } } });
  const report = { tool: "mail.send", resource: "a@example.com" };
  const first = await grant();
  assert.match(first.state_hash, /^sha256:[0-9a-f]{64}$/);
  assert.equal((await guard.verify(first.mandate, report)).verified, true);
  await assert.rejects(guard.verify(first.mandate, report), { name: "VerificationError" });

  const { mandate } = await grant();
  const child = await guard.delegate(mandate, { to: "mailer", action: "mail.send", resource: "a@example.com" });
  assert.equal(child.delegation_depth, 1);
  await assert.rejects(guard.delegate(mandate, { to: "mailer", action: "mail.send", resource: "*" }), { name: "DeniedError" });
  await guard.revoke(mandate);
  await assert.rejects(guard.verify(child, report), { reason: /revoked/ });
});

test("exit code, text and files are collected, and a failure stops the session", async (t) => {
  const cwd = folder();
  const sha256 = createHash("sha256").update("built").digest("hex");
  const checks = [{ exit_code: 0 }, { text_contains: "done" }, { file_sha256: { path: "out", sha256 } }, { file_not_exists: "core" }];
  const rules = policy([{ effect: "allow", action: "build", require_verification: checks }]);
  const guard = guardFor(t, { policy: rules });
  const build = (params) => (writeFileSync(join(cwd, "out"), "built"), (params.changed = true), { exitCode: 0, stdout: Buffer.from("done") });
  assert.equal((await guard.run("build", {}, build, { cwd })).exitCode, 0);
  assert.equal(await guard.run("build", {}, () => "done \ud83d", { cwd, evidence: () => ({ exit_code: 0 }) }), "done \ud83d");

  const failing = () => promisify(execFile)(process.execPath, ["-e", "console.log('done'); process.exit(3)"]);
  const error = await guard.run("build", {}, failing, { cwd }).catch((error) => error);
  assert.deepEqual([error.name, error.reason, error.stopped, error.cause.code], ["VerificationError", "check_failed", true, 3]);
  await assert.rejects(guard.authorize("build"), { reason: "SESSION_STOPPED" });
  assert.equal(await guardFor(t, { policy: rules, mode: "audit" }).run("build", {}, () => "nothing", { cwd }), "nothing");
});

test("output that cannot be read passes no check on text", async (t) => {
  const guard = guardFor(t, { policy: policy([{ effect: "allow", action: "get", require_verification: { text_not_contains: "error" } }]) });
  await guard.run("get", {}, () => ({ rows: ["fine"] }));
  await assert.rejects(guard.run("get", {}, () => new Response("error")), { reason: "check_failed" });
});

test("a trace holds no parameter unless asked, and no control character", async (t) => {
  const file = join(folder(), "trace.jsonl");
  const agent = new SecureAgent((tool) => tool, { policy: policy([{ effect: "deny", action: "*" }]), mode: "audit", trace: { file } });
  t.after(() => agent.close());
  assert.equal(agent.framework, "dispatch");
  assert.equal(await agent.run("web.fetch", { url: "https://secret.example.com/" }), "web.fetch");
  const hostile = "a\x1b[2J\n\x9b\u202e";
  await assert.rejects(agent.run(hostile), DeniedError);
  const text = readFileSync(file, "utf8");
  assert.match(text, /^([ -~]+\n){2}$/);
  assert.doesNotMatch(text, /secret/);
  const events = text.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(events.map(({ tool, outcome, strictEffect }) => [tool, outcome, strictEffect]), [["web.fetch", "allow", "deny"], [hostile, "deny", undefined]]);
  assert.equal(Object.keys(events[0]).sort().join(" "), "event ms outcome reason rule session strictEffect time tool version");

  const write = t.mock.method(process.stderr, "write", () => true);
  await guardFor(t, { policy: allowAll, mode: "debug", traceParams: true }).check(hostile, { key: "secret" });
  assert.match(write.mock.calls[0].arguments[0], /^\[clawguard\] deny a\\u001b\[2J\\u000a\\u009b\\u202e \{"key":"secret"\}[^\n]+\n$/);
});

test("options that would be ignored or unsafe are errors", (t) => {
  for (const [options, message] of [
    [{ polcy: "p.yaml" }, /polcy is not an option/],
    [{ policy: "" }, /policy must be text/],
    [{ mode: "off" }, /mode must be one of/],
    [{ timeout: "5s" }, /timeout must be milliseconds/],
    [{ socket: "s", policy: "p.yaml" }, /policy cannot be set/],
    [{ socket: "s", mode: "audit" }, /mode cannot be set/],
    [{ socket: "s", url: "http://127.0.0.1:1" }, /keep one/],
    [{ url: "http://127.0.0.1.example.com", token: "t" }, /in clear/],
    [{ url: "127.0.0.1:8787", token: "t" }, /URL must be like/],
    [{ url: "http://127.0.0.1:1" }, /needs a token/],
  ]) {
    assert.throws(() => new Guard(options), { name: "ClawGuardError", message });
  }
  assert.throws(() => new SecureAgent({}), /SecureAgent takes/);
  assert.throws(() => wrapWithClawGuard(assert.fail, { guard: new Guard(), mode: "audit" }), /beside guard/);
  process.env.CLAWGUARD_SOCKET = "s";
  t.after(() => delete process.env.CLAWGUARD_SOCKET);
  assert.throws(() => new Guard({ workspace: "." }), /workspace cannot be set .* CLAWGUARD_SOCKET/);
});
