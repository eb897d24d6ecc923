import { join } from "node:path";
import { installed, jsonLines, streamChat } from "../driver.mjs";

export const host = "qwen";

const program = installed("@qwen-code/qwen-code/cli-entry.js");

/** @type {import("../driver.mjs").DriverFile["drive"]} */
export function drive(user) {
  const settings = {
    $version: 4, // without it, Qwen Code rewrites the file as it starts
    security: { auth: { selectedType: "openai" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    model: { skipLoopDetection: true }, // a script repeats its calls
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false }, // which would talk to the model on the side
  };
  user.write({ ".qwen/settings.json": JSON.stringify(settings) });
  Object.assign(user.env, { OPENAI_BASE_URL: `${user.model.origin}/v1`, OPENAI_API_KEY: "dummy", OPENAI_MODEL: "m" });
  return {
    skills: "work/.qwen/skills",
    hookFile: ".qwen/settings.json",
    load: (skill) => ["skill", { skill }],
    name: (skill) => `/${skill}`,
    shell: (command) => ["run_shell_command", { command, is_background: false }],
    create: (file) => ["write_file", { file_path: join(user.workspace, file), content: "x" }],
    subagent: { tool: "agent", start: (prompt) => ["agent", { description: "A task", prompt, subagent_type: "general-purpose", run_in_background: false }] },
    say: (message) => user.run(process.execPath, program, "--yolo", "-p", message),
    stopsSilently: true,
    omitsReason: true, // its terminal interface shows them
    async chat(owner) {
      const chat = streamChat(jsonLines(user, process.execPath, program, "--yolo", "--input-format", "stream-json", "--output-format", "stream-json"), owner);
      await chat.control({ subtype: "initialize" });
      return chat.say;
    },
  };
}
