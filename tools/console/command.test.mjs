// `clawguard console`, and `hub serve --console`.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { open, see, visit } from "./browser.mjs";
import { agentToken, newHome } from "./site.mjs";

/** Returns a home whose launch() ends its command with the test. */
function homeFor(t) {
  const site = newHome();
  const started = [];
  t.after(() => Promise.all(started.map((each) => each.stop())).then(site.remove));
  const ending = (start) => async (...args) => started[started.push(await start(...args)) - 1];
  return { ...site, launch: ending(site.launch), serve: ending(site.serve) };
}

/** Makes a program that stands for a browser. link() waits for what it was given. */
function fakeBrowser(site, status = 0) {
  const program = path.join(site.home, "../browser");
  fs.writeFileSync(program, `#!/bin/sh\nprintf %s "$1" > "$0.new"\nmv "$0.new" "$0.link"\nexit ${status}\n`, { mode: 0o700 });
  async function link() {
    while (!fs.existsSync(`${program}.link`)) await sleep(20);
    return fs.readFileSync(`${program}.link`, "utf8");
  }
  return { env: { BROWSER: program }, link };
}

const codeOf = (link) => link.split("=")[1];
const redeem = async (link) => (await fetch(new URL("/signin", link), { method: "POST", body: codeOf(link) })).status;
const heading = (page, name) => page.getByRole("heading", { name, level: 1 }).waitFor();

test("in an empty home it opens My skills, by links that work once, and leaves nothing of a sidecar", async (t) => {
  const site = homeFor(t);
  fs.rmSync(site.home, { recursive: true });
  const browser = fakeBrowser(site);
  const served = await site.launch(["console"], browser.env);
  const link = await browser.link();
  const page = await open(t, link);
  await heading(page, "My skills");
  await see(page, "Strict policy");
  assert.equal(page.url(), `${served.console}/#/mine`);
  const token = await page.evaluate(() => sessionStorage.getItem("clawguard-token"));
  assert.ok(!(link + served.output()).includes(token));
  for (const bearer of ["", agentToken, codeOf(link), codeOf(served.signIn)]) {
    assert.equal((await fetch(`${served.console}/api/status`, { headers: { Authorization: `Bearer ${bearer}` } })).status, 401);
  }
  await page.getByRole("link", { name: "Approvals" }).click();
  await see(page, "clawguard serve --console");

  const fromHistory = await open(t, link);
  await see(fromHistory, "has been used already");
  await fromHistory.getByLabel("Operator's token").fill(served.signIn);
  await fromHistory.keyboard.press("Enter");
  await heading(fromHistory, "My skills");
  assert.equal(await redeem(served.signIn), 401);
  assert.deepEqual(await served.stop(), [0, null]);
  await see(page, "Unreachable");
  const left = fs.existsSync(site.home) ? fs.readdirSync(site.home) : [];
  assert.deepEqual(left.filter((name) => /serve|sidecar|console|keys|audit/.test(name)), []);
});

test("the link of a browser that fails is withdrawn", async (t) => {
  const site = homeFor(t);
  const browser = fakeBrowser(site, 3);
  const served = await site.launch(["console"], browser.env);
  while (!served.output().includes("No browser was opened")) await sleep(20, undefined, { signal: t.signal });
  assert.equal(await redeem(await browser.link()), 401);
  assert.equal(await redeem(served.signIn), 200);
});

test("beside a sidecar it opens that one's console, and not once that has gone", async (t) => {
  const site = homeFor(t);
  const supplied = "the-operators-own-token";
  const sidecar = await site.serve({ CLAWGUARD_CONSOLE_TOKEN: supplied });
  await sidecar.check({ tool: "shop.buy", session: "shop" });
  const served = await site.launch(["console", "--no-browser"]);
  assert.deepEqual([served.console, served.sidecar, await served.closed], [sidecar.console, true, [0, null]]);
  const page = await visit(t, served, "Approvals");
  await see(page.getByRole("article"), "shop.buy");
  assert.notEqual(await page.evaluate(() => sessionStorage.getItem("clawguard-token")), supplied);
  assert.equal(await redeem(served.signIn), 401);

  await sidecar.stop();
  fs.mkdirSync(path.join(site.home, "console"));
  fs.writeFileSync(path.join(site.home, "console/url"), sidecar.console); // as a kill would leave it
  assert.equal((await site.launch(["console", "--no-browser"])).sidecar, false);
});

test("a hub serves its home's console, or does not start", async (t) => {
  const site = homeFor(t);
  const hub = (address) => site.launch(["hub", "serve", "--listen", "127.0.0.1:0", "--team", "acme", "--admin", "ann", "--console", address]);
  const served = await hub("127.0.0.1:0");
  const page = await open(t, served.signIn);
  await see(page.locator(".checks"), "Hub OK");
  assert.deepEqual(await served.stop(), [0, null]);
  await assert.rejects(hub("nonsense"), /the console's address nonsense: want a host and a port/);
});
