import { join } from "node:path";
import { installed, resuming } from "../driver.mjs";

export const host = "opencode";

const program = installed(`opencode-linux-${process.arch}/bin/opencode`);

/** @param {import("../driver.mjs").User} user */
export function drive(user) {
  const scripted = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${user.model.origin}/v1`, apiKey: "dummy" }, models: { m: {} } };
  user.write({
    ".config/opencode/opencode.json": JSON.stringify({ model: "scripted/m", provider: { scripted }, permission: "allow", snapshot: false }),
    // Without these it would try to install its types for plugins, and wait for that.
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": JSON.stringify({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
  });
  Object.assign(user.env, { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" });
  /** @type {(message: string, ...flags: string[]) => Promise<string>} A leading /NAME is a command, as in its terminal interface. */
  function say(message, ...flags) {
    const [first, ...rest] = message.split(" ");
    return user.run(program, "run", ...flags, ...(first.startsWith("/") ? ["--command", first.slice(1)] : [first]), ...rest);
  }
  /** @satisfies {import("../driver.mjs").Driver} */
  const driver = {
    skills: "work/.agents/skills",
    hookFile: ".config/opencode/plugins/clawguard.js",
    load: (name) => ["skill", { name }],
    name: (skill) => `/${skill}`,
    shell: (command) => ["bash", { command }],
    create: (file) => ["write", { filePath: join(user.workspace, file), content: "x" }],
    subagent: { tool: "Task", start: (prompt) => ["task", { description: "A task", prompt, subagent_type: "general" }] },
    say,
    chat: () => resuming(say, "--continue"),
  };
  return driver;
}
