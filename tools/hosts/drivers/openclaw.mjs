import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { guarded } from "../driver.mjs";
import { freePort, until } from "../home.mjs";

export const host = "openclaw";

const { OPENCLAW_ENTRY = "", NODE_COMPILE_CACHE } = process.env;
const switches = ["OPENCLAW_NO_AUTO_UPDATE", "DO_NOT_TRACK", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_SKIP_CHANNELS", "OPENCLAW_SKIP_CRON"];

/**
 * Makes a home with OpenClaw under the guard, and these files.
 * @param {import("node:test").TestContext} t
 * @param {Record<string, string>} files
 * @param {(home: string) => object} [settings] more of OpenClaw's config
 */
export async function guardedOpenClaw(t, files, settings) {
  const agent = await guarded(t, { host, drive: (user) => drive(user, settings?.(user.home)) });
  agent.write(files);
  return agent;
}

/**
 * @param {import("../home.mjs").User} user
 * @param {object} [settings] more of OpenClaw's config
 */
export async function drive(user, settings) {
  const { home, workspace, model, env, stops, signal } = user;
  const [port, token] = [await freePort(), randomUUID()];
  const config = {
    update: { checkOnStart: false, auto: { enabled: false } },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: "off" } },
    logging: { file: join(home, "openclaw.log") },
    gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token } },
    models: {
      mode: "replace",
      catalogRefresh: { enabled: false },
      providers: { mock: { baseUrl: `${model.origin}/v1`, apiKey: "dummy", api: "openai-completions", models: [{ id: "m", name: "m", contextWindow: 200000, maxTokens: 4096 }] } },
    },
    agents: { defaults: { workspace, skipBootstrap: true, model: { primary: "mock/m" }, heartbeat: { every: "0m" } } },
    plugins: { allow: ["browser"], slots: { memory: "none" } },
    ...settings,
  };
  user.write({ ".openclaw/openclaw.json": `// JSON5\n${JSON.stringify(config, null, 2)}` });
  Object.assign(env, { NODE_COMPILE_CACHE, OPENCLAW_STATE_DIR: join(home, ".openclaw") }, Object.fromEntries(switches.map((name) => [name, "1"])));

  /** Starts the Gateway, and connects to it as its owner. */
  async function start() {
    const child = spawn(process.execPath, [OPENCLAW_ENTRY, "gateway", "run"], { env, cwd: home, detached: true });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const closed = once(child, "close");
    stops.push(() => child.exitCode === null && child.pid && process.kill(-child.pid, "SIGKILL") && closed);
    signal.addEventListener("abort", () => signal.reason?.failureType === "testTimeoutFailure" && console.error(output));
    await until(signal, async () => {
      if (child.exitCode !== null) throw new Error(`the Gateway ended:\n${output}`);
      return (await fetch(`http://127.0.0.1:${port}/readyz`).catch(() => undefined))?.ok;
    });
    return connect(signal, port, token);
  }

  /** @type {ReturnType<start> | undefined} */
  let started;
  const gateway = () => (started ??= start());

  /** @type {(owner: import("../driver.mjs").Owner) => Promise<import("../driver.mjs").Say>} */
  async function chat(owner) {
    const { say, answerBy } = await gateway();
    const sessionKey = `agent:main:${randomUUID()}`;
    answerBy(owner);
    return (message) => say(sessionKey, message);
  }

  /** @type {import("../driver.mjs").Driver} */
  const driver = {
    skills: "work/skills",
    hookFile: ".openclaw/openclaw.json",
    load: (skill) => ["read", { path: `skills/${skill}/SKILL.md` }],
    name: (skill) => `$${skill}`,
    shell: (command) => ["exec", { command, yieldMs: 120_000 }],
    create: (path) => ["write", { path, content: "x" }],
    subagent: { tool: "sessions_spawn", start: (task) => ["tool_call", { id: "sessions_spawn", args: { task } }] },
    say: async (message) => (await chat(() => false))(message),
    chat,
  };
  return { ...driver, gateway, openclaw: (/** @type {string[]} */ ...args) => user.run(process.execPath, OPENCLAW_ENTRY, ...args) };
}

/**
 * @param {AbortSignal} signal
 * @param {number} port
 * @param {string} token
 */
async function connect(signal, port, token) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  /** @type {any[]} */
  const frames = [];
  socket.addEventListener("message", ({ data }) => frames.push(JSON.parse(data)));
  /**
   * @param {string} name
   * @param {(payload: any) => boolean} [wanted]
   */
  const event = async (name, wanted = () => true) => (await until(signal, () => frames.find((f) => f.event === name && wanted(f.payload)))).payload;
  /**
   * @param {string} method
   * @param {object} params
   */
  async function call(method, params) {
    const id = randomUUID();
    socket.send(JSON.stringify({ type: "req", id, method, params }));
    const reply = await until(signal, () => frames.find((frame) => frame.id === id));
    if (!reply.ok) throw new Error(`${method}: ${JSON.stringify(reply.error)}`);
    return reply.payload;
  }
  await event("connect.challenge");
  const client = { id: "gateway-client", version: "1", platform: process.platform, mode: "backend" };
  await call("connect", { minProtocol: 3, maxProtocol: 4, client, role: "operator", scopes: ["operator.admin"], caps: ["approvals", "plugin-approvals"], auth: { token } });

  /**
   * Sends a message, and returns the last event of its run as text.
   * @param {string} sessionKey
   * @param {string} message
   */
  async function say(sessionKey, message) {
    const { runId } = await call("chat.send", { sessionKey, message, idempotencyKey: randomUUID() });
    return JSON.stringify(await event("chat", (chat) => chat.runId === runId && ["final", "error", "aborted"].includes(chat.state)));
  }

  /** @type {import("../driver.mjs").Owner} */
  let owner = () => false;
  socket.addEventListener("message", ({ data }) => {
    const { event, payload } = JSON.parse(data);
    if (event === "plugin.approval.requested") void call("plugin.approval.resolve", { id: payload.id, decision: owner(payload.request.description) ? "allow-once" : "deny" });
  });
  return { call, say, answerBy: (/** @type {typeof owner} */ next) => void (owner = next) };
}
