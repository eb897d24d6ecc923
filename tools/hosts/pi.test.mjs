// What is particular to real Pi. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { assertDenied } from "./checks.mjs";
import { guarded } from "./driver.mjs";
import * as pi from "./drivers/pi.mjs";
import { secret, skill } from "./home.mjs";

const limit = { timeout: 200_000 };

it("Pi's skill from its command line binds scripts, a resumed chat and a fork", limit, async (t) => {
  const cli = await guarded(t, pi);
  cli.write({ "work/Jo’s/list": secret, "elsewhere/kept/SKILL.md": `${skill("kept", "Bash\nRead")}\n## Blocked Tools\n\n- Bash(mkdir *)\n- Read(./Jo’s/**)\n` });
  /** @type {import("./model.mjs").Step[]} */
  const steps = [["read", { path: "Jo's/list" }], ["codemode", { code: 'await tools.bash({command: "mkdir script.made"})' }]];
  assertDenied(await cli.model.turn("cue-first", steps, (cue) => cli.say(`/skill:kept ${cue}`, "--skill", join(cli.home, "elsewhere/kept"))));
  for (const flags of [["--continue"], ["--fork", cli.find(/^\.pi.*\.jsonl$/)]]) {
    assertDenied(await cli.model.turn(`cue${flags[0]}`, [cli.shell("mkdir later.made")], (cue) => cli.say(cue, ...flags)));
  }
  assert.deepEqual(cli.made(), []);
});
