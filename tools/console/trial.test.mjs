import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { fits, press, rows, see, visit } from "./browser.mjs";
import { newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  site.publish();
  sidecar = await site.serve();
});

after(async () => {
  await sidecar?.stop();
  site.remove();
});

test("a call is tried, and nothing is recorded", async (t) => {
  const recorded = () => site.run("audit", "list", "--json").split("\n").length;
  const before = recorded();
  const page = await visit(t, sidecar, "Try a call");
  const verdict = page.locator(".verdict");
  await page.getByLabel("Skill").fill("release-notes");
  await press(page, "Run a command");
  await see(verdict, "allow");
  await page.getByLabel("Parameters").fill('{"command": "git log; git push"}');
  await page.keyboard.press("Control+Enter");
  await see(rows(page).filter({ hasText: "git push" }), "deny");
  await press(page, "Fetch a page");
  await see(verdict, "WebFetch(domain:HOST)");
  assert.doesNotMatch(await verdict.innerText(), /domain:\)/, "no advice names an empty host");
  await page.getByLabel("Parameters").fill("{command: 1}");
  await press(page, "Judge");
  await see(page.getByRole("alert"), "must be a JSON object");
  assert.equal(recorded(), before);
});

test("in audit mode a denied call would run, unless a protection denies it", async (t) => {
  const auditing = await site.serve({}, "--mode", "audit", "--socket", path.join(site.home, "audit.sock"));
  t.after(auditing.stop);
  const page = await visit(t, auditing, "Try a call");
  await page.getByLabel("Skill").fill("defi-reader");
  await page.getByLabel("Tool").fill("wallet.transfer");
  await press(page, "Judge");
  assert.match(await page.locator(".verdict.warn").innerText(), /Would run.*In audit mode.*would be denied/is);
  assert.equal((await auditing.check({ skill: "defi-reader", tool: "wallet.transfer" })).effect, "allow");
  await fits(page, "try");
  await page.getByLabel("Tool").fill("Read");
  await page.getByLabel("Parameters").fill(JSON.stringify({ file_path: path.join(site.home, "config.yaml") }));
  await press(page, "Judge");
  await see(page.locator(".verdict.bad"), "part of the guard itself");
});

test("an answer never stays beside edited fields, even one that comes late", async (t) => {
  const page = await visit(t, sidecar, "Try a call");
  for (const name of ["Skill", "Tool", "Parameters", "Principal", "Source"]) {
    await press(page, "Run a command");
    await page.locator(".verdict").waitFor();
    await page.getByLabel(name).press("x");
    assert.equal(await page.locator(".verdict").count(), 0, name);
  }
  const held = new Promise((resolve) => page.route("**/api/try", resolve));
  await press(page, "Run a command");
  await page.getByLabel("Tool").fill("Write");
  await Promise.all([page.waitForEvent("requestfinished", (request) => request.url().endsWith("/try")), (await held).continue()]);
  await page.getByLabel("Source").focus();
  await see(page, "The call has changed");
  await page.reload();
  assert.equal(await page.getByLabel("Tool").inputValue(), "Write");
});

test("the version in force is judged, and named", async (t) => {
  const alone = await site.console({}, "--listen", "127.0.0.1:0");
  t.after(alone.stop);
  const log = () => fs.readFileSync(path.join(site.home, "audit/violations.jsonl"), "utf8");
  await sidecar.check({ skill: "defi-reader", tool: "wallet.swap" });
  const recorded = log();
  for (const served of [sidecar, alone]) {
    const page = await visit(t, served, "Try a call");
    await page.getByLabel("Tool").fill("wallet.swap");
    for (const [skill, effect, under] of [["defi-reader", "deny", /version 1, which is in force/], ["defi-reader@2", "allow", /version 2, which you named/]]) {
      await page.getByLabel("Skill").fill(skill);
      await press(page, "Judge");
      await see(page, under);
      assert.equal(await page.locator(".verdict strong").textContent(), effect);
    }
  }
  assert.equal(log(), recorded);
});
