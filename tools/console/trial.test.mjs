import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { press, rows, see, visit } from "./browser.mjs";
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
  await page.getByLabel("Parameters").fill("{command: 1}");
  await press(page, "Judge");
  await see(page.getByRole("alert"), "must be a JSON object");
  assert.equal(recorded(), before);
});
