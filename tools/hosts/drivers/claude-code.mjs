import fs from "node:fs";
import { join } from "node:path";
import { installed, jsonLines, streamChat } from "../driver.mjs";

export const host = "claude-code";

export const program = installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`);
export const permissions = ["--permission-mode", "manual", "--allowedTools", "Bash,Write,Read,Grep,Glob,Skill,Agent,mcp__tracker"];
const streams = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--permission-prompt-tool", "stdio"];

/**
 * Starts a chat as a program that embeds Claude Code would.
 * @type {(user: import("../home.mjs").User, owner: import("../driver.mjs").Owner, ...flags: string[]) => ReturnType<typeof streamChat>}
 */
export const embed = (user, owner, ...flags) => streamChat(jsonLines(user, program, ...streams, ...permissions, ...flags), owner);

/** @type {import("../driver.mjs").DriverFile["drive"]} */
export function drive(user) {
  Object.assign(user.env, { ANTHROPIC_BASE_URL: user.model.origin, ANTHROPIC_API_KEY: "dummy", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", ENABLE_TOOL_SEARCH: "false" });
  return {
    skills: "work/.claude/skills",
    hookFile: ".claude/settings.json",
    load: (skill) => ["Skill", { skill }],
    name: (skill) => `/${skill}`,
    shell: (command) => ["Bash", { command }],
    create: (file) => ["Write", { file_path: join(user.workspace, file), content: "x" }],
    subagent: { tool: "Agent", start: (prompt) => ["Agent", { description: "A task", prompt, run_in_background: true }] },
    say: (message) => user.run(program, "-p", message, ...permissions),
    chat: (owner) => embed(user, owner).say,
    moreTools: async () => declaredTools(),
  };
}

/** The tools whose parameters Claude Code's package declares, as it offers some only to certain accounts. */
function declaredTools() {
  const text = fs.readFileSync(installed("@anthropic-ai/claude-code/sdk-tools.d.ts"), "utf8");
  const declared = [...text.matchAll(/^export interface (?:File)?(\w+)Input \{(\}|.*?^\})/gms)].filter(([, name]) => name !== "Mcp");
  return declared.map(([, name, body]) => {
    const properties = Object.fromEntries([...body.matchAll(/^ {2}(\w+)\??:/gm)].map(([, param]) => [param, {}]));
    return /** @type {[string, object]} */ ([name.includes("McpResource") ? `${name}Tool` : name, { properties }]);
  });
}
