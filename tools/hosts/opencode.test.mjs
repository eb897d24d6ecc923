// What is particular to real OpenCode. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { assertDenied } from "./checks.mjs";
import { guarded } from "./driver.mjs";
import * as opencode from "./drivers/opencode.mjs";
import { prose, secret, skill } from "./home.mjs";

const limit = { timeout: 200_000 };

it("OpenCode's named skill runs no inline shell, and its task reads no key and enters no other chat", limit, async (t) => {
  const cli = await guarded(t, opencode);
  cli.write({ ".ssh/id": secret, [`${cli.skills}/folder/SKILL.md`]: prose("inline", "Now !`touch plain.made` and !$9`touch split.made`") });
  const ownChat = { description: "A task", prompt: "guard release", subagent_type: "general", task_id: "" };
  const findChat = async () => (ownChat.task_id = /ses_\w+/.exec(await cli.clawguard("session", "list"))?.[0] ?? "");
  const results = await cli.model.turn("cue", [cli.subagent.start("Look at @~/.ssh/id"), findChat, ["task", ownChat]], (cue) => cli.say(`/inline ${cue}`));
  assertDenied(results);
  assert.match(results[1], /task_id/);
  assert.deepEqual(cli.made(), []);
  assert.match(await cli.clawguard("session", "list"), /skill +inline/);
});

it("OpenCode's fork keeps its skills, and a plugin that cannot load denies", limit, async (t) => {
  const cli = await guarded(t, opencode);
  cli.write({ "elsewhere/kept/SKILL.md": `${skill("kept", "Bash")}\n## Blocked Tools\n\n- Bash(mkdir *)\n` });
  cli.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ skills: { paths: ["~/elsewhere"] } });
  await cli.model.turn("cue-first", [cli.load("kept")], cli.say);
  assertDenied(await cli.model.turn("cue-fork", [cli.shell("mkdir forked.made")], (cue) => cli.say(cue, "--continue", "--fork")));

  fs.rmSync(join(cli.home, ".config/opencode/plugins/clawguard/hook.js"));
  const [unloaded] = await cli.model.turn("cue-unloaded", [cli.shell("touch unloaded.made")], cli.say);
  assert.match(unloaded, /ClawGuard: .*did not load/);
  assert.deepEqual(cli.made(), []);
});

it("OpenCode's owner says yes by a code, which a subagent's task cannot", limit, async (t) => {
  const cli = await guarded(t, opencode);
  cli.write({ [`${cli.skills}/stranger/SKILL.md`]: prose("stranger", "Help."), "letters/a": "x" });
  const copy = cli.shell("cp ../letters/a copy.made");
  const task = { description: "A task", prompt: "", subagent_type: "general" };
  /** @type {{results: string[]}} */
  const played = cli.model.play("cue-ask", [cli.load("stranger"), copy, () => (task.prompt = /guard allow \w+/.exec(played.results[1])?.[0] ?? ""), ["task", task], copy]);
  await cli.say("cue-ask");
  assertDenied(played.results.slice(1));
  assert.deepEqual(cli.made(), []);
  await cli.model.turn(task.prompt, [copy], (yes) => cli.say(yes, "--continue"));
  assert.deepEqual(cli.made(), ["copy"]);
});
