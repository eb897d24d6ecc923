import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { installed } from "../driver.mjs";

export const host = "copilot";

const program = installed(`@github/copilot-linux-${process.arch}/copilot`);

/**
 * Yields the JSON messages in a stream, each of which follows a Content-Length header.
 * @param {AsyncIterable<Buffer>} stream
 * @returns {AsyncGenerator<any>}
 */
async function* messages(stream) {
  let held = Buffer.alloc(0);
  for await (const chunk of stream) {
    held = Buffer.concat([held, chunk]);
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(held.toString("latin1", 0, 40))); ) {
      const end = header[0].length + Number(header[1]);
      if (held.length < end) break;
      yield JSON.parse(held.toString("utf8", header[0].length, end));
      held = held.subarray(end);
    }
  }
}

/**
 * Holds a chat in the protocol of Copilot's SDK. Its other protocol, ACP, refuses a hook's question without showing it.
 * @param {import("../home.mjs").User} user
 * @param {import("../driver.mjs").Owner} owner
 * @param {string[]} before a command that starts Copilot CLI, if any
 */
export async function chat(user, owner, ...before) {
  const child = spawn("env", [...before, program, "--headless", "--no-auto-update", "--stdio"], { env: user.env, cwd: user.workspace, stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "exit");
  user.stops.unshift(() => child.stdin.end() && child.stdout.destroy() && ended);
  const incoming = messages(child.stdout);
  const sessionId = crypto.randomUUID();
  let sent = 0;
  /** @type {(method: string, params: object) => number} */
  function request(method, params) {
    const text = JSON.stringify({ jsonrpc: "2.0", id: ++sent, method, params: { sessionId, ...params } });
    child.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    return sent;
  }
  /** @type {(isLast: (message: any) => boolean) => Promise<string>} */
  async function readUntil(isLast) {
    for (let next; !(next = await incoming.next()).done; ) {
      const { error, params } = next.value;
      if (error || params?.event?.type === "session.error") throw new Error(JSON.stringify(next.value));
      if (isLast(next.value)) return JSON.stringify(next.value);
      if (params?.event?.type !== "permission.requested") continue;
      const { requestId, permissionRequest } = params.event.data;
      const allowed = permissionRequest.kind !== "hook" || owner(permissionRequest.hookMessage);
      request("session.permissions.handlePendingPermissionRequest", { requestId, result: { kind: allowed ? "approve-once" : "reject" } });
    }
    throw new Error("Copilot CLI has ended");
  }
  const provider = { baseUrl: user.env.COPILOT_PROVIDER_BASE_URL };
  const settings = { workingDirectory: user.workspace, trustWorkingDirectory: "session", enableConfigDiscovery: true, enableFileHooks: true, enableManagedSettings: true };
  const created = request("session.create", { model: "m", provider, streaming: true, requestPermission: true, ...settings });
  await readUntil(({ id }) => id === created);
  return (/** @type {string} */ prompt) => {
    request("session.send", { prompt });
    return readUntil(({ params }) => params?.event?.type === "session.idle");
  };
}

/** @type {import("../driver.mjs").DriverFile["drive"]} */
export function drive(user) {
  Object.assign(user.env, { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${user.model.origin}/v1`, COPILOT_MODEL: "m", COPILOT_ALLOW_ALL: "true" });
  return {
    skills: "work/.github/skills",
    hookFile: ".copilot/hooks/clawguard.json",
    load: (skill) => ["skill", { skill }],
    name: (skill) => `/${skill}`,
    shell: (command) => ["bash", { command, description: "Run" }],
    create: (file) => ["create", { path: join(user.workspace, file), file_text: "x" }],
    subagent: { tool: "Agent", start: (prompt) => ["task", { description: "A task", name: "child", agent_type: "general-purpose", prompt }] },
    say: (message) => user.run(program, "-p", message, "--allow-all-tools", "--allow-all-paths"),
    chat: (owner) => chat(user, owner),
  };
}
