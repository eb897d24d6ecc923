import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fits, press, rows, see, visit } from "./browser.mjs";
import { anvil } from "./faults.mjs";
import { markup, newHome } from "./site.mjs";

async function serve(t, site) {
  const served = await site.serve();
  t.after(() => served.stop().then(site.remove));
  return served;
}

/** Writes a skill that is allowed these tools beside a home, and returns its folder. */
function write(site, id, ...tools) {
  const dir = path.join(site.home, "../written", id);
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(path.join(dir, "SKILL.md"), `## Allowed Tools\n${tools.map((tool) => `- ${tool}\n`).join("")}`);
  return dir;
}

const verdict = (page) => page.locator(".verdict strong").innerText();

test("a skill opens compared with the installed version, from older to newer, and looking accepts nothing", async (t) => {
  const site = newHome();
  site.publish();
  const served = await serve(t, site);
  const page = await visit(t, served, "Skills");
  await see(rows(page).filter({ hasText: markup }), "revoked");
  await see(rows(page).filter({ hasText: "release-notes" }), "by its own publisher");
  await fits(page, "skills");
  await page.getByRole("searchbox").fill("Token Prices");
  await see(page, "1–1 of 1");
  assert.match(await rows(page).innerText(), /1 is installed\s+2 is wider, and waits for update/);
  await page.getByRole("link", { name: "defi-reader" }).click();
  await see(page, "+ allows wallet.swap");
  await see(page, "+- wallet.swap");
  assert.equal(await verdict(page), "Wider");
  await fits(page, "skill");
  await page.getByRole("combobox", { name: /^Version/ }).selectOption("1");
  await page.getByRole("link", { name: "Try version 2" }).waitFor({ state: "detached" });
  await see(page, "From version 1 to 2");
  assert.equal(await verdict(page), "Wider");

  const third = path.join(site.home, "../skills/defi-reader");
  fs.appendFileSync(path.join(third, "SKILL.md"), "\nOnly this line is new.\n");
  site.run("publish", third);
  await page.goto(`${served.console}/#/skill?name=defi-reader&version=3`);
  await see(page, "From version 1 to 3");
  assert.equal(await verdict(page), "Wider");
  await page.getByRole("combobox", { name: "Compared with" }).selectOption("2");
  await see(page, "Not wider");
  assert.equal(JSON.parse(site.run("inspect", "defi-reader", "--json")).version, 1);
  await page.goto(`${served.console}/#/skill?name=absent&version=1`);
  assert.match(await page.getByRole("alert").innerText(), /absent.* not published/);
});

test("the page's number is in the address", async (t) => {
  const site = newHome();
  const folders = Array.from({ length: 26 }, (_, i) => write(site, `skill-${i + 10}`, "quote.get"));
  site.run("publish", ...folders);
  const served = await serve(t, site);
  const page = await visit(t, served, "Skills");
  await press(page, "Next");
  await see(page, "26–26 of 26");
  assert.match(page.url(), /page=2$/);
  await page.reload();
  await see(page, "26–26 of 26");
  await page.goto(`${served.console}/#/skills?page=last`);
  await see(page.getByRole("alert"), "not a page's number");
});

test("on a chain that others publish to", async (t) => {
  const chain = await anvil(t);
  const author = newHome({ ZG_CHAIN_RPC: chain.url, ZG_PRIVATE_KEY: chain.keys[0] });
  t.after(author.remove);
  const publish = (...skill) => author.start("publish", "--yes", write(author, ...skill));
  await author.start("deploy", "--dev-ens");
  await publish("quotes", "quote.get");
  await publish("doomed", "quote.get");
  const site = newHome({ ZG_CHAIN_RPC: chain.url, CLAWGUARD_STORAGE_DIR: path.join(author.home, "storage") });
  fs.cpSync(path.join(author.home, "deployments"), path.join(site.home, "deployments"), { recursive: true });
  await site.start("add", "doomed", "--dir", ".claude/skills", "--yes");
  const served = await serve(t, site);

  await t.test("the list says which version is in force and which waits, and a trial judges the one in force", async (t) => {
    assert.equal((await served.check({ skill: "quotes", tool: "quote.get" })).effect, "allow");
    await publish("quotes", "quote.get", "mail.send");
    const page = await visit(t, served, "Skills");
    assert.match(await rows(page).filter({ hasText: "quotes" }).innerText(), /1 is in force\s+2 is wider, and waits for update/);
    assert.match((await site.start("list", "--published")).stdout, /version 1 is in force; version 2 waits for update/);
    await page.getByRole("link", { name: "quotes" }).click();
    await see(page, "From version 1 to 2");
    await page.getByRole("main").getByRole("link", { name: "Try a call" }).click();
    await page.getByLabel("Tool").fill("mail.send");
    await page.keyboard.press("Enter");
    await see(page, "version 1, which is in force");
    await see(page.locator(".verdict"), "deny");
  });

  await t.test("nothing stays green while the chain hangs or fails, and the list is back as soon as the chain is", async (t) => {
    const page = await visit(t, served, "Skills");
    await page.clock.install();
    await page.reload();
    const row = rows(page).filter({ hasText: "doomed" });
    const colour = () => row.getByText("active").evaluate((pill) => getComputedStyle(pill).color);
    const refresh = () => Promise.all([page.waitForRequest(/api\/skills/), press(page, "Refresh")]);
    await see(page, "As of");
    const green = await colour();

    chain.hang();
    await refresh();
    await page.clock.fastForward(5000);
    await see(page, "still reading");
    assert.notEqual(await colour(), green);
    await page.clock.fastForward(30000);
    await see(page.getByRole("alert"), "no answer in 30 seconds");
    await fits(page, "skills-stalled");
    chain.pass();
    await page.clock.fastForward(2000);
    await page.getByRole("alert").waitFor({ state: "detached" });
    assert.equal(await colour(), green);

    chain.fail();
    await refresh();
    await see(page.getByRole("alert"), "Cannot read the published skills");
    assert.notEqual(await colour(), green);
    await page.getByRole("link", { name: "My skills" }).click();
    await see(row, "unconfirmed");
    await see(page.getByRole("alert"), "as it was last known");
    await page.goBack();
    await see(page.getByRole("alert"), "Cannot read the published skills");

    chain.slow(100);
    await page.clock.fastForward(2000);
    await see(row, "active");
    chain.pass();
    await author.start("revoke", "doomed", "--yes");
    await see(row, "revoked"); // unasked, however long the slow reading took
  });
});
