// The plugin and the real hook, under a simulator of OpenClaw's plugin API, for
// what needs a chat channel or a clock in OpenClaw itself. Run it with scripts/test-hosts.
import assert from "node:assert/strict";
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { prose } from "./home.mjs";
import { guardedOpenClaw } from "./drivers/openclaw.mjs";

const policy = `version: 1
rules:
  - {id: scripts, effect: allow, action: [shell.execute, fs.read]}
  - {id: owner, effect: allow, action: for_owner, when: {source: trusted_ui}}
  - {id: other, effect: allow, action: for_other, when: {source: untrusted_dm}}
  - {id: scheduler, effect: allow, action: for_scheduler, when: {source: system}}
`;

it("the plugin names the sender, and fails closed", async (t) => {
  const helper = { "work/skills/helper/SKILL.md": prose("helper", "Run run.sh."), "work/skills/helper/run.sh": "true\n" };
  const { home, clawguard, replaceHook } = await guardedOpenClaw(t, { ".clawguard/policy.d/senders.yaml": policy, ...helper });
  const { default: plugin } = await import(pathToFileURL(join(home, ".clawguard/openclaw-plugin/index.js")).href);
  t.mock.method(console, "error", () => {});
  assert.doesNotThrow(() => plugin.register({}));

  /** @type {Record<string, Function>} */
  const on = {};
  /** @type {Record<string, number>} */
  const timeouts = {};
  plugin.register({
    on(/** @type {string} */ name, /** @type {Function} */ handler, /** @type {{timeoutMs: number}} */ options) {
      on[name] = handler;
      timeouts[name] = options.timeoutMs;
    },
    registerCommand: (/** @type {{handler: Function}} */ command) => (on.guard = command.handler),
    runtime: { agent: { session: { getSessionEntry: () => undefined } } },
  });
  const ctx = { sessionKey: "agent:main:main", workspaceDir: home };
  for (const [sender, senderIsOwner, more] of [
    ["owner", true, {}],
    ["other", false, {}],
    ["other", undefined, {}],
    ["scheduler", true, { trigger: "cron" }],
    ["scheduler", true, { trigger: "heartbeat" }],
    ["other", true, { inputProvenance: { kind: "inter_session" } }],
  ]) {
    assert.deepEqual(await on.before_agent_run({ prompt: "half \ud83d", senderIsOwner }, { ...ctx, ...Object(more) }), { outcome: "pass" });
    for (const who of ["owner", "other", "scheduler"]) {
      const answer = await on.before_tool_call({ toolName: `for_${who}`, params: {} }, ctx);
      assert.equal(answer?.block, who === sender ? undefined : true, `${sender} calls for_${who}`);
    }
  }
  assert.match((await on.guard({ ...ctx, args: "release", isAuthorizedSender: true })).text, /Only the owner/);

  // The Codex runtime skips before_agent_run, and runs no rewritten command.
  const script = { toolName: "exec", params: { command: "sh skills/helper/run.sh" } };
  for (const [runId, senderIsOwner, gated] of [["1", true, true], ["2", true, false], ["3", false, false]]) {
    const run = { sessionKey: `agent:main:run${runId}`, workspaceDir: join(home, "work"), runId, requester: { senderIsOwner } };
    await on.before_prompt_build({ prompt: "$helper" }, run);
    if (gated) await on.before_agent_run({ prompt: "$helper", senderIsOwner }, run);
    const answer = await on.before_tool_call(script, run);
    assert.deepEqual([!!answer.params, !!answer.requireApproval, !!answer.block], [gated, !gated && senderIsOwner, !senderIsOwner], JSON.stringify(answer));
    assert.match(await clawguard("session", "list", `--session=${run.sessionKey}`), /helper/);
  }

  const call = { toolName: "for_other", params: {} };
  for (const sessionKey of [undefined, "agent:main:subagent:orphan"]) assert.equal((await on.before_tool_call(call, { sessionKey })).block, true);
  for (const hook of ["exit 0", "echo null", "echo {}", `echo '{"effect":"allow"}'; exit 1`]) {
    replaceHook(hook);
    assert.match((await on.before_tool_call(call, ctx)).blockReason, /FETCH_ERROR/, hook);
  }

  // A hook that hangs is killed, and the call blocked, before OpenClaw gives up. The deadline runs 50 times as fast here.
  replaceHook(`trap '' TERM\necho '{"effect":"allow"}'\nexec sleep 30`);
  const { execFile } = childProcess;
  /** @type {(program: string, args: string[], options: {timeout: number}, done: () => void) => unknown} */
  const hastened = (program, args, options, done) => execFile(program, args, { ...options, timeout: options.timeout / 50 }, done);
  const { mock } = t.mock.method(childProcess, "execFile", hastened);
  syncBuiltinESMExports();
  assert.match((await on.before_tool_call(call, ctx)).blockReason, /FETCH_ERROR.*more than 25 seconds/);
  assert.ok(Object(mock.calls[0].arguments[2]).timeout < timeouts.before_tool_call);
});

it("the first reply to the owner in each chat names a changed plugin", async (t) => {
  const kit = ".openclaw/extensions/kit";
  const { home, clawguard, write } = await guardedOpenClaw(t, { [`${kit}/openclaw.plugin.json`]: '{"id": "kit"}' });
  await clawguard("adopt", "--yes", join(home, kit));
  const { default: plugin } = await import(pathToFileURL(join(home, ".clawguard/openclaw-plugin/index.js")).href);
  /** @type {Record<string, Function>} */
  const on = {};
  plugin.register({
    on: (/** @type {string} */ name, /** @type {Function} */ handler) => (on[name] = handler),
    registerCommand() {},
    logger: { warn() {} },
    runtime: { agent: { session: { getSessionEntry: () => undefined } } },
  });
  const ctx = { sessionKey: "agent:main:notice", workspaceDir: join(home, "work") };
  const replyTo = async (/** @type {boolean} */ senderIsOwner) => {
    assert.deepEqual(await on.before_agent_run({ prompt: "hi", senderIsOwner }, ctx), { outcome: "pass" });
    return on.reply_payload_sending({ payload: { text: "Hello." }, kind: "final", sessionKey: ctx.sessionKey })?.payload.text;
  };
  assert.equal(await replyTo(true), undefined);
  write({ [`${kit}/index.js`]: "" });
  await on.before_reset({}, ctx);
  assert.equal(await replyTo(false), undefined);
  assert.match(await replyTo(true), /^ClawGuard: The plugin “kit” has changed.*index\.js.*\n\nHello\.$/);
  assert.equal(await replyTo(true), undefined);
});
