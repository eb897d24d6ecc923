import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { fits, press, rows, see, visit } from "./browser.mjs";
import { anvil } from "./faults.mjs";
import { markup, newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  site.publish();
  sidecar = await site.serve();
  for (let i = 0; i < 30; i++) await sidecar.check({ skill: "defi-reader", tool: "wallet.transfer", session: "portfolio", principal: "treasury-bot" });
  for (const tool of ["Bash", markup]) await sidecar.check({ skill: "release-notes", tool, params: { command: "git push" }, session: "release" });
});

after(async () => {
  await sidecar?.stop();
  site.remove();
});

test("violations are charted, filtered and paged, and stay text", async (t) => {
  const page = await visit(t, sidecar, "Violations");
  await see(page, markup);
  assert.equal(await page.locator("main img, tbody b").count(), 0);
  await page.getByRole("combobox", { name: "Skill" }).selectOption("defi-reader");
  await see(page, "Page 1 of 2 · 30 violations");
  assert.equal(await rows(page).count(), 25);
  assert.match(await rows(page).first().innerText(), /wallet\.transfer.*IN_BLOCKED_TOOLS.*blocked.*(pending|sealed|anchored)/s);
  await press(page, "Older");
  await see(page, "Page 2");
  assert.equal(await rows(page).count(), 5);
  await page.locator(".plot").focus();
  await see(page, /From .*: \d+ blocked, 0 ran/);
  await page.keyboard.press("Home");
  await see(page, ": 0 blocked, 0 ran");
  await page.reload();
  await see(page, "Page 2 of 2 · 30 violations");
  await page.goto(`${sidecar.console}/#/violations?skill=absent`);
  await see(page, "No violation matches");
});

const figure = async (page, name) => Number(await page.locator(".figures .panel").filter({ hasText: name }).locator("strong").innerText());

/** Starts a sidecar on a home of the test's own. */
async function ownSidecar(t, home, env) {
  const served = await home.serve(env);
  t.after(() => served.stop().then(home.remove));
  return served;
}

const readKey = (n) => ({ tool: "Read", params: { file_path: `~/.ssh/key${n}.` } });

test("a page is in the address, and new records move none of its rows", async (t) => {
  const page = await visit(t, sidecar, "Violations");
  await press(page, "Older");
  await see(page, "Page 2 of 2 · 32 violations");
  assert.match(page.url(), /page=2/);
  const shown = await rows(page).locator("td:first-child").allInnerTexts();
  await sidecar.check(readKey(1));
  await page.reload();
  await see(page, "Page 2 of 2 · 33 violations");
  assert.deepEqual(await rows(page).locator("td:first-child").allInnerTexts(), shown);
  await press(page, "Newer");
  await see(page, "protect-credentials");
  assert.doesNotMatch(page.url(), /page=|until=/);
  await page.goto(`${sidecar.console}/#/violations?page=9`);
  await see(page, "Page 2 of 2");
  assert.match(page.url(), /page=2/);
});

test("seven reasons add up, each is explained, and rows with no skill or agent are filtered", async (t) => {
  await sidecar.check(readKey(2));
  await sidecar.check({ skill: "shouty", tool: "Read", params: { file_path: "notes.md" } });
  await sidecar.check({ skill: "absent", tool: "Read", params: { file_path: "notes.md" } });
  await sidecar.check({ skill: "release-notes", tool: "wallet.transfer" });
  await sidecar.check({ skill: "release-notes", tool: "Bash", params: { command: "git log 'unclosed" } });
  await sidecar.check({ skill: "release-notes", tool: "Read", params: { file_path: "/srv/plans.md" } });
  const page = await visit(t, sidecar, "Violations");
  await see(page, "Rule S-01: a call that cannot be checked is denied");
  const counts = (await page.locator(".shares b").allInnerTexts()).map(Number);
  assert.ok(counts.length >= 7, await page.locator(".shares").innerText());
  assert.equal(counts.reduce((sum, n) => sum + n), await figure(page, "Violations"));
  assert.ok((await page.locator(".shares small").allInnerTexts()).every(Boolean));
  await fits(page, "violations");

  const records = site.run("audit", "list", "--json").trim().split("\n").map((line) => JSON.parse(line));
  for (const [label, key] of [["Skill", "skillId"], ["Agent", "agentId"]]) {
    const without = records.filter((record) => !record[key]).length;
    await page.getByRole("combobox", { name: label }).selectOption(`(no ${label.toLowerCase()})`);
    await page.reload();
    await see(page, `Page 1 of 1 · ${without} violation`);
    assert.equal(await rows(page).count(), without);
    await press(page, "Clear filters");
    await see(page, "Page 1 of 2");
  }
});

test("an altered sealed line and a removed unsealed one are warned of, and are neither green nor Blocked", async (t) => {
  const home = newHome();
  const served = await ownSidecar(t, home);
  await served.check(readKey(0));
  const page = await visit(t, served, "Violations");
  await see(rows(page), "anchored");
  // Having just shipped, the sidecar leaves these unsealed for half a minute.
  for (const n of [1, 2, 3]) await served.check(readKey(n));
  const journal = path.join(home.home, "audit/violations.jsonl");
  const lines = fs.readFileSync(journal, "utf8").split(/(?<=\n)/);
  fs.writeFileSync(journal, lines.with(0, lines[0].replace("key0", "keyX")).toSpliced(2, 1).join(""));

  const warnings = (await home.start("audit", "list")).stderr.match(/(?<=warning: ).*/g);
  assert.equal(warnings.length, 2);
  for (const warning of warnings) await see(page.getByRole("alert"), warning.replaceAll("`", ""));
  assert.deepEqual([await figure(page, "Violations"), await figure(page, "Blocked"), await figure(page, "altered or lost")], [4, 2, 2]);
  await fits(page, "violations-damaged");
  await press(page, "Show only those");
  await see(page, "Page 1 of 1 · 2 violations");
  assert.deepEqual(await rows(page).locator("td:last-child").allInnerTexts(), ["missing", "redacted"]);
  assert.equal(await rows(page).locator(".good").count(), 0);
});

test("while the chain hangs or fails the page says so, and rows keep their log and do not turn sealed", async (t) => {
  const chain = await anvil(t);
  const home = newHome({ ZG_CHAIN_RPC: chain.url, ZG_PRIVATE_KEY: chain.keys[0], CLAWGUARD_AUDIT_KEY: chain.keys[1] });
  await home.start("deploy", "--dev-ens");
  const served = await ownSidecar(t, home);
  await served.check(readKey(0));
  await home.start("audit", "sync");
  const page = await visit(t, served, "Violations");
  await see(rows(page), "anchored");
  const log = () => rows(page).locator("small[title]").getAttribute("title");
  const id = await log();
  for (const fault of [chain.hang, chain.fail]) {
    fault();
    await press(page, "Refresh");
    await see(page.getByRole("alert"), "The chain cannot be read");
    assert.deepEqual([await rows(page).locator("td:last-child").innerText(), await log()], ["unconfirmed", id]);
    assert.equal(await page.locator("main .good").count(), 0);
    if (fault === chain.hang) await fits(page, "violations-no-chain");
    chain.slow(50);
    await press(page, "Refresh");
    await see(rows(page), "anchored");
    assert.equal(await page.getByText("The chain cannot be read").count(), 0);
  }
  chain.pass();
});
