// What every view does when something cannot be read, and the status beside the menu.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { fits, open, press, rows, see, visit } from "./browser.mjs";
import { anvil, freePort, proxy, redis } from "./faults.mjs";
import { newHome } from "./site.mjs";

/** Waits for a command to start, and ends it and its home with the test. */
async function running(t, site, starting) {
  const served = await starting;
  t.after(() => served.stop().then(site.remove));
  return served;
}

const headline = (page, text) => see(page.locator(".headline"), text);

/** Makes a server hang, fail and then answer slowly. The status must follow, and must itself keep answering. */
async function statusFollows(page, server, name, { bad, good }) {
  const check = page.locator(".checks li").filter({ hasText: new RegExp(`^${name}`) });
  await headline(page, good);
  server.hang();
  await see(check, /slow|failing/);
  assert.equal(await page.locator(".headline .good").count(), 0);
  server.fail();
  await headline(page, bad);
  assert.match(await check.innerText(), /127\.0\.0\.1/);
  await fits(page, `status-${name}`);
  server.slow(50);
  await headline(page, good);
  server.pass();
}

// These mostly wait for the next poll.
describe("the status is not green while a server hangs or fails", { concurrency: true }, () => {
  test("the chain", async (t) => {
    const chain = await anvil(t);
    const site = newHome({ ZG_CHAIN_RPC: chain.url });
    const page = await visit(t, await running(t, site, site.serve()), "Try a call");
    await statusFollows(page, chain, "Chain", { good: "Enforcing", bad: "Chain is failing" });
  });

  test("the hub", async (t) => {
    const [admin, member, port] = [newHome(), newHome(), await freePort()];
    const hub = await proxy(t, `https://127.0.0.1:${port}`);
    await running(t, admin, admin.launch(["hub", "serve", "--listen", `127.0.0.1:${port}`, "--url", hub.url, "--admin", "ann"]));
    await member.start("join", JSON.parse((await admin.start("hub", "invite", "bob", "--json")).stdout).link, "--yes");
    const page = await visit(t, await running(t, member, member.console()), "Try a call");
    await statusFollows(page, hub, "Hub", { good: "Strict policy", bad: "Hub is failing" });
  });

  test("Redis, and its views give the cause", async (t) => {
    const [store, site] = [await redis(t), newHome()];
    const sidecar = await running(t, site, site.serve({}, "--redis", store.url));
    await statusFollows(await visit(t, sidecar, "Try a call"), store, "Redis", { good: "Enforcing", bad: "Denying calls" });
    store.fail();
    const page = await open(t, sidecar.signIn);
    for (const view of ["sessions", "approvals", "violations"]) {
      await page.goto(`${sidecar.console}/#/${view}`);
      await see(page.getByRole("alert"), `the Redis at 127.0.0.1:${store.port}`);
      assert.doesNotMatch(await page.locator("main").innerText(), /No agent has called yet|Nothing is waiting|No violations|Reading/, view);
    }
    store.pass();
  });
});

test("a bad period, page or view in the address shows its cause, and a way out", async (t) => {
  const site = newHome();
  const served = await running(t, site, site.console());
  const page = await open(t, served.signIn);
  for (const [address, cause] of [["violations?period=2h", /"2h" is not a period/], ["violations?page=x", /page/], ["skills?page=-1", /page/], ["mine?page=0", /page/]]) {
    await page.goto(`${served.console}/#/${address}`);
    await see(page.getByRole("alert").locator("p"), cause);
    assert.doesNotMatch(await page.locator("main").innerText(), /Reading/);
    await page.getByRole("link", { name: "Reset the address" }).click();
    await see(page, "As of");
    assert.equal(await page.getByRole("alert").count(), 0);
  }
  for (const address of ["/absent", "/constructor?x=1", "nonsense", "/%E0%A4%A"]) {
    await page.goto(`${served.console}/#${address}`);
    await see(page, `There is none called #${address.split("?")[0]}`);
  }
  fs.writeFileSync(path.join(site.home, "policy.d/policy.yaml"), "rules: 7");
  await headline(page, "Denying calls");
  await see(page.locator(".checks"), "policy.yaml");
});

test("a request that hangs times out, what was shown is marked as old, and a time shows its year", async (t) => {
  const site = newHome();
  const sidecar = await running(t, site, site.serve());
  await sidecar.check({ tool: "Read", params: { file_path: "~/.ssh/id_ed25519" } });
  const page = await open(t, sidecar.signIn);
  const time = rows(page).locator("time");
  const year = new RegExp(`\\b${new Date().getFullYear()}\\b`);
  assert.doesNotMatch(await time.innerText(), year);
  await page.keyboard.press("Tab"); // as only a keyboard's focus is shown
  await time.focus();
  assert.match(await time.evaluate((element) => getComputedStyle(element, "::after").content), year);

  await page.clock.install({ time: Date.now() + 366 * 24 * 3600 * 1000 });
  await page.reload();
  assert.match(await time.innerText(), year);
  const listing = "**/api/violations*";
  const held = new Promise((resolve) => page.route(listing, resolve));
  await press(page, "Refresh");
  await held;
  await Promise.all([page.waitForRequest(/api\/status\?fresh/), page.clock.fastForward(5000)]); // the status is asked again at once
  await see(page, "still reading");
  await page.clock.fastForward(30000);
  assert.match(await page.getByRole("alert").innerText(), /Cannot read the log. What is shown is from before.*no answer in 30 seconds/s);
  assert.equal(await page.locator("[data-stale] tbody tr").count(), 1);
  await page.unroute(listing);
  await page.getByRole("button", { name: "Try again" }).press("Enter");
  await page.getByRole("alert").waitFor({ state: "detached" });
});
