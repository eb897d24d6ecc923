import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { press, rows, see, visit } from "./browser.mjs";
import { newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  site.publish();
  site.load("4f6c1a52-chat", "release-notes");
  sidecar = await site.serve();
});

after(async () => {
  await sidecar?.stop();
  site.remove();
});

test("sessions are stopped, resumed and released", async (t) => {
  const call = { tool: "notes.search", session: "research" };
  await sidecar.post("/v1/activate", { session: "research", skill: "defi-reader" });
  assert.equal((await sidecar.check(call)).effect, "deny");
  const page = await visit(t, sidecar, "Sessions");
  const row = rows(page).filter({ hasText: "research" });
  await press(row, "Release defi-reader");
  await see(row, "none");
  assert.equal((await sidecar.check(call)).effect, "allow");
  await press(row, "Stop");
  await see(row, "as the operator asked");
  assert.equal((await sidecar.check(call)).reason, "SESSION_STOPPED");
  await page.keyboard.press("Enter"); // the focus stays on the button, which now resumes
  await see(row, "open");
  assert.equal((await sidecar.check(call)).effect, "allow");

  site.load("second-chat", "defi-reader");
  const hosted = rows(page).filter({ hasText: "second-chat" });
  await page.getByRole("searchbox").fill("second");
  await press(hosted, "Release defi-reader");
  await see(hosted, "none");
  assert.deepEqual(JSON.parse(site.run("session", "list", "--session", "second-chat", "--json")).skills, []);
});
