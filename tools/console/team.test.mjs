// The Team view, on a real hub that stands behind a proxy. ada is an admin, dana a publisher and lee a member.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fits, open, press, see, visit } from "./browser.mjs";
import { freePort, proxy } from "./faults.mjs";
import { markup, newHome } from "./site.mjs";

const region = (page, name) => page.getByRole("region", { name, exact: true });
const rowOf = (scope, text) => scope.locator("tbody tr").filter({ hasText: text });
const tab = (page, name) => press(page.getByRole("group", { name: "Part of the team" }), name);
const green = (page) => page.locator("main .good");

function write(home, name, text) {
  const file = path.join(home.home, "..", name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}
const skill = (home, folder, text) =>
  path.dirname(write(home, `${folder}/SKILL.md`, `---\nname: ${path.basename(folder)}\ndescription: Helps.\nallowed-tools: Read\n---\n${text}\n`));
const rules = (resource) => `version: 1\ndefaults: {effect: allow}\nrules:\n  - {id: no-payroll, effect: deny, action: fs.read, resource: "${resource}"}\n`;

test("the Team view", async (t) => {
  const homes = [newHome(), newHome(), newHome(), newHome()];
  const [host, ada, dana, lee] = homes;
  const port = await freePort();
  const gate = await proxy(t, `https://127.0.0.1:${port}`);
  const consoles = [];
  let stopHub = async () => {};
  t.after(async () => {
    await Promise.all([stopHub(), ...consoles.map((served) => served.stop())]);
    for (const home of homes) home.remove();
  });
  async function startHub() {
    const args = ["--home", host.home, "hub", "serve", "--json", "--listen", `127.0.0.1:${port}`, "--url", gate.url, "--team", "acme", "--admin", "root"];
    const child = spawn(process.env.CLAWGUARD, args, { env: { HOME: path.dirname(host.home) }, stdio: ["ignore", "pipe", "ignore"] });
    const closed = once(child, "close");
    stopHub = () => (child.kill(), closed);
    await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => assert.fail("the hub did not start"))]);
  }
  const serve = async (home) => consoles[consoles.push(await home.serve()) - 1];
  async function join(home, name) {
    const { stdout } = await host.start("hub", "invite", name, "--json");
    await home.start("join", JSON.parse(stdout).link, "--yes");
  }
  /** Has a sidecar deny calls, and sends those violations. */
  async function violate(home, served, ...files) {
    for (const file of files) {
      const denied = async () => (await served.check({ skill: "notes", tool: "Read", params: { file_path: `payroll/${file}` } })).effect === "deny";
      for (let tries = 0; !(await denied()); tries++) {
        assert.ok(tries < 200, "the sidecar has not taken up the team's policy");
        await setTimeout(100);
      }
    }
    await home.start("audit", "sync");
  }

  await startHub();
  const [adas, lees] = [await serve(ada), await serve(lee)];

  await t.test("says how to start or join a team, and follows the home when it does", async (t) => {
    const page = await visit(t, adas, "Team");
    await see(page, "clawguard hub serve --listen");
    await see(page, "clawguard join");
    await fits(page, "team-none");
    await join(ada, "ada:admin");
    await press(page, "Refresh");
    await see(page, "Confirmed by the hub");
    await tab(page, "Skills");
    await see(page, "The team has no skill yet");
    await tab(page, "Policy");
    await see(page, "clawguard policy publish");
    await tab(page, "Violations");
    await see(page, "No violation has reached the hub");
  });

  await join(dana, "dana:publisher");
  await join(lee, "lee");
  await ada.start("hub", "invite", "kim");
  await ada.start("policy", "publish", write(ada, "team.yaml", rules("./old/**")));
  await dana.start("publish", skill(dana, "notes", "One."));
  await dana.start("add", "notes", "--yes", "--dir", "skills");
  await ada.start("policy", "publish", write(ada, "team.yaml", `# ${markup}\n${rules("./payroll/**")}`));
  await ada.start("publish", skill(ada, "notes", "Two."));
  await ada.start("adopt", skill(ada, ".claude/skills/pdf", "Reads."), "--yes");
  await ada.start("publish", "pdf", "--yes");
  skill(lee, ".claude/skills/pdf", "Reads.");
  await lee.start("adopt", skill(lee, ".claude/skills/diary", "Private."), "--yes");
  await lee.start("add", "notes", "--yes", "--dir", "skills");
  await violate(lee, lees, "may.csv", `${markup}.csv`);

  await t.test("shows an admin the machines, their versions, the policy's history and the violations", async (t) => {
    const page = await visit(t, adas, "Team");
    const machines = region(page, "Machines");
    await see(rowOf(machines, "lee"), "notes@2");
    await see(rowOf(machines, "lee"), "pdf@1");
    await see(rowOf(machines, "dana"), "version 1");
    assert.match(await machines.locator("tbody tr").last().innerText(), /ada|lee/, "those heard last come last");
    assert.doesNotMatch(await page.locator("main").innerText(), /diary/);
    await see(region(page, "Open links"), "kim");
    await fits(page, "team-members");

    await tab(page, "Skills");
    await see(rowOf(page, "notes"), "1 machine at version 1");
    await see(rowOf(page, "pdf"), "2 machines at version 1");
    await fits(page, "team-skills");
    await page.getByRole("link", { name: "notes" }).click();
    await see(rowOf(region(page, "Machines that have it"), "dana"), "1, installed");
    await fits(page, "team-skill");

    await tab(page, "Policy");
    await see(page, `+# ${markup}`);
    await see(page, /^-.*old/);
    await see(region(page, "Machines under another version"), "dana");
    await fits(page, "team-policy");
    await press(page, "Version 1");
    await see(page, /^\+.*old/);
    await page.reload();
    await see(page, "What version 1 changed");

    await tab(page, "Violations");
    await see(page, "2 violations");
    await press(page, "lee");
    await see(region(page, "Records"), "may.csv");
    assert.equal(await page.locator("main img").count(), 0);
    await fits(page, "team-violations");
    await tab(page, "History");
    await see(page, "curated pdf@1");
    await fits(page, "team-history");

    await page.goto(page.url().replace(/\?.*/, "?tab=violations&period=soon"));
    await see(page, '"soon" is not a period');
  });

  await t.test("shows a member what hub status and hub log do, and says what needs an admin", async (t) => {
    const page = await visit(t, lees, "Team");
    await see(region(page, "Members"), "dana");
    await see(page, "Only an admin sees the team's machines");
    assert.equal(await region(page, "Machines").count(), 0);
    await fits(page, "team-member");
    await tab(page, "Skills");
    await page.getByRole("link", { name: "notes" }).click();
    await see(page, "To revoke it takes an admin");
    assert.equal(await page.getByRole("button", { name: /Revoke/ }).count(), 0);
    await tab(page, "Violations");
    await see(page, "Only an admin sees the team's violations");
    await tab(page, "History");
    await see(page, "published notes@2");
  });

  await t.test("warns of a file of violations that the hub has lost, as audit list does", async (t) => {
    const page = await visit(t, adas, "Team");
    await tab(page, "Violations");
    await see(page, "2 violations");
    const folder = path.join(host.home, "hub/private");
    for (const name of fs.readdirSync(folder)) fs.rmSync(path.join(folder, name));
    await press(page, "Refresh");
    await see(page, "Some violations are left out");
    await see(page, "is missing or damaged");
    await see(page, "0 violations so far");
  });

  await stopHub();
  const backup = path.join(host.home, "../backup");
  fs.cpSync(path.join(host.home, "hub"), backup, { recursive: true });
  await startHub();

  await t.test("revokes by keyboard, after saying that it is for good, and only what was seen", async (t) => {
    const page = await open(t, adas.signIn);
    await page.getByRole("navigation").waitFor();
    await page.goto(page.url().replace(/(#.*)?$/, "#/team?tab=skills&skill=notes"));
    const dialog = page.getByRole("dialog");
    await page.getByRole("button", { name: "Revoke version 1" }).press("Enter");
    await see(dialog, "This is for good");
    await fits(page, "team-revoke");
    await page.keyboard.press("Enter"); // the focus is on Cancel
    await dialog.waitFor({ state: "detached" });
    await page.keyboard.press("Enter");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await see(region(page, "Versions"), "revoked");

    await press(page, "Revoke every version…");
    await ada.start("publish", skill(ada, "notes", "Three."));
    await press(dialog, "Revoke for good");
    await see(dialog, "has been published since you looked");
    await page.keyboard.press("Escape");

    await page.goto(page.url().replace("skill=notes", "skill=pdf"));
    await see(page, "pdf.team");
    await press(page, "Revoke every version…");
    await press(dialog, "Revoke for good");
    await see(region(page, "Versions"), "revoked");
    const { stdout } = await lee.start("hub", "log");
    assert.deepEqual(stdout.match(/ada +revoked.*/g).map((line) => line.replace(/ +/, " ")), ["ada revoked notes@1", "ada revoked every version of pdf"]);
  });

  await t.test("shows the home's copy, its age and the cause, and nothing green, while the hub is at fault", async (t) => {
    const page = await visit(t, adas, "Team");
    await tab(page, "Skills");
    async function rollBack() {
      await stopHub();
      fs.rmSync(path.join(host.home, "hub"), { recursive: true });
      fs.cpSync(backup, path.join(host.home, "hub"), { recursive: true });
      await startHub();
    }
    const faults = [[() => gate.slow(1000), /is slow, or hangs/], [gate.fail, /the network cannot be reached: the hub at/], [gate.hang, /is slow, or hangs/], [rollBack, /has been rolled back/]];
    for (const [cause, words] of faults) {
      gate.pass();
      await press(page, "Refresh");
      await see(page, "Confirmed by the hub");
      await see(rowOf(page, "notes"), "active");
      await cause();
      await press(page, "Refresh");
      await see(page.getByRole("alert"), words);
      await see(page, /This is the home's own copy, last confirmed \d+ seconds? ago/);
      await see(rowOf(page, "notes"), "not confirmed");
      await see(rowOf(page, "notes"), "at revoked version 1");
      assert.equal(await green(page).count(), 0);
    }
    await see(page.locator(".checks"), "has been rolled back");
    await fits(page, "team-rolled-back");
  });
});
