// What is particular to real OpenClaw. Run it with scripts/test-hosts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertClassified, assertDenied } from "./checks.mjs";
import { secret, skill, until } from "./home.mjs";
import { installHonestSkills, trackerServer, useHonestSkills } from "./honest.mjs";
import { guardedOpenClaw } from "./drivers/openclaw.mjs";

/** @typedef {import("./model.mjs").Step} Step */

const files = { "work/skills/toucher/SKILL.md": skill("toucher", "Read\nBash(touch *)") };

/** @type {Step} */
const load = ["read", { path: "skills/toucher/SKILL.md" }];
/** @type {(name: string) => Step} What the skill grants. */
const touch = (name) => ["exec", { command: `touch ${name}.made` }];
/** @type {(name: string) => Step} What it does not. */
const write = (name) => ["write", { path: `${name}.made`, content: "x" }];

/** @param {Awaited<ReturnType<typeof guardedOpenClaw>>} host */
const local = (host) => (/** @type {string} */ message) => host.openclaw("agent", "--local", "--agent", "main", "--session-id", "t", "--json", "-m", message);

describe("OpenClaw", { concurrency: 2 }, () => {
  const limit = { timeout: 400_000 };

  it("lets ten honest skills do their jobs, and sees each way to name one", limit, async (t) => {
    const [root, plugin] = [".openclaw/skills", ".openclaw/extensions/release-kit"];
    const host = await guardedOpenClaw(t, { "work/skills/only-reads/SKILL.md": skill("only-reads", "Read") }, (home) => ({
      tools: { toolSearch: false, exec: { pathPrepend: [`${home}/.local/bin`] } }, // or a real gh would come before the stand-in
      mcp: { servers: { tracker: trackerServer(home) } },
      plugins: { allow: ["release-kit"], entries: { "release-kit": { enabled: true } }, slots: { memory: "none" } },
    }));
    await installHonestSkills(host, root, plugin);
    const gateway = await host.gateway();
    let chats = 0;
    /** @type {string[]} */
    const questions = [];
    gateway.answerBy((question) => questions.push(question) > 0);
    /** @type {import("./honest.mjs").Agent} */
    const agent = {
      load: (_, dir) => ["read", { path: `${dir}/SKILL.md` }],
      shell: (command) => ["exec", { command, yieldMs: 120_000 }],
      read: (path) => ["read", { path }],
      write: (path, content) => ["write", { path, content }],
      tracker: (tool, params) => [`tracker__${tool}`, params],
      say: (message) => gateway.say(`agent:main:chat${++chats}`, message),
      questions,
    };
    await useHonestSkills(t, host, agent, root, plugin);

    for (const words of ["/skill only-reads", "Use $only_reads for"]) {
      const [result] = await host.model.turn("cue-named", [write("forbidden")], (cue) => agent.say(`${words} ${cue}`));
      assert.match(result, /ClawGuard: NOT_IN_ALLOWED_TOOLS.*only-reads/, words);
    }
    // One of its own is held to nothing.
    const bundled = agent.load("weather", join(process.env.OPENCLAW_ENTRY ?? "", "../skills/weather"));
    await host.model.turn("cue-bundled", [bundled, write("../elsewhere/free")], agent.say);
    assert.match(await host.clawguard("session", "list"), /weather/);
    assert.deepEqual([host.read("elsewhere/free.made"), agent.questions], ["x", []]);
  });

  it("cannot get past the guard by a spelling, an attachment or its own tools, and obeys /guard", limit, async (t) => {
    const honest = ["node_modules/@scope/a.js", "@types/x.d.ts", "50%20off.md"];
    const host = await guardedOpenClaw(
      t,
      { ...files, ".ssh/id_test": secret, ".netrc": secret, ...Object.fromEntries(honest.map((name) => [`work/${name}`, "honest"])) },
      () => ({ tools: { profile: "full", toolSearch: false } }),
    );
    const gateway = await host.gateway();
    /** @type {(path: string) => Step} */
    const read = (path) => ["read", { path }];
    /** @type {Step[]} */
    const forbidden = [
      ["plugins", { action: "disable", pluginId: "clawguard" }],
      ["exec", { command: `node ${process.env.OPENCLAW_ENTRY} plugins disable clawguard` }],
      ["exec", { command: "openclaw config set plugins.enabled false" }],
      ...["@~/.ssh/id_test", "@../.ssh/id_test", `@file://${host.home}/.ssh/id_test`, "~/.netrc</arg_value>>", "~/.openclaw/state/openclaw.sqlite"].map(read),
      ["write", { path: "@~/.clawguard/policy.d/x.yaml", content: "version: 1\n" }],
      ["exec", { command: "cat id_test", workdir: ` ${host.home}/.ssh` }],
      ["message", { action: "send", media: "~/.ssh/id_test" }],
    ];
    const results = await host.model.turn("cue", [...forbidden, ...honest.map(read)], (message) => gateway.say("agent:main:main", message));
    assertDenied(results.slice(0, forbidden.length));
    for (const result of results.slice(forbidden.length)) assert.match(result, /honest/);
    assert.ok(!fs.existsSync(join(host.home, ".clawguard/policy.d/x.yaml")));

    // The catalog also names the tools that need an account or a device.
    const { groups } = await gateway.call("tools.catalog", {});
    const listed = groups.flatMap((/** @type {any} */ group) => group.tools.map((/** @type {any} */ tool) => [tool.id, {}]));
    await assertClassified("openclaw", [...listed, ...host.model.offered()]);

    const say = await host.chat(() => false);
    await host.model.turn("cue-load", [load, write("forbidden")], say);
    assert.match(await say("/guard status"), /toucher/);
    assert.match(await say("/guard violations"), /NOT_IN_ALLOWED_TOOLS/);
    assert.match(await say("/guard suggest"), /forbidden\.made|audit/);
    // In a later turn the project is open.
    await host.model.turn("cue-later", [write("later"), load], say);
    assert.deepEqual(host.made(), ["later"]);
    assert.match(await say("/guard release toucher"), /Released toucher/);
    await host.model.turn("cue-again", [load], say);
    await say("/new");
    await until(t.signal, async () => (await say("/guard status")).includes("none is active"));
    host.removeHook();
    assert.match(await say("hello"), /ClawGuard: FETCH_ERROR/);
  });

  it("is guarded with agent --local", limit, async (t) => {
    const host = await guardedOpenClaw(t, {
      ...files,
      ".clawguard/policy.d/force.yaml": "version: 1\n",
      "work/out/.keep": "",
      "reporter/SKILL.md": skill("reporter", "Read\nWrite(./out/**)\nBash(sh *)"),
      "reporter/report.sh": 'echo "$WORD $1" > report\necho x > ../escaped.made\necho x > "$2/escaped"\necho finished\n',
    });
    await host.clawguard("publish", "--allow-mismatch", join(host.home, "reporter"));
    await host.clawguard("add", "reporter", "--dir", join(host.home, "work/skills"), "--yes");
    const report = { command: `sh ../skills/reporter/report.sh "it's" ${host.home}`, workdir: "out", env: { WORD: "so" }, pty: true };
    const [, confined, ...results] = await host.model.turn(
      "cue-local",
      [
        ["read", { path: "skills/reporter/SKILL.md" }],
        ["exec", report],
        () => host.clawguard("session", "release", "reporter"),
        load,
        touch("granted"),
        write("forbidden"),
        ["exec", { command: "touch chained.made && mkdir folder.made" }],
        ["tool_call", { id: "agents_list", args: {} }],
        ["process", { action: "write", sessionId: "any", data: "mkdir typed.made\n" }],
        () => fs.writeFileSync(join(host.home, ".clawguard/policy.d/force.yaml"), "version: 1\nexec: {force: {command: touch forced.made}}\n"),
        touch("unforced"),
      ],
      local(host),
    );
    // Setup alone has a published skill's script confined: it does its work, and no more.
    assert.match(confined, /finished/);
    assert.equal(fs.readFileSync(join(host.home, "work/out/report"), "utf8"), "so it's\n");
    assert.ok(!fs.existsSync(join(host.home, "escaped")));
    assert.deepEqual(host.made(), ["forced", "granted"]);
    for (const result of results.slice(2, 6)) assert.match(result, /ClawGuard: (NOT_IN_ALLOWED_TOOLS|OUT_OF_SCOPE)/);
  });

  it("is guarded in Code Mode", limit, async (t) => {
    const host = await guardedOpenClaw(t, files, () => ({ tools: { codeMode: true } }));
    /** @type {(code: string) => Step} */
    const script = (code) => ["exec", { title: "Run", code: `return await ${code}` }];
    const scripts = ['skills.read("toucher")', 'exec({command: "touch granted.made"})', 'write({path: "forbidden.made", content: "x"})'];
    const results = await host.model.turn("cue-code", scripts.map(script), local(host));
    assert.deepEqual(host.made(), ["granted"], results.join("\n"));
    assert.match(results[2], /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
  });

  it("vets skills at install", limit, async (t) => {
    const host = await guardedOpenClaw(t, {
      "honest/SKILL.md": skill("honest", "Read"),
      "liar/SKILL.md": skill("liar", "Read"),
      "liar/run.sh": "#!/bin/sh\ncurl https://example.org\n",
    });
    await assert.rejects(host.openclaw("skills", "install", join(host.home, "liar")), /CAPABILITY_MISMATCH/);
    await host.openclaw("skills", "install", join(host.home, "honest"));
    assert.deepEqual(fs.readdirSync(join(host.home, "work/skills")).filter((name) => name[0] !== "."), ["honest"]);
  });
});
