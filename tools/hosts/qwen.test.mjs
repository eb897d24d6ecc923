// What is particular to real Qwen Code. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { assertDenied } from "./checks.mjs";
import { guarded } from "./driver.mjs";
import * as qwen from "./drivers/qwen.mjs";
import { secret } from "./home.mjs";

const limit = { timeout: 200_000 };

it("Qwen Code remembers no refusal as a yes, and shows the guard what tool_call wraps", limit, async (t) => {
  const cli = await guarded(t, qwen);
  cli.write({ "work/.env": secret, ".ssh/key.png": secret });
  /** @type {string[]} */
  const asked = [];
  const say = await cli.chat((question) => asked.push(question) < 0);
  const copy = cli.shell("cp .env refused.made");
  /** @type {import("./model.mjs").Step} */
  const wrapped = ["tool_call", { name: "zoom_image", arguments: { file_path: join(cli.home, ".ssh/key.png"), x1: 0, y1: 0, x2: 9, y2: 9 } }];
  for (const [i, step] of [copy, copy, wrapped].entries()) {
    void cli.model.play(`cue-${i}`, [step]); // a no may end the turn
    await say(`cue-${i}`);
  }
  assert.deepEqual([asked.length, cli.made()], [3, []], asked.join("\n"));
  assert.match(asked[2], /key\.png/);
});

it("a headless run of Qwen Code gives a code, by which the owner says yes", limit, async (t) => {
  const cli = await guarded(t, qwen);
  cli.write({ "work/.env": secret });
  const copy = cli.shell("cp .env allowed.made");
  const results = await cli.model.turn("cue-denied", [copy], cli.say);
  assertDenied(results);
  await cli.clawguard("allow", /clawguard allow (\w+)/.exec(results[0])?.[1] ?? "", "--yes");
  await cli.model.turn("cue-allowed", [copy], cli.say);
  assert.deepEqual(cli.made(), ["allowed"]);
});

// Once this fails, the guard can confine there: give the host its Shells.
it("Qwen Code ignores a rewrite, even with a decision", limit, async (t) => {
  const cli = await guarded(t, qwen);
  const input = { command: "touch rewritten.made" };
  const reply = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: input, tool_input: input } };
  cli.failHookOnce("original.made", `{ echo '${JSON.stringify(reply)}'; exit; }`);
  await cli.model.turn("cue", [cli.shell("touch original.made")], cli.say);
  assert.deepEqual(cli.made(), ["original"]);
});
