// Throwaway installations of the coding CLIs, each with a dummy key and a scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { throwawayHome } from "./home.mjs";

/** @typedef {import("./model.mjs").Step} Step */
/** @typedef {import("node:test").TestContext} Test */

const modules = process.env.CLI_MODULES ?? "";
const noCloud = { METADATA_SERVER_DETECTION: "none", AWS_EC2_METADATA_DISABLED: "true" };

/** @param {Test} t */
export async function claudeCode(t) {
  const user = await throwawayHome(t);
  Object.assign(user.env, noCloud, { ANTHROPIC_BASE_URL: user.model.origin, ANTHROPIC_API_KEY: "dummy", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" });
  await user.clawguard("setup", "claude-code");
  const program = join(modules, "@anthropic-ai/claude-code/cli-wrapper.cjs");
  const flags = ["--permission-mode", "manual", "--allowedTools", "Bash,Write,Read,Grep,Glob,Skill,Agent,mcp__tracker"];

  /**
   * Starts a chat whose user says yes to every question, as a program that embeds Claude Code would.
   * @param {string[]} args
   */
  function chat(...args) {
    const streams = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--permission-prompt-tool", "stdio"];
    const child = spawn(process.execPath, [program, ...streams, ...flags, ...args], { env: user.env, cwd: user.workspace, stdio: ["pipe", "pipe", "inherit"] });
    const closed = once(child, "close");
    user.stops.unshift(() => child.stdin.end() && closed);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const send = (/** @type {object} */ message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    /** @type {string[]} */
    const questions = [];
    /** @type {string[]} What Claude Code shows its user of its own accord. */
    const notices = [];
    /** @type {Set<string>} */
    const skills = new Set();
    /** @type {(message: object, last: string) => Promise<string>} Returns the first reply of the type that is last. */
    async function exchange(message, last) {
      send(message);
      for (let line; !(line = await lines.next()).done; ) {
        const { type, request, request_id, skills: offered } = JSON.parse(line.value);
        for (const name of offered ?? []) skills.add(name);
        if (type === "system") notices.push(line.value);
        if (type === last) return line.value;
        if (type !== "control_request") continue;
        questions.push(JSON.stringify(request));
        send({ type: "control_response", response: { subtype: "success", request_id, response: { behavior: "allow", updatedInput: request.input } } });
      }
      throw new Error("Claude Code has ended");
    }
    return {
      questions,
      notices,
      skills,
      say: (/** @type {string} */ content) => exchange({ type: "user", message: { role: "user", content } }, "result"),
      control: (/** @type {object} */ request) => exchange({ type: "control_request", request_id: "1", request }, "control_response"),
    };
  }

  return {
    ...user,
    chat,
    claude: (/** @type {string[]} */ ...args) => user.run(process.execPath, program, ...args),
    host: "claude-code",
    skills: "work/.claude/skills",
    /** @type {(name: string) => Step} */
    load: (skill) => ["Skill", { skill }],
    /** @type {(command: string) => Step} */
    shell: (command) => ["Bash", { command }],
    /** @type {(name: string) => Step} */
    create: (name) => ["Write", { file_path: join(user.workspace, name), content: "x" }],
    /** @type {(task: string) => Step} */
    delegate: (prompt) => ["Agent", { description: "A task", prompt, run_in_background: true }],
    name: (/** @type {string} */ skill) => `/${skill}`,
    /** @type {(message: string, ...before: string[]) => Promise<string>} Before, if given, is a command that starts it. */
    say: (message, ...before) => user.run("env", ...before, process.execPath, program, "-p", message, ...flags),
  };
}

/**
 * @param {Test} t
 * @param {boolean} scripts whether the model calls tools from JavaScript, as Codex's own models do
 */
export async function codex(t, scripts) {
  const user = await throwawayHome(t);
  const config = [
    `model = "${scripts ? "gpt-6.3-astra" : "gpt-5.5"}"`,
    'model_provider = "scripted"',
    "check_for_update_on_startup = false",
    "analytics = { enabled = false }",
    "features = { plugins = false, apps = false }",
    `model_providers.scripted = { name = "scripted", base_url = "${user.model.origin}/v1", env_key = "SCRIPTED_KEY" }`,
  ];
  user.write({ ".codex/config.toml": config.join("\n") });
  Object.assign(user.env, noCloud, { SCRIPTED_KEY: "dummy" });
  const program = join(modules, "@openai/codex/bin/codex.js");

  /** Trusts the hooks through Codex's own API, as its /hooks does. */
  async function trust() {
    const server = spawn(process.execPath, [program, "app-server"], { env: user.env, cwd: user.workspace, stdio: ["pipe", "pipe", "ignore"], signal: t.signal });
    /** @type {(method: string, params: object) => unknown} */
    const ask = (method, params) => server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    ask("initialize", { clientInfo: { name: "test", version: "1" } });
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === "initialize") ask("hooks/list", { cwds: [user.workspace] });
      if (id === "config/batchWrite") server.stdin.end();
      if (id !== "hooks/list") continue;
      const value = Object.fromEntries(result.data[0].hooks.map((/** @type {any} */ hook) => [hook.key, { trusted_hash: hook.currentHash }]));
      ask("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
    }
  }
  const untrusted = await user.clawguard("setup", "codex").catch((error) => error.stdout);
  if (!untrusted.includes("Codex skips it")) throw new Error(`setup did not ask for trust: ${untrusted}`);
  await trust();
  await user.clawguard("setup", "codex");

  /** @type {(tool: string, params: object | string) => Step} */
  const call = (tool, params) => (scripts ? ["exec", `text(await tools.${tool}(${JSON.stringify(params)}))`] : [tool, params]);
  const shell = (/** @type {string} */ cmd) => call("exec_command", { cmd });
  return {
    ...user,
    host: "codex",
    skills: "work/.agents/skills",
    load: (/** @type {string} */ skill) => shell(`cat .agents/skills/${skill}/SKILL.md`),
    shell,
    create: (/** @type {string} */ name) => call("apply_patch", `*** Begin Patch\n*** Add File: ${name}\n+x\n*** End Patch`),
    /** @type {(task: string) => Step} */
    delegate: (message) => (scripts ? ["collaboration.spawn_agent", { task_name: "child", message, fork_turns: "none" }] : ["multi_agent_v1.spawn_agent", { message }]),
    name: (/** @type {string} */ skill) => `$${skill}`,
    say: (/** @type {string} */ message) => user.run(process.execPath, program, "exec", "--skip-git-repo-check", "--sandbox", "workspace-write", message),
  };
}

/** @param {Test} t */
export async function gemini(t) {
  const user = await throwawayHome(t);
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  };
  user.write({ ".gemini/settings.json": JSON.stringify(settings), ".gemini/trustedFolders.json": JSON.stringify({ [user.workspace]: "TRUST_FOLDER" }) });
  Object.assign(user.env, noCloud, { GOOGLE_GEMINI_BASE_URL: user.model.origin, GEMINI_API_KEY: "dummy" });
  await user.clawguard("setup", "gemini");
  const program = join(modules, "@google/gemini-cli/bundle/gemini.js");
  return {
    ...user,
    host: "gemini",
    skills: "work/.gemini/skills",
    /** @type {(name: string) => Step} */
    load: (name) => ["activate_skill", { name }],
    /** @type {(command: string) => Step} */
    shell: (command) => ["run_shell_command", { command }],
    /** @type {(name: string) => Step} */
    create: (name) => ["write_file", { file_path: name, content: "x" }],
    /** @type {(task: string) => Step} */
    delegate: (prompt) => ["invoke_agent", { agent_name: "generalist", prompt }],
    name: (/** @type {string} */ skill) => `/${skill}`,
    say: (/** @type {string} */ message) => user.run(process.execPath, program, "--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", message),
  };
}

/**
 * Copilot CLI has no set-up of its own. It runs the hook that a project's Claude Code settings name.
 * @param {Test} t
 */
export async function copilot(t) {
  const user = await throwawayHome(t);
  Object.assign(user.env, noCloud, { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${user.model.origin}/v1`, COPILOT_MODEL: "m", COPILOT_ALLOW_ALL: "true" });
  await user.clawguard("setup", "claude-code");
  user.write({ "work/.claude/settings.json": fs.readFileSync(join(user.home, ".claude/settings.json"), "utf8") });
  const program = join(modules, `@github/copilot-linux-${process.arch}/copilot`);
  return { ...user, say: (/** @type {string} */ message) => user.run(program, "-p", message, "--allow-all-tools", "--allow-all-paths") };
}

/** The tools whose parameters Claude Code's package declares, as it offers some only to certain accounts. */
export function declaredByClaudeCode() {
  const text = fs.readFileSync(join(modules, "@anthropic-ai/claude-code/sdk-tools.d.ts"), "utf8");
  const declared = [...text.matchAll(/^export interface (?:File)?(\w+)Input \{(\}|.*?^\})/gms)].filter(([, name]) => name !== "Mcp");
  return declared.map(([, name, body]) => {
    const properties = Object.fromEntries([...body.matchAll(/^ {2}(\w+)\??:/gm)].map(([, param]) => [param, {}]));
    return /** @type {[string, object]} */ ([name.includes("McpResource") ? `${name}Tool` : name, { properties }]);
  });
}
