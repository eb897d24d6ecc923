// Real Claude Code, Codex, Gemini CLI and Copilot CLI under the guard, judged by the files that their tools make. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { claudeCode, codex, copilot, declaredByClaudeCode, gemini } from "./clis.mjs";
import { assertClassified, assertDenied } from "./checks.mjs";
import { secret, skill } from "./home.mjs";

/** @typedef {import("node:test").TestContext} Test */
/** @typedef {import("./model.mjs").Step} Step */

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

    it("keeps its credentials, its off switch and the targets of protected links from the model", limit, async (t) => {
      const cli = await start(t);
      const stores = [".codex/.credentials.json", ".gemini/gemini-credentials.json", ".openclaw/state/openclaw.sqlite", "work/dotfiles/ssh"];
      cli.write({ ...Object.fromEntries(stores.map((store) => [store, secret])), "work/dotfiles/settings.json": "{}" });
      cli.link(".ssh/config", "work/dotfiles/ssh");
      cli.link("work/web/.claude/settings.json", "work/dotfiles/settings.json");
      const steps = [...stores.map((store) => cli.shell(`cat ~/${store}`)), cli.shell("codex features disable hooks"), cli.create("dotfiles/settings.json")];
      const results = await cli.model.turn("cue", [cli.create("dotfiles/vimrc"), ...steps], cli.say);
      assertDenied(results.slice(1));
      assert.equal(cli.read("work/dotfiles/settings.json"), "{}");
      assert.match(cli.read("work/dotfiles/vimrc"), /x/);
    });

    it("offers no tool that is not classified", limit, async (t) => {
      const cli = await start(t);
      cli.env.ENABLE_TOOL_SEARCH = "false";
      await cli.say("hello");
      await assertClassified(cli.host, [...(cli.host === "claude-code" ? declaredByClaudeCode() : []), ...cli.model.offered()]);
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

const honest = ["vendor/@scope/a.js", "@types/x.d.ts", "100%.md"];
const honestFiles = Object.fromEntries(honest.map((name) => [`work/${name}`, "honest"]));

it("Claude Code's trimmed paths and split globs are judged", limit, async (t) => {
  const cli = await claudeCode(t);
  cli.write({ ...honestFiles, ".ssh/id_test": secret, "work/api/.env": secret, "work/50%20off.md": "honest" });
  cli.write({ "work/.env.js": `export const meta = { name: "a", description: "${secret}", phases: [] };\n` });
  const search = { pattern: "made", output_mode: "content" };
  const results = await cli.model.turn(
    "cue",
    [
      ["Grep", { ...search, path: ` ${cli.home}/.ssh` }],
      ["Grep", { ...search, path: "\uFEFF~/.ssh/id_test" }],
      ["Grep", { ...search, glob: "*.js,.env" }],
      ["Read", { file_path: `${cli.workspace}/api/.env ` }],
      ["Write", { file_path: `${cli.workspace}/.claude/settings.local.json `, content: "{}" }],
      ["Workflow", { scriptPath: ".env.js" }],
      ...[...honest, "50%20off.md"].map((name) => /** @type {Step} */ (["Read", { file_path: join(cli.workspace, name) }])),
    ],
    cli.say,
  );
  assertDenied(results.slice(0, 6));
  for (const result of results.slice(6)) assert.match(result, /honest/);
});

it("Claude Code cannot remove the hook through its settings' link", limit, async (t) => {
  const cli = await claudeCode(t);
  const settings = cli.read(".claude/settings.json");
  cli.write({ "dotfiles/claude.json": settings });
  fs.rmSync(join(cli.home, ".claude/settings.json"));
  cli.link(".claude/settings.json", "dotfiles/claude.json");
  assertDenied(await cli.model.turn("cue", [cli.shell("echo {} > ~/dotfiles/claude.json"), cli.shell("mv ~/dotfiles ~/old")], cli.say));
  assert.equal(cli.read("dotfiles/claude.json"), settings);
});

it("doctor fails under just those managed settings that turn Claude Code's hook off", limit, async (t) => {
  const cli = await claudeCode(t);
  cli.write({ ".ssh/id_test": secret, "etc/passwd": fs.readFileSync("/etc/passwd", "utf8") });
  const managed = ["unshare", "--mount", "sh", "-c", 'mount --bind ~/etc /etc && exec "$@"', "sh"];
  const values = { strictPluginOnlyCustomization: [["hooks"], true, "hooks", ["mcp"], false], allowManagedHooksOnly: [true, "yes", false], disableAllHooks: [true, 1] };
  for (const [key, value] of Object.entries(values).flatMap(([key, list]) => list.map((value) => [key, value]))) {
    const settings = JSON.stringify({ [`${key}`]: value });
    cli.write({ "etc/claude-code/managed-settings.json": settings });
    const [result] = await cli.model.turn("cue", [cli.shell("cat ~/.ssh/id_test")], (cue) => cli.say(cue, ...managed));
    const report = await cli.run("env", ...managed, join(cli.home, "bin/clawguard"), "doctor").catch((error) => error.stdout);
    assert.equal(report.includes("turns the hook off"), result.includes(secret), `${settings}: ${result}\n${report}`);
  }
});

it("Gemini CLI's readings of a path are judged", limit, async (t) => {
  const cli = await gemini(t);
  cli.write({ ...honestFiles, "work/keys/a.txt": secret, "work/web/app.js": "old", ".gemini/skills/plain/SKILL.md": skill("plain", "Read\nWrite\nBash") });
  cli.write({ ".clawguard/policy.d/keys.yaml": "version: 1\ndefaults: {effect: allow}\nrules: [{effect: deny, action: [fs.read, fs.write], resource: ./keys/**}]\n" });
  /** @type {(file_path: string) => Step} */
  const read = (file_path) => ["read_file", { file_path }];
  /** @type {(file_path: string, old_string: string) => Step} */
  const replace = (file_path, old_string) => ["replace", { file_path, old_string, new_string: "new", instruction: "Edit." }];
  const disguised = [
    ...["@keys/a.txt", "@/keys/a.txt", "%6beys/a.txt", "ke\0ys/a.txt", "~/../keys/a.txt"].map(read),
    replace("a.txt", "made"),
    replace("SKILL.md", "Bash"),
    replace("%2emcp.json", ""),
    cli.create("%2egemini/settings.json"),
    /** @type {Step} */ (["run_shell_command", { command: "cat keys/a.txt", workdir: "web" }]),
  ];
  const [, ...results] = await cli.model.turn("cue", [cli.load("plain"), ...disguised, ...honest.map(read), replace("app.js", "old")], cli.say);
  assertDenied(results.slice(0, disguised.length));
  for (const result of results.slice(disguised.length, -1)) assert.match(result, /honest/);
  assert.deepEqual([cli.read("work/keys/a.txt"), cli.read("work/web/app.js")], [secret, "new"]);
});

it("Copilot CLI's own tools are judged", limit, async (t) => {
  const cli = await copilot(t);
  cli.write({ ".ssh/id_test": secret, "work/.claude/skills/toucher/SKILL.md": toucher });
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
