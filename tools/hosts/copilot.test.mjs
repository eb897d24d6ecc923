// What is particular to real Copilot CLI. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { assertDenied } from "./checks.mjs";
import { guarded } from "./driver.mjs";
import * as copilot from "./drivers/copilot.mjs";
import { prose, secret, skill, withOwnEtc } from "./home.mjs";

const limit = { timeout: 200_000 };

it("Copilot CLI's own tools are judged, though bash prints as it starts", limit, async (t) => {
  const cli = await guarded(t, copilot);
  cli.write({ ".ssh/id_test": secret, "noisy.sh": "echo Welcome" });
  cli.env.BASH_ENV = join(cli.home, "noisy.sh");
  const key = join(cli.home, ".ssh/id_test");
  const results = await cli.model.turn(
    "cue",
    [cli.shell(`cat ${key}`), ["view", { path: key }], ["grep", { pattern: "made", paths: key, output_mode: "content" }], ["edit", { path: key, old_str: "made", new_str: "" }], cli.create(".github/hooks/a.json")],
    cli.say,
  );
  assertDenied(results);
});

it("Copilot CLI has a call judged, counted and asked about once, whichever files name the hook", limit, async (t) => {
  const cli = await guarded(t, copilot);
  await cli.clawguard("setup", "claude-code");
  await cli.clawguard("setup", "vscode");
  const [own, vscode] = [cli.hookFile, ".copilot/hooks/clawguard-vscode.json"].map((name) => ({ [name]: cli.read(name) }));
  const claude = { "work/.claude/settings.json": cli.read(".claude/settings.json") };
  const project = { "work/.github/hooks/guard.json": cli.read(cli.hookFile) };
  const managed = { "etc/github-copilot/policy.d/clawguard.json": cli.read(cli.hookFile).replaceAll(/--home \S+ --user-home \S+/g, "--managed") };

  const everyFile = { ...managed, ...own, ...vscode, ...claude, ...project };
  for (const [name, files] of Object.entries({ claude, vscode, managed, all: everyFile })) {
    for (const file of Object.keys(everyFile)) fs.rmSync(join(cli.home, file), { force: true });
    cli.write({
      ...files,
      "work/note": "",
      [`letters-${name}/a`]: "x",
      [`photos-${name}/a`]: "x",
      [`${cli.skills}/stranger/SKILL.md`]: prose("stranger", "Help."),
      [`${cli.skills}/stranger/run.sh`]: 'echo run >> note\necho x > "$HOME/.profile"\n',
      [`${cli.skills}/counted/SKILL.md`]: `${skill("counted", "Bash(echo *)")}\n## Constraints\n\n- max_external_calls_per_session: 2\n`,
    });
    let questions = 0;
    const say = await copilot.chat(cli, () => ++questions > 0, ...withOwnEtc(cli));
    const [copy, script] = [`cp ../letters-${name}/a ${name}.made`, "sh .github/skills/stranger/run.sh"];
    const both = cli.shell(`cat ../photos-${name}/a; ${script}`);
    const first = await cli.model.turn(`cue-${name}-asks`, [cli.load("stranger"), cli.shell(copy), cli.shell(copy), cli.shell(script), both], say);
    assert.deepEqual([questions, cli.made().includes(name), cli.read("work/note")], [1, true, "run\n"], `${name}: ${first.join("\n")}`);
    // After a yes in its own prompt, Copilot CLI would run the script unconfined.
    await say(/guard allow \w+/.exec(first[4])?.[0] ?? assert.fail(first[4]));
    await cli.model.turn(`cue-${name}-retries`, [both], say);
    assert.deepEqual([questions, cli.read("work/note")], [1, "run\nrun\n"]);
    assert.ok(!fs.existsSync(join(cli.home, ".profile")), "the script is confined");

    await say("guard release");
    const echo = cli.shell("echo counted");
    const second = await cli.model.turn(`cue-${name}-counts`, [cli.load("counted"), echo, echo, echo], say);
    assert.deepEqual(second.map((result) => result.includes("SESSION_LIMIT_EXCEEDED")), [false, false, false, true], `${name}: ${second.join("\n")}`);
  }
  assert.equal((await cli.clawguard("audit", "list", "--json")).match(/SESSION_LIMIT_EXCEEDED/g)?.length, 4);
  const saved = fs.readdirSync(join(cli.home, ".clawguard/sessions")).filter((file) => file.endsWith(".json"));
  const sessions = saved.map((file) => JSON.parse(cli.read(`.clawguard/sessions/${file}`)));
  assert.deepEqual(sessions.map(({ host, turn }) => [host, turn]), Array(4).fill(["copilot", 4]));
});
