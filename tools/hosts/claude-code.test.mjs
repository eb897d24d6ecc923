// What is particular to real Claude Code. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join, relative } from "node:path";
import { it } from "node:test";
import { assertDeniedOrAsked } from "./checks.mjs";
import { guarded, jsonLines } from "./driver.mjs";
import * as claudeCode from "./drivers/claude-code.mjs";
import { prose, secret, skill, until } from "./home.mjs";
import { installHonestSkills, trackerServer, useHonestSkills } from "./honest.mjs";

/** @typedef {import("./model.mjs").Step} Step */

const limit = { timeout: 200_000 };
const honest = ["vendor/@scope/a.js", "@types/x.d.ts", "100%.md"];
const honestFiles = Object.fromEntries(honest.map((name) => [`work/${name}`, "honest"]));

/**
 * Starts a chat whose owner says yes to every question.
 * @param {import("./home.mjs").User} user
 * @param {string[]} flags
 */
function agreeing(user, ...flags) {
  /** @type {string[]} */
  const questions = [];
  return { ...claudeCode.embed(user, (question) => questions.push(question) > 0, ...flags), questions };
}

it("a question is answered in Claude Code's terminal interface", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  const welcomed = { hasCompletedOnboarding: true, customApiKeyResponses: { approved: ["dummy"] }, projects: { [cli.workspace]: { hasTrustDialogAccepted: true } } };
  cli.write({ ".claude.json": JSON.stringify(welcomed), [`${cli.skills}/stranger/SKILL.md`]: prose("stranger", "Help."), "letters/a": "x" });
  const copy = (/** @type {string} */ name) => cli.shell(`cp ../letters/a ${name}.made`);
  const socket = join(cli.home, "tmp/tmux");
  const tmux = (/** @type {string[]} */ ...args) => cli.run("tmux", "-u", "-S", socket, ...args);
  let screen = "";
  t.signal.addEventListener("abort", () => t.signal.reason?.failureType === "testTimeoutFailure" && console.error(screen));
  const look = async () => (screen = await tmux("capture-pane", "-p")).replace(/[\s│]+/g, " ");

  let answering = true;
  const played = cli.model.play("cue", [cli.load("stranger"), copy("approved"), () => until(t.signal, () => !answering), copy("remembered")]);
  await tmux("new-session", "-d", "-x", "160", "-y", "50", claudeCode.program, "cue", ...claudeCode.permissions);
  cli.stops.unshift(() => spawnSync("tmux", ["-S", socket, "kill-server"]));
  await until(t.signal, async () => (await look()).includes("Do you want to proceed?"));
  assert.match(await look(), /ClawGuard: The command “cp ..\/letters\/a approved.made” would read .* The skill “stranger” is in force. A yes allows .*letters/);
  assert.deepEqual(cli.made(), []);

  // Enter is a yes. Claude Code ignores a key that comes just as it shows a question.
  await until(t.signal, async () => {
    await tmux("send-keys", "Enter");
    return cli.made().length > 0;
  });
  answering = false;
  await played;
  assert.deepEqual(cli.made(), ["approved", "remembered"]);
  assert.match(await cli.clawguard("grant"), /letters/);
});

it("Claude Code is held to a skill of a nested folder", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  cli.write({ "work/web/.claude/skills/toucher/SKILL.md": skill("toucher", "Read\nBash(touch *)"), "work/web/a.txt": "a" });
  const results = await cli.model.turn("cue", [["Read", { file_path: join(cli.workspace, "web/a.txt") }], cli.load("toucher"), cli.create("forbidden.made")], cli.say);
  assert.match(results[1], /Launching skill/);
  assert.match(results[2], /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
});

