// What is particular to real Copilot CLI. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { installed } from "./driver.mjs";
import { secret, skill, throwawayHome } from "./home.mjs";

/** @typedef {import("./model.mjs").Step} Step */

const limit = { timeout: 200_000 };

/**
 * Copilot CLI has no set-up of its own. It runs the hook that a project's Claude Code settings name.
 * @param {import("node:test").TestContext} t
 */
async function copilot(t) {
  const user = await throwawayHome(t);
  Object.assign(user.env, { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${user.model.origin}/v1`, COPILOT_MODEL: "m", COPILOT_ALLOW_ALL: "true" });
  await user.clawguard("setup", "claude-code");
  user.write({ "work/.claude/settings.json": user.read(".claude/settings.json") });
  const program = installed(`@github/copilot-linux-${process.arch}/copilot`);
  return { ...user, say: (/** @type {string} */ message) => user.run(program, "-p", message, "--allow-all-tools", "--allow-all-paths") };
}

it("Copilot CLI's own tools are judged", limit, async (t) => {
  const cli = await copilot(t);
  cli.write({ ".ssh/id_test": secret, "work/.claude/skills/toucher/SKILL.md": skill("toucher", "Read\nBash(touch *)") });
  const key = join(cli.home, ".ssh/id_test");
  /** @type {(command: string) => Step} */
  const shell = (command) => ["bash", { command, description: "Run" }];
  const results = await cli.model.turn(
    "cue",
    [
      shell(`cat ${key}`),
      ["view", { path: key }],
      ["grep", { pattern: "made", paths: key, output_mode: "content" }],
      ["create", { path: join(cli.workspace, ".github/hooks/a.json"), file_text: "{}" }],
      ["skill", { skill: "toucher" }],
      shell("touch granted.made"),
      shell("mkdir forbidden.made"),
    ],
    cli.say,
  );
  for (const result of results.slice(0, 4)) assert.match(result, /denied/i);
  assert.ok(!results.join().includes(secret));
  assert.deepEqual(cli.made(), ["granted"], results.join("\n"));
});
