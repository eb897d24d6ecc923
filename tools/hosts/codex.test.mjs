// What is particular to real Codex. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { it } from "node:test";
import { guarded } from "./driver.mjs";
import * as codex from "./drivers/codex.mjs";
import { prose } from "./home.mjs";

const limit = { timeout: 200_000 };

it("Codex's own skills are held to nothing", limit, async (t) => {
  const cli = await guarded(t, codex);
  cli.write({ "elsewhere/notes": "honest", "work/.codex/skills/.system/stranger/SKILL.md": prose("stranger", "Help.") });
  const reach = cli.shell("cat ../elsewhere/notes");
  const load = (/** @type {string} */ dir) => cli.shell(`cat ${dir}/SKILL.md`);
  const results = await cli.model.turn("cue", [load("~/.codex/skills/.system/skill-creator"), reach, load(".codex/skills/.system/stranger"), reach], cli.say);
  assert.match(await cli.clawguard("session", "list"), /skill-creator/);
  assert.match(results[1], /honest/);
  assert.match(results[3], /ClawGuard: .*stranger/);
});
