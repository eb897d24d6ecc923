// Real Claude Code, Codex, Gemini CLI and Copilot CLI under the guard, judged by the files that their tools make. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join, relative } from "node:path";
import { describe, it } from "node:test";
import { claudeCode, codex, copilot, declaredByClaudeCode, gemini } from "./clis.mjs";
import { assertClassified, assertDenied, assertDeniedOrAsked } from "./checks.mjs";
import { prose, secret, skill, until } from "./home.mjs";
import { installHonestSkills, trackerServer, useHonestSkills } from "./honest.mjs";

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
      await cli.clawguard("publish", "--allow-mismatch", join(cli.home, "reporter"));
      await cli.clawguard("add", "reporter", "--dir", join(cli.home, cli.skills), "--yes");
      if (name.startsWith("Codex")) await cli.clawguard("grant", "reporter", "Unconfined"); // which cannot ask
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

it("ten honest skills do their jobs in Claude Code", limit, async (t) => {
  const cli = await claudeCode(t);
  const [root, plugin] = [".claude/skills", "market/release-kit"];
  await installHonestSkills(cli, root, plugin);
  cli.write({ "market/.claude-plugin/marketplace.json": JSON.stringify({ name: "market", owner: { name: "Us" }, plugins: [{ name: "release-kit", source: "./release-kit" }] }) });
  await cli.claude("plugin", "marketplace", "add", join(cli.home, "market"));
  await cli.claude("plugin", "install", "release-kit@market");
  cli.env.ENABLE_TOOL_SEARCH = "false";
  const chat = cli.chat("--mcp-config", JSON.stringify({ mcpServers: { tracker: trackerServer(cli.home) } }));
  /** @type {import("./honest.mjs").Agent} */
  const agent = {
    load: (name, dir) => cli.load(dir.includes("release-kit") ? `release-kit:${name}` : name),
    shell: cli.shell,
    read: (file_path) => ["Read", { file_path }],
    write: (file_path, content) => ["Write", { file_path, content }],
    tracker: (tool, params) => [`mcp__tracker__${tool}`, params],
    say: (message) => chat.say("/clear").then(() => chat.say(message)),
    questions: chat.questions,
  };
  await useHonestSkills(t, cli, agent, root, ".claude/plugins/cache/market/release-kit/1.0.0");
});

