import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { rows, see, visit } from "./browser.mjs";
import { markup, newHome } from "./site.mjs";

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

test("skills show versions, badges and diffs, and looking accepts nothing", async (t) => {
  const page = await visit(t, sidecar, "Skills");
  await see(rows(page).filter({ hasText: markup }), "revoked");
  await see(rows(page).filter({ hasText: "release-notes" }), "by its own publisher");
  await page.getByRole("searchbox").fill("Token Prices");
  await see(page, "1–1 of 1");
  await see(page, "2 waits for update");
  await page.getByRole("link", { name: "defi-reader" }).click();
  await see(page, "+ allows wallet.swap");
  assert.equal(await page.locator(".verdict strong").innerText(), "Wider");
  await page.locator("summary").click();
  await see(page, "+- wallet.swap");
  await page.getByRole("combobox", { name: /^Version/ }).selectOption("1");
  await see(page, "Not wider");
  assert.equal(JSON.parse(site.run("inspect", "defi-reader", "--json")).version, 1);
  await page.goto(`${sidecar.console}/#/skill?name=absent&version=1`);
  assert.match(await page.getByRole("alert").innerText(), /absent.* not published/);
});
