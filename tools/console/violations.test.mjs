import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { press, rows, see, visit } from "./browser.mjs";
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
  await see(page, "Page 1 · 30 violations");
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
  await see(page, "Page 1 · 30 violations");
  await page.goto(`${sidecar.console}/#/violations?skill=absent`);
  await see(page, "No violation matches");
});