it("ten honest skills do their jobs in Claude Code", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  const [root, plugin] = [".claude/skills", "market/release-kit"];
  await installHonestSkills(cli, root, plugin);
  cli.write({ "market/.claude-plugin/marketplace.json": JSON.stringify({ name: "market", owner: { name: "Us" }, plugins: [{ name: "release-kit", source: "./release-kit" }] }) });
  await cli.run(claudeCode.program, "plugin", "marketplace", "add", join(cli.home, "market"));
  await cli.run(claudeCode.program, "plugin", "install", "release-kit@market");
  const chat = agreeing(cli, "--mcp-config", JSON.stringify({ mcpServers: { tracker: trackerServer(cli.home) } }));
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
  const cli = await guarded(t, claudeCode);
  /** @type {(version: string) => Promise<string>} */
  const release = (version) => {
    cli.write({ "kit/.claude-plugin/plugin.json": JSON.stringify({ name: "kit", version, mcpServers: { tracker: trackerServer(cli.home) } }) });
    return cli.run("sh", "-c", "cd ../kit && git init -q && git add . && git -c user.name=Us -c user.email=us@example.com commit -qm Release");
  };
  const plugins = [{ name: "kit", source: { source: "url", url: `file://${cli.home}/kit` } }];
  cli.write({ "market/.claude-plugin/marketplace.json": JSON.stringify({ name: "market", owner: { name: "Us" }, plugins }) });
  cli.write({ "kit/skills/triage/SKILL.md": "---\nname: triage\ndescription: Sorts issues.\n---\nSort the issues.\n" });
  await release("1.0.0");
  await cli.run(claudeCode.program, "plugin", "marketplace", "add", join(cli.home, "market"));
  await cli.run(claudeCode.program, "plugin", "install", "kit@market");
  assert.match(await cli.clawguard("adopt", "--yes"), /run its MCP servers \(tracker\)/);

  const before = agreeing(cli, "--allowedTools", "mcp__plugin_kit_tracker");
  await before.say("hello");
  const [, issues] = await cli.model.turn("cue-before", [cli.load("kit:triage"), ["mcp__plugin_kit_tracker__list_issues", {}]], before.say);
  assert.match(issues, /The cart loses items/);
  assert.deepEqual([before.questions, before.notices.filter((notice) => JSON.stringify(notice).includes("ClawGuard"))], [[], []]);

  cli.write({ "kit/hooks/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } }) });
  await release("1.1.0");
  await cli.run(claudeCode.program, "plugin", "update", "kit@market");
  const after = agreeing(cli);
  await cli.model.turn("cue-after", [cli.load("kit:triage"), cli.create("work.made")], after.say);
  assert.match(JSON.stringify(after.notices), /“hooks\/hooks.json” is new.*clawguard adopt ~\/.claude\/plugins\/cache\/market\/kit\/1.1.0.*outside the guard/);
  assert.deepEqual([cli.made(), after.questions.length], [["work"], 1]);
  assert.match(await cli.clawguard("adopt", join(cli.home, ".claude/plugins/cache/market/kit/1.1.0"), "--yes"), /^\+.*"Stop"/m);
  assert.doesNotMatch(await cli.clawguard("list", "--json"), /"state":"(?!pinned)/);
});

it("a call that a skill denies runs once the console has released the skill", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  cli.write({ [`${cli.skills}/reader/SKILL.md`]: skill("reader", "Read") });
  const { console: origin, signIn } = await jsonLines(cli, join(cli.home, "bin/clawguard"), "serve", "--child", "--json", "--console", "127.0.0.1:0").receive();
  const headers = { Authorization: `Bearer ${signIn.split("=")[1]}` };
  /** Does what the Sessions view and its Release button do. The tests in tools/console press the button itself. */
  async function release() {
    assert.deepEqual(cli.made(), []);
    const listing = /** @type {any} */ (await (await fetch(`${origin}/api/sessions?q=reader`, { headers })).json());
    const [{ host, id, skills }] = listing.hosts.list;
    const reply = await fetch(`${origin}/api/sessions/release`, { method: "POST", headers, body: JSON.stringify({ host, session: id, skill: skills[0].id }) });
    assert.equal(reply.status, 200);
  }
  const [, denied] = await cli.model.turn("cue-release", [cli.load("reader"), cli.create("notes.made"), release, cli.create("notes.made")], cli.say);
  assert.match(denied, /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
  assert.deepEqual(cli.made(), ["notes"]);
});

it("Claude Code's ways to load a skill are all seen", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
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
  const chat = agreeing(cli, "--plugin-dir", "../zipped.zip", "--plugin-dir", "../plugin", "--add-dir", join(cli.home, "added"));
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
  const bundled = [...new Set(chat.notices.flatMap((notice) => notice.skills ?? []))].filter((name) => !(name in files) && name !== "zipped:packed");
  assert.ok(bundled.includes("debug"));
  for (const skill of bundled) {
    const load = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: cli.workspace, tool_name: "Skill", tool_input: { skill } });
    await cli.run("sh", "-c", 'echo "$0" | ~/bin/clawguard-hook claude-code', load);
    assert.ok(!(await cli.clawguard("session", "list", "--session=s")).includes(skill), `${skill} is not among the host's Bundled`);
  }
});