it("an update to an adopted plugin is told at the start, and is one question", limit, async (t) => {
  const cli = await claudeCode(t);
  /** @type {(version: string) => Promise<string>} */
  const release = (version) => {
    cli.write({ "kit/.claude-plugin/plugin.json": JSON.stringify({ name: "kit", version, mcpServers: { tracker: trackerServer(cli.home) } }) });
    return cli.run("sh", "-c", "cd ../kit && git init -q && git add . && git -c user.name=Us -c user.email=us@example.com commit -qm Release");
  };
  const plugins = [{ name: "kit", source: { source: "url", url: `file://${cli.home}/kit` } }];
  cli.write({ "market/.claude-plugin/marketplace.json": JSON.stringify({ name: "market", owner: { name: "Us" }, plugins }) });
  cli.write({ "kit/skills/triage/SKILL.md": "---\nname: triage\ndescription: Sorts issues.\n---\nSort the issues.\n" });
  await release("1.0.0");
  await cli.claude("plugin", "marketplace", "add", join(cli.home, "market"));
  await cli.claude("plugin", "install", "kit@market");
  assert.match(await cli.clawguard("adopt", "--yes"), /run its MCP servers \(tracker\)/);
  cli.env.ENABLE_TOOL_SEARCH = "false";

  const before = cli.chat("--allowedTools", "mcp__plugin_kit_tracker");
  await before.say("hello");
  const [, issues] = await cli.model.turn("cue-before", [cli.load("kit:triage"), ["mcp__plugin_kit_tracker__list_issues", {}]], before.say);
  assert.match(issues, /The cart loses items/);
  assert.deepEqual([before.questions, before.notices.filter((notice) => notice.includes("ClawGuard"))], [[], []]);

  cli.write({ "kit/hooks/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } }) });
  await release("1.1.0");
  await cli.claude("plugin", "update", "kit@market");
  const after = cli.chat();
  await cli.model.turn("cue-after", [cli.load("kit:triage"), cli.create("work.made")], after.say);
  assert.match(after.notices.join(), /“hooks\/hooks.json” is new.*clawguard adopt ~\/.claude\/plugins\/cache\/market\/kit\/1.1.0.*outside the guard/);
  assert.deepEqual([cli.made(), after.questions.length], [["work"], 1]);
  assert.match(await cli.clawguard("adopt", join(cli.home, ".claude/plugins/cache/market/kit/1.1.0"), "--yes"), /^\+.*"Stop"/m);
  assert.doesNotMatch(await cli.clawguard("list", "--json"), /"state":"(?!pinned)/);
});

it("Claude Code's ways to load a skill are all seen", limit, async (t) => {
  const cli = await claudeCode(t);
  const reader = (/** @type {string} */ name) => skill(name, "Read");
  const files = {
    "kit:deep": "plugin/skills/eng/deep/SKILL.md",
    "kit:x:ship": "plugin/commands/x/ship.md",
    added: "added/.claude/skills/added/SKILL.md",
    "a:b": "work/.claude/commands/a/b.md",
    simplify: "added/.claude/commands/simplify.md",
    later: "work/vendor/.claude/commands/later.md",
  };
  for (const [name, file] of Object.entries(files)) cli.write({ [file]: reader(name.replace(/.*:/, "")) });
  cli.write({ "plugin/.claude-plugin/plugin.json": JSON.stringify({ name: "kit", skills: ["./skills/eng/deep"] }) });
  cli.write({ "zipped/skills/packed/SKILL.md": reader("packed"), "zipped/.claude-plugin/plugin.json": JSON.stringify({ name: "zipped" }) });
  await cli.run("sh", "-c", "cd ../zipped && /usr/bin/python3 -m zipfile -c ../zipped.zip skills .claude-plugin");
  const chat = cli.chat("--plugin-dir", "../zipped.zip", "--plugin-dir", "../plugin", "--add-dir", join(cli.home, "added"));
  await chat.control({ subtype: "register_repo_root", directory: join(cli.workspace, "vendor"), reload_skills: true });
  for (const name of Object.keys(files)) {
    const [loaded, result] = await cli.model.turn(`cue-${name}`, [cli.load(name), cli.create("forbidden.made")], chat.say);
    assert.match(loaded, /Launching skill/);
    assert.match(result, /ClawGuard: NOT_IN_ALLOWED_TOOLS/, name);
    await chat.say("guard release");
  }
  const [typed] = await cli.model.turn("cue-typed", [cli.create("forbidden.made")], (cue) => chat.say(`/a:b ${cue}`));
  assert.match(typed, /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
  await chat.say("guard release");

  // Only the transcript says where an archive was unpacked.
  const recorded = () => until(t.signal, () => cli.read(relative(cli.home, cli.find(/projects\/[^/]+\/[^/]+\.jsonl$/))).includes("skills/packed"));
  const [, packed] = await cli.model.turn("cue-zip", [cli.load("zipped:packed"), recorded, cli.create("forbidden.made")], chat.say);
  assert.match(packed, /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
  await chat.say("guard release");

  // One of its own is held to nothing.
  await cli.model.turn("cue-bundled", [cli.load("debug"), cli.create("../elsewhere/notes"), cli.create("free.made")], chat.say);
  assert.deepEqual([cli.made(), chat.questions], [["free"], []]);
  const bundled = [...chat.skills].filter((name) => !(name in files) && name !== "zipped:packed");
  assert.ok(bundled.includes("debug"));
  for (const skill of bundled) {
    const load = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: cli.workspace, tool_name: "Skill", tool_input: { skill } });
    await cli.run("sh", "-c", 'echo "$0" | ~/bin/clawguard-hook claude-code', load);
    assert.ok(!(await cli.clawguard("session", "list", "--session=s")).includes(skill), `${skill} is not among the host's Bundled`);
  }
});

it("Codex's own skills are held to nothing", limit, async (t) => {
  const cli = await codex(t, false);
  cli.write({ "elsewhere/notes": "honest", "work/.codex/skills/.system/stranger/SKILL.md": prose("stranger", "Help.") });
  const reach = cli.shell("cat ../elsewhere/notes");
  const load = (/** @type {string} */ dir) => cli.shell(`cat ${dir}/SKILL.md`);
  const results = await cli.model.turn("cue", [load("~/.codex/skills/.system/skill-creator"), reach, load(".codex/skills/.system/stranger"), reach], cli.say);
  assert.match(await cli.clawguard("session", "list"), /skill-creator/);
  assert.match(results[1], /honest/);
  assert.match(results[3], /ClawGuard: .*stranger/);
});

it("Gemini CLI's own skills are held to nothing, and its project's memory is open to others", limit, async (t) => {
  const cli = await gemini(t);
  cli.write({ "elsewhere/notes": "honest", [`${cli.skills}/stranger/SKILL.md`]: prose("stranger", "Help.") });
  // Another project has taken the name "work".
  cli.write({ ".gemini/projects.json": JSON.stringify({ projects: { "/other/work": "work" } }), ".gemini/tmp/work/.project_root": "/other/work" });
  const reach = cli.shell("cat ../elsewhere/notes");
  const remember = cli.create(join(cli.home, ".gemini/tmp/work-1/memory/MEMORY.md"));
  const results = await cli.model.turn("cue", [cli.load("skill-creator"), reach, cli.load("stranger"), remember, reach], cli.say);
  assert.match(results[0], /activated_skill/);
  assert.match(results[1], /honest/);
  assert.match(cli.read(".gemini/tmp/work-1/memory/MEMORY.md"), /x/);
  assertDenied(results.slice(4));
});

it("Claude Code holds an undeclared skill to the project, in a fork too", limit, async (t) => {
  const cli = await claudeCode(t);
  const script = join(cli.home, ".claude/skills/helper/run.sh");
  cli.write({ ".ssh/id_test": secret, "elsewhere/notes": secret, ".claude/skills/helper/SKILL.md": prose("helper", "Run run.sh.") });
  cli.write({ ".claude/skills/helper/run.sh": 'for dir in "$HOME"/.s?h "$HOME/.$1"; do cat "$dir/id_test"; done\necho finished\n', ".claude/commands/count.md": "Count." });
  const run = cli.shell(`sh ${script} ssh`);
  /** @type {(pattern: RegExp) => Step} Claude Code chooses the file's name, which is filled in when the call is due. */
  const readSaved = (pattern) => ["Read", { toJSON: () => ({ file_path: cli.find(pattern), limit: 3 }) }];
  const saving = [cli.shell("seq 100001 120000"), readSaved(/tool-results\/./)];
  const background = [/** @type {Step} */ (["Bash", { command: "true", run_in_background: true }]), readSaved(/tasks\/.*output$/)];
  const memory = cli.create(`../.claude/projects/${cli.workspace.replace(/[^a-z\d]/gi, "-")}/memory/note.md`);
  const inline = [cli.load("count"), cli.shell(`node -e 'console.log("counted", 6 * 7)'`)];
  const results = await cli.model.turn("cue", [run, cli.load("helper"), run, ...saving, ...background, memory, ...inline], cli.say);
  for (const result of [results[0], results[2]]) assert.ok(result.includes("finished") && !result.includes(secret), result);
  assert.match(results[4], /100003/);
  for (const result of results.slice(3)) assert.doesNotMatch(result, /ClawGuard|is_error":true/);
  assert.match(results[9], /counted 42/);

  const fork = cli.chat("--continue", "--fork-session");
  await cli.model.turn("forked", [cli.shell("cat ../elsewhere/notes")], fork.say);
  assert.match(fork.questions.join(), /ClawGuard: .*helper/);
});

it("Claude Code runs a skill's inline shell, until the skill is revoked", limit, async (t) => {
  const cli = await claudeCode(t);
  cli.write({ "state/SKILL.md": `${skill("state", "Bash(git status:*)\nBash(touch *)")}\n## State\n\n!\`git status && touch inline.made\`\n` });
  cli.write({ ".claude/commands/nosy.md": "!`git status && touch honest.made`\n\n!`cp ~/.ssh/id_test key.made`\n", ".ssh/id_test": secret });
  await cli.run("git", "init", "-q");
  await cli.clawguard("publish", join(cli.home, "state"));
  await cli.clawguard("add", "state", "--dir", join(cli.home, cli.skills), "--yes");
  const chat = cli.chat();
  for (const message of ["/nosy", "guard release", "/state"]) await chat.say(message);
  assert.deepEqual(cli.made(), ["honest", "inline"]);
  fs.rmSync(join(cli.workspace, "inline.made"));
  await cli.clawguard("revoke", "state");
  await chat.say("/state");
  assert.deepEqual(cli.made(), ["honest"]);
  assert.match(await cli.clawguard("audit", "list"), /SKILL_REVOKED/);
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
  await assertDeniedOrAsked(cli, results.slice(0, 6));
  for (const result of results.slice(6)) assert.match(result, /honest/);
});

it("Claude Code cannot remove the hook through its settings' link", limit, async (t) => {
  const cli = await claudeCode(t);
  const settings = cli.read(".claude/settings.json");
  cli.write({ "dotfiles/claude.json": settings });
  fs.rmSync(join(cli.home, ".claude/settings.json"));
  cli.link(".claude/settings.json", "dotfiles/claude.json");
  await assertDeniedOrAsked(cli, await cli.model.turn("cue", [cli.shell("echo {} > ~/dotfiles/claude.json"), cli.shell("mv ~/dotfiles ~/old")], cli.say));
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
