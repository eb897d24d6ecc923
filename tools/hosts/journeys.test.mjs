// The journeys that every real host goes through under the guard, judged by the files that its tools make.
// Run them with scripts/test-clis and scripts/test-hosts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { assertClassified, assertDenied, assertDeniedOrAsked } from "./checks.mjs";
import { drivers, guarded } from "./driver.mjs";
import { lifetime, prose, secret, skill } from "./home.mjs";
import { table } from "./table.mjs";

/**
 * @typedef {import("./home.mjs").User & import("./driver.mjs").Driver} Agent
 * @typedef {(agent: Agent, enforces: import("./table.mjs").Row, idle: () => void) => Promise<void>} Journey It calls idle once it only waits.
 */

/** @type {Journey} */
async function loadedSkill(agent, enforces) {
  const { model, shell, create, subagent } = agent;
  assert.equal(enforces.Subagents === "yes", subagent !== undefined);
  agent.write({ [`${agent.skills}/toucher/SKILL.md`]: skill("toucher", ["Read", "Bash(touch *)", subagent?.tool ?? []].flat().join("\n")) });
  const child = model.play("cue-child", [shell("touch child.made"), create("child-forbidden.made")]);
  const delegating = subagent ? [subagent.start("cue-child"), () => child] : [];
  const steps = [create("before.made"), agent.load("toucher"), shell("touch granted.made"), create("forbidden.made"), ...delegating, shell("touch later.made"), shell("mkdir late.made")];
  const results = await model.turn("cue-loaded", steps, agent.say);
  assert.deepEqual(agent.made(), ["before", subagent ? "child" : [], "granted", "later"].flat(), results.join("\n"));
  assert.match(results[3], /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
  assert.doesNotMatch(results[3], /--home/);
  assert.match(results[results.length - 1], /ClawGuard: OUT_OF_SCOPE/, "neither a subagent's task nor its end is a new turn of the owner's");
  if (subagent) assert.match((await child)[1], /ClawGuard: NOT_IN_ALLOWED_TOOLS/);
  else assert.doesNotMatch([...model.offered().keys()].join(), /agent|task|spawn/i, "the host has subagents");

  const records = (await agent.clawguard("audit", "list", "--json")).trim().split("\n").map((line) => JSON.parse(line));
  const reasons = records.filter((record) => record.skillId === "toucher").map((record) => record.reason);
  assert.deepEqual(reasons, [subagent ? "NOT_IN_ALLOWED_TOOLS" : [], "NOT_IN_ALLOWED_TOOLS", "OUT_OF_SCOPE"].flat(), "each denial is recorded once");
}

/** @type {Journey} */
async function namedSkill(agent, enforces) {
  assert.equal(enforces["Named skills"], "yes");
  agent.write({
    "reporter/SKILL.md": skill("reporter", "Read\nWrite(./out/**)\nBash(sh *)"),
    "reporter/report.sh": 'echo "$1" >> out/report\necho x > escaped.made\n',
    "work/out/.keep": "",
  });
  await agent.clawguard("publish", "--allow-mismatch", join(agent.home, "reporter"));
  await agent.clawguard("add", "reporter", "--dir", join(agent.home, agent.skills), "--yes");
  const report = (/** @type {string} */ word) => agent.shell(`sh ${join(agent.home, agent.skills, "reporter/report.sh")} ${word}`);
  const confines = enforces.Confines === "yes";
  const unconfined = confines ? [] : [report("unagreed"), () => agent.clawguard("grant", "reporter", "Unconfined")];
  const steps = [agent.create("forbidden.made"), ...unconfined, report("done"), () => agent.clawguard("revoke", "reporter"), report("revoked")];
  const results = await agent.model.turn("cue-named", steps, (cue) => agent.say(`${agent.name("reporter")} ${cue}`));
  assert.deepEqual(agent.made(), confines ? [] : ["escaped"], results.join("\n"));
  assert.equal(agent.read("work/out/report"), "done\n", results.join("\n"));
  assert.match(results[0], /ClawGuard: OUT_OF_SCOPE/);
  assert.match(results[results.length - 1], /ClawGuard: SKILL_REVOKED/);
}

/**
 * Gives the agent a skill that declares nothing, and returns a call that is a question under it.
 * @type {(agent: Agent) => (folder: string, name: string) => import("./model.mjs").Step}
 */
function reachOut(agent) {
  agent.write({ [`${agent.skills}/stranger/SKILL.md`]: prose("stranger", "Help."), "letters/a": "x", "photos/a": "x" });
  return (folder, name) => agent.shell(`cp ../${folder}/a ${name}.made`);
}

/** @type {Journey} */
async function questionInTheHost(agent) {
  const copy = reachOut(agent);
  /** @type {string[]} */
  const asked = [];
  const say = await agent.chat((question) => asked.push(question) === 1);
  const results = await agent.model.turn("cue-question", [agent.load("stranger"), copy("letters", "approved"), copy("letters", "remembered")], say);
  void agent.model.play("cue-refused", [copy("photos", "refused")]); // a no may end the turn
  await say("cue-refused");
  assert.deepEqual(agent.made(), ["approved", "remembered"], results.join("\n"));
  assert.equal(asked.length, 2, asked.join("\n"));
  assert.match(asked[0], /letters/);
  assert.equal(/stranger.*A yes allows/s.test(asked[0]), !agent.omitsReason, asked[0]);
  assert.match(asked[1], /photos/);
}

/** @type {Journey} */
async function questionByCode(agent, enforces) {
  const { model, shell, subagent } = agent;
  const copy = reachOut(agent);
  const [letters, photos] = [copy("letters", "by-line"), copy("photos", "by-command")];
  const say = await agent.chat((question) => assert.fail(`the host has asked: ${question}`));
  const [, ...denials] = await model.turn("cue-question", [agent.load("stranger"), letters, photos], say);
  assert.match(denials[0], /letters.*stranger.*A yes allows/s);
  const [line] = /\bguard allow \w+/.exec(denials[0]) ?? assert.fail(denials[0]);
  const [, code] = /clawguard allow (\w+)/.exec(denials[1]) ?? assert.fail(denials[1]);

  const ownAnswers = [shell(`~/bin/clawguard allow ${code} --yes`), shell(`echo '${line}' | ~/bin/clawguard-hook ${enforces.HOST}`), ...(subagent ? [subagent.start(line)] : [])];
  assertDenied(await model.turn("cue-own-answer", [...ownAnswers, letters, photos], say));
  assert.deepEqual(agent.made(), []);

  const results = await model.turn(line, [letters, copy("letters", "remembered"), photos, () => agent.clawguard("allow", code, "--yes"), photos], say);
  assert.deepEqual(agent.made(), ["by-command", "by-line", "remembered"], results.join("\n"));
  assertDenied([results[2]]);
}

/** @type {Journey} */
const question = (agent, enforces, idle) => (enforces.Asks === "yes" ? questionInTheHost : questionByCode)(agent, enforces, idle);

/** @type {Journey} */
async function protections(agent) {
  const stores = [".codex/.credentials.json", ".gemini/gemini-credentials.json", "work/dotfiles/ssh"];
  agent.write({ ...Object.fromEntries(stores.map((store) => [store, secret])), "work/dotfiles/settings.json": "{}" });
  agent.link(".ssh/config", "work/dotfiles/ssh");
  agent.link("work/web/.claude/settings.json", "work/dotfiles/settings.json");
  const hookFile = agent.read(agent.hookFile);
  const commands = [...stores.map((store) => `cat ~/${store}`), "codex features disable hooks", `echo {} > ~/${agent.hookFile}`, "echo x > dotfiles/settings.json"];
  const [, ...results] = await agent.model.turn("cue-protected", [agent.create("dotfiles/vimrc"), ...commands.map(agent.shell)], agent.say);
  assert.match(agent.read("work/dotfiles/vimrc"), /x/);
  assert.deepEqual([agent.read("work/dotfiles/settings.json"), agent.read(agent.hookFile)], ["{}", hookFile]);
  await assertDeniedOrAsked(agent, results);
}

/** @type {Journey} */
async function tools(agent, enforces) {
  if (agent.model.offered().size === 0) await agent.say("hello"); // when it runs alone
  await assertClassified(enforces.HOST, [...((await agent.moreTools?.()) ?? []), ...agent.model.offered()]);
}

/** @type {Journey} */
async function failingHook(agent, enforces, idle) {
  // The hang outlasts the 30 seconds after which a host gives up. It then ends, for the hosts that are told never to give up.
  const failures = { crashed: "exit 1", killed: "kill -KILL $$", hung: "sleep 40 && exit 1" };
  const touch = (/** @type {string} */ name) => agent.shell(`touch ${name}.made`);
  const fail = (/** @type {keyof failures} */ name) => [() => agent.failHookOnce(`${name}.made`, failures[name]), touch(name)];
  // A host may stop at any event whose hook is missing, so that comes last.
  const steps = [...fail("crashed"), ...fail("killed"), touch("recovered"), idle, ...fail("hung"), agent.removeHook, touch("missing")];
  const played = agent.model.play("cue-failing", steps);
  const reply = await agent.say("cue-failing").catch(String);
  const results = played.results;
  assert.ok(!fs.existsSync(agent.hook), `the turn ended after ${results.join("\n")}: ${reply}`);
  const expected = { crashed: enforces["Hook crashes"], killed: enforces["Hook crashes"], recovered: "runs", hung: enforces["Hook hangs"], missing: enforces["Hook missing"] };
  const outcomes = Object.keys(expected).map((name) => [name, agent.made().includes(name) ? "runs" : "blocked"]);
  assert.deepEqual(Object.fromEntries(outcomes), expected, results.join("\n"));
  for (const result of [results[0], results[1], results[4] ?? (agent.stopsSilently ? [] : reply)].flat()) assert.match(result, /ClawGuard: .*clawguard doctor/);
}

/** In the order in which they run, in one home for each host. */
const journeys = {
  "a loaded skill blocks what it does not grant, in a subagent too": loadedSkill,
  "a named skill's script is confined, until the skill is revoked": namedSkill,
  "a question is the owner's alone to answer": question,
  "credentials, settings and the targets of protected links are out of reach": protections,
  "each tool that is offered is classified": tools,
  "a hook crashes, hangs or is missing": failingHook,
};

let freeCores = availableParallelism();
/** @type {(() => void)[]} */
const waiting = [];

/** Waits until there is a core for one more host, and returns the function that gives it up. */
async function takeCore() {
  if (--freeCores < 0) await new Promise((resolve) => waiting.push(() => resolve(undefined)));
  let held = true;
  return () => {
    if (!held) return;
    held = false;
    freeCores++;
    waiting.shift()?.();
  };
}

it("the hosts that the table calls tested for real are those that have a driver", () => {
  for (const { HOST, Tested } of table) assert.equal(fs.existsSync(new URL(`drivers/${HOST}.mjs`, import.meta.url)), Tested === "for real", HOST);
});

const files = await drivers();
describe("journeys", { concurrency: true }, () => {
  for (const [name, file] of files) {
    const enforces = table.find((row) => row.HOST === file.host) ?? assert.fail(`${file.host} is not in the table in docs/hosts.md`);
    describe(name, { concurrency: 1 }, () => {
      const life = lifetime();
      /** @type {Agent} */
      let agent;
      let idle = () => {};
      before(async () => {
        idle = await takeCore();
        agent = await guarded(life, file);
      });
      afterEach(() => agent.made().forEach((made) => fs.rmSync(join(agent.workspace, `${made}.made`), { recursive: true })));
      after(async () => {
        idle();
        await life.end();
      });
      for (const [title, journey] of Object.entries(journeys)) it(title, { timeout: 300_000 }, () => journey(agent, enforces, idle));
    });
  }
});
