// Real Claude Code, with the hook in both the user's settings and the machine's. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { it } from "node:test";
import { guarded } from "./driver.mjs";
import * as claudeCode from "./drivers/claude-code.mjs";
import { skill, withOwnEtc } from "./home.mjs";

it("Claude Code has a call counted and recorded once, under the user's hook and the managed one", { timeout: 200_000 }, async (t) => {
  const cli = await guarded(t, claudeCode);
  cli.write({
    "etc/claude-code/managed-settings.json": cli.read(cli.hookFile).replaceAll(/--home \S+ --user-home \S+/g, "--managed"),
    [`${cli.skills}/counted/SKILL.md`]: `${skill("counted", "Bash(echo *)")}\n## Constraints\n\n- max_external_calls_per_session: 2\n`,
  });
  const echo = cli.shell("echo counted");
  const say = (/** @type {string} */ cue) => cli.run("env", ...withOwnEtc(cli), claudeCode.program, "-p", `/counted ${cue}`, ...claudeCode.permissions);
  const results = await cli.model.turn("cue", [echo, echo, echo], say);
  assert.deepEqual(results.map((result) => result.includes("SESSION_LIMIT_EXCEEDED")), [false, false, true], results.join("\n"));
  assert.equal((await cli.clawguard("audit", "list", "--json")).match(/SESSION_LIMIT_EXCEEDED/g)?.length, 1);
  const { turn, answered } = JSON.parse(await cli.run("sh", "-c", "cat ~/.clawguard/sessions/*.json"));
  assert.deepEqual([turn, answered.slice(0, 3).map((/** @type {{hooks: Record<string, number>}} */ { hooks }) => Object.keys(hooks).length)], [1, [2, 2, 2]], "both hooks answered each event, until a denial ended the other");
});
