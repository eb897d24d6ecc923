import { installed, resuming } from "../driver.mjs";

export const host = "gemini";

const program = installed("@google/gemini-cli/bundle/gemini.js");

/** @type {import("../driver.mjs").DriverFile["drive"]} */
export function drive(user) {
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    model: { disableLoopDetection: true }, // a script repeats its calls
  };
  user.write({ ".gemini/settings.json": JSON.stringify(settings), ".gemini/trustedFolders.json": JSON.stringify({ [user.workspace]: "TRUST_FOLDER" }) });
  Object.assign(user.env, { GOOGLE_GEMINI_BASE_URL: user.model.origin, GEMINI_API_KEY: "dummy" });
  /** @type {(message: string, ...flags: string[]) => Promise<string>} */
  const say = (message, ...flags) => user.run(process.execPath, program, "--model", "gemini-2.5-flash", "--approval-mode", "yolo", ...flags, "--prompt", message);
  return {
    skills: "work/.gemini/skills",
    hookFile: ".gemini/settings.json",
    load: (name) => ["activate_skill", { name }],
    name: (skill) => `/${skill}`,
    shell: (command) => ["run_shell_command", { command }],
    create: (file_path) => ["write_file", { file_path, content: "x" }],
    subagent: { tool: "invoke_agent", start: (prompt) => ["invoke_agent", { agent_name: "generalist", prompt }] },
    say,
    chat: () => resuming(say, "--resume", "latest"),
  };
}