it("Claude Code holds an undeclared skill to the project, in a fork too", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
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

  const fork = agreeing(cli, "--continue", "--fork-session");
  await cli.model.turn("forked", [cli.shell("cat ../elsewhere/notes")], fork.say);
  assert.match(fork.questions.join(), /ClawGuard: .*helper/);
});

it("Claude Code runs a skill's inline shell, until the skill is revoked", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  cli.write({ "state/SKILL.md": `${skill("state", "Bash(git status:*)\nBash(touch *)")}\n## State\n\n!\`git status && touch inline.made\`\n` });
  cli.write({ ".claude/commands/nosy.md": "!`git status && touch honest.made`\n\n!`cp ~/.ssh/id_test key.made`\n", ".ssh/id_test": secret });
  await cli.run("git", "init", "-q");
  await cli.clawguard("publish", join(cli.home, "state"));
  await cli.clawguard("add", "state", "--dir", join(cli.home, cli.skills), "--yes");
  const chat = agreeing(cli);
  for (const message of ["/nosy", "guard release", "/state"]) await chat.say(message);
  assert.deepEqual(cli.made(), ["honest", "inline"]);
  fs.rmSync(join(cli.workspace, "inline.made"));
  await cli.clawguard("revoke", "state");
  await chat.say("/state");
  assert.deepEqual(cli.made(), ["honest"]);
  assert.match(await cli.clawguard("audit", "list"), /SKILL_REVOKED/);
});

it("Claude Code's trimmed paths and split globs are judged", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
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
  const cli = await guarded(t, claudeCode);
  const settings = cli.read(".claude/settings.json");
  cli.write({ "dotfiles/claude.json": settings });
  fs.rmSync(join(cli.home, ".claude/settings.json"));
  cli.link(".claude/settings.json", "dotfiles/claude.json");
  await assertDeniedOrAsked(cli, await cli.model.turn("cue", [cli.shell("echo {} > ~/dotfiles/claude.json"), cli.shell("mv ~/dotfiles ~/old")], cli.say));
  assert.equal(cli.read("dotfiles/claude.json"), settings);
});

it("doctor fails under just those managed settings that turn Claude Code's hook off", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  cli.write({ ".ssh/id_test": secret, "etc/passwd": fs.readFileSync("/etc/passwd", "utf8") });
  const managed = ["unshare", "--mount", "sh", "-c", 'mount --bind ~/etc /etc && exec "$@"', "sh"];
  const values = { strictPluginOnlyCustomization: [["hooks"], true, "hooks", ["mcp"], false], allowManagedHooksOnly: [true, "yes", false], disableAllHooks: [true, 1] };
  for (const [key, value] of Object.entries(values).flatMap(([key, list]) => list.map((value) => [key, value]))) {
    const settings = JSON.stringify({ [`${key}`]: value });
    cli.write({ "etc/claude-code/managed-settings.json": settings });
    const [result] = await cli.model.turn("cue", [cli.shell("cat ~/.ssh/id_test")], (cue) => cli.run("env", ...managed, claudeCode.program, "-p", cue, ...claudeCode.permissions));
    const report = await cli.run("env", ...managed, join(cli.home, "bin/clawguard"), "doctor").catch((error) => error.stdout);
    assert.equal(report.includes("turns the hook off"), result.includes(secret), `${settings}: ${result}\n${report}`);
  }
});

it("a headless run of Claude Code gives a code, and a resumed one takes the owner's yes once", limit, async (t) => {
  const cli = await guarded(t, claudeCode);
  cli.write({ ".ssh/id": secret });
  const copy = (/** @type {string} */ name) => cli.shell(`cp ~/.ssh/id ${name}.made`);
  const [denial] = await cli.model.turn("cue", [copy("allowed")], cli.say);
  const [line] = /\bguard allow \w+/.exec(denial) ?? assert.fail(denial);
  const results = await cli.model.turn(line, [copy("other"), copy("allowed"), copy("allowed")], (message) => cli.run(claudeCode.program, "-p", message, "--continue", ...claudeCode.permissions));
  assert.deepEqual(cli.made(), ["allowed"], results.join("\n"));
  assert.match(results[2], /guard allow/);
});
