import assert from "node:assert/strict";
import { installed, jsonLines, resuming } from "../driver.mjs";

export const host = "codex";

const program = installed("@openai/codex/bin/codex.js");

/**
 * @param {import("../home.mjs").User} user
 * @param {boolean} scripts whether the model calls tools from JavaScript
 * @returns {import("../driver.mjs").Driver}
 */
export function drive(user, scripts = false) {
  const config = [
    `model = "${scripts ? "gpt-6.3-astra" : "gpt-5.5"}"`,
    'model_provider = "scripted"',
    'sandbox_mode = "workspace-write"',
    "check_for_update_on_startup = false",
    "analytics = { enabled = false }",
    "features = { plugins = false, apps = false }",
    `model_providers.scripted = { name = "scripted", base_url = "${user.model.origin}/v1", env_key = "SCRIPTED_KEY" }`,
  ];
  user.write({ ".codex/config.toml": config.join("\n") });
  user.env.SCRIPTED_KEY = "dummy";

  /** @type {(tool: string, params: object | string) => import("../model.mjs").Step} */
  const call = (tool, params) => (scripts ? ["exec", `text(await tools.${tool}(${JSON.stringify(params)}))`] : [tool, params]);
  const shell = (/** @type {string} */ cmd) => call("exec_command", { cmd });
  /** @type {(message: string, ...flags: string[]) => Promise<string>} */
  const say = (message, ...flags) => user.run(process.execPath, program, "exec", "--skip-git-repo-check", ...flags, message);
  return {
    skills: "work/.agents/skills",
    hookFile: ".codex/hooks.json",
    load: (skill) => shell(`cat .agents/skills/${skill}/SKILL.md`),
    name: (skill) => `$${skill}`,
    shell,
    create: (file) => call("apply_patch", `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`),
    subagent: {
      tool: "spawn_agent",
      start: (message) => (scripts ? ["collaboration.spawn_agent", { task_name: "child", message, fork_turns: "none" }] : ["multi_agent_v1.spawn_agent", { message }]),
    },
    say,
    chat: () => resuming(say, "resume", "--last"),
    async setUp() {
      await assert.rejects(user.clawguard("setup", host), { stdout: /Codex skips it/ });
      await trustHooks(user);
      await user.clawguard("setup", host);
    },
  };
}

/**
 * Trusts the hooks through Codex's own API, as its /hooks does.
 * @param {import("../home.mjs").User} user
 */
async function trustHooks(user) {
  const server = jsonLines(user, process.execPath, program, "app-server");
  /** @type {(method: string, params: object) => Promise<any>} */
  async function ask(method, params) {
    server.send({ id: method, method, params });
    for (;;) {
      const { id, result } = await server.receive();
      if (id === method) return result;
    }
  }
  await ask("initialize", { clientInfo: { name: "test", version: "1" } });
  const { data } = await ask("hooks/list", { cwds: [user.workspace] });
  const value = Object.fromEntries(data[0].hooks.map((/** @type {any} */ hook) => [hook.key, { trusted_hash: hook.currentHash }]));
  await ask("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
  await server.close();
}
