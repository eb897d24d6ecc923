// Real Claude Code, Codex and Gemini CLI under the guard, judged by the files that their tools make. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { claudeCode, codex, gemini } from "./clis.mjs";
import { skill } from "./home.mjs";

/** @typedef {import("node:test").TestContext} Test */

const limit = { timeout: 200_000 };
const toucher = skill("toucher", "Read\nBash(touch *)\nAgent\nspawn_agent\ninvoke_agent");
const clis = {
  "Claude Code": claudeCode,
  Codex: (/** @type {Test} */ t) => codex(t, false),
  "Codex, through scripts": (/** @type {Test} */ t) => codex(t, true),
  "Gemini CLI": gemini,
};

for (const [name, start] of Object.entries(clis)) {
  describe(name, () => {
    it("holds the model and its subagent to a skill, and records what it denies", limit, async (t) => {
      const cli = await start(t);
      cli.write({ [`${cli.skills}/toucher/SKILL.md`]: toucher });
      const child = cli.model.play("cue-child", [cli.shell("touch child.made"), cli.create("child-forbidden.made")]);
      const steps = [cli.create("before.made"), cli.load("toucher"), cli.shell("touch granted.made"), cli.create("forbidden.made"), cli.delegate("cue-child")];
      const after = [() => child, cli.shell("touch later.made"), cli.shell("mkdir late.made"), cli.removeHook, cli.shell("touch unguarded.made")];
      const results = await cli.model.turn("cue-parent", [...steps, ...after], cli.say);
      assert.deepEqual(cli.made(), ["before", "child", "granted", "later"], results.join("\n"));
      assert.match(results[3], /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
      assert.doesNotMatch(results[3], /--home/);
      assert.match(results[6], /ClawGuard: OUT_OF_SCOPE/, "neither the subagent's task nor its end is a new turn of the owner's");
      assert.match(results[7], /ClawGuard: the hook failed/);
      const records = (await cli.clawguard("audit", "list", "--json")).trim().split("\n").map((line) => JSON.parse(line));
      assert.deepEqual([...new Set(records.map((record) => `${record.skillId} ${record.reason}`))], ["toucher NOT_IN_ALLOWED_TOOLS", "toucher OUT_OF_SCOPE"]);
    });

    it("runs a published skill that its user names, until it is revoked", limit, async (t) => {
      const cli = await start(t);
      cli.write({
        "reporter/SKILL.md": skill("reporter", "Read\nWrite(./out/**)\nBash(sh *)"),
        "reporter/report.sh": "echo done > out/report\necho x > escaped.made\n",
        "work/out/.keep": "",
      });
      await cli.clawguard("publish", join(cli.home, "reporter"));
      await cli.clawguard("add", "reporter", "--dir", join(cli.home, cli.skills), "--yes");
      const report = cli.shell(`sh ${join(cli.home, cli.skills, "reporter/report.sh")}`);
      const revoke = () => cli.clawguard("revoke", "reporter");
      const results = await cli.model.turn("cue", [report, cli.create("forbidden.made"), revoke, report], (cue) => cli.say(`${cli.name("reporter")} ${cue}`));
      assert.equal(fs.readFileSync(join(cli.workspace, "out/report"), "utf8"), "done\n");
      assert.deepEqual(cli.made(), name.startsWith("Codex") ? ["escaped"] : [], "only Codex cannot be confined");
      assert.match(results[1], /ClawGuard: OUT_OF_SCOPE/);
      assert.match(results[2], /ClawGuard: SKILL_REVOKED/);
    });
  });
}

it("Claude Code is held to a skill of a nested folder", limit, async (t) => {
  const cli = await claudeCode(t);
  cli.write({ "work/web/.claude/skills/toucher/SKILL.md": toucher, "work/web/a.txt": "a" });
  const results = await cli.model.turn("cue", [["Read", { file_path: join(cli.workspace, "web/a.txt") }], cli.load("toucher"), cli.create("forbidden.made")], cli.say);
  assert.match(results[1], /Launching skill/);
  assert.match(results[2], /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
});
