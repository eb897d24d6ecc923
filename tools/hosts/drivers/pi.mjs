import { installed, jsonLines } from "../driver.mjs";

export const host = "pi";

const folder = installed("@earendil-works/pi-coding-agent");
// Pi's own subagents are an extension that it ships as an example.
const command = [`${folder}/dist/bundle/cli.js`, "--approve", "--extension", `${folder}/examples/extensions/subagent/index.ts`];

/** @param {import("../driver.mjs").User} user */
export function drive(user) {
  const scripted = { baseUrl: `${user.model.origin}/v1`, api: "openai-completions", apiKey: "dummy", models: [{ id: "m" }] };
  user.write({
    ".pi/agent/models.json": JSON.stringify({ providers: { scripted } }),
    ".pi/agent/settings.json": JSON.stringify({ defaultProvider: "scripted", defaultModel: "m", defaultTools: ["+grep", "+find", "+ls", "+codemode"] }),
    ".pi/agent/agents/worker.md": "---\nname: worker\ndescription: Works.\n---\n\nWork.\n",
  });
  user.env.PI_OFFLINE = "1";
  /** @type {(message: string, ...flags: string[]) => Promise<string>} */
  const say = (message, ...flags) => user.run(process.execPath, ...command, ...flags, "--print", message);
  /** @satisfies {import("../driver.mjs").Driver} */
  const driver = {
    skills: "work/.pi/skills",
    hookFile: ".pi/agent/extensions/clawguard/index.js",
    load: (skill) => ["read", { path: `.pi/skills/${skill}/SKILL.md` }],
    name: (skill) => `/skill:${skill}`,
    shell: (command) => ["bash", { command }],
    create: (path) => ["write", { path, content: "x" }],
    subagent: { tool: "subagent", start: (task) => ["subagent", { agent: "worker", task }] },
    say,
    chat(owner) {
      const { send, receive } = jsonLines(user, process.execPath, ...command, "--mode", "rpc");
      return async (message) => {
        send({ type: "prompt", message });
        for (;;) {
          const event = await receive();
          if (event.type === "agent_settled" || event.success === false) return JSON.stringify(event);
          if (event.method === "confirm") send({ type: "extension_ui_response", id: event.id, confirmed: owner(event.message) });
        }
      };
    },
  };
  return driver;
}
