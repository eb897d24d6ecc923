import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";
import { open, press, see } from "./browser.mjs";
import { agentToken, markup, newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  site.publish();
  site.load("4f6c1a52-chat", "release-notes");
  sidecar = await site.serve();
  for (let i = 0; i < 30; i++) await sidecar.check({ skill: "defi-reader", tool: "wallet.transfer", session: "portfolio", principal: "treasury-bot" });
  for (const tool of ["Bash", markup]) await sidecar.check({ skill: "release-notes", tool, params: { command: "git push" }, session: "release" });
});

after(async () => {
  await sidecar?.stop();
  site.remove();
});

test("the link signs in, and leaves the token in neither the address nor a cookie", async (t) => {
  const page = await open(t, sidecar.signIn);
  await see(page, "Enforcing");
  assert.equal(page.url(), `${sidecar.console}/`);
  assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });
  assert.equal(sidecar.output().split(sidecar.signIn.split("=")[1]).length, 2, "the token is printed once");
  await page.reload();
  await press(page, "Sign out");
  await page.reload();
  await page.getByLabel("Operator's token").fill(agentToken);
  await page.keyboard.press("Enter");
  await see(page, "That token was refused");
  await page.getByLabel("Operator's token").fill(` ${sidecar.signIn} `);
  await page.keyboard.press("Enter");
  await see(page, "Enforcing");
});

test("an agent reaches nothing of the console, and cannot approve itself", async () => {
  const call = { tool: "shop.buy", session: "self" };
  const { approval } = await sidecar.check(call);
  const operator = sidecar.signIn.split("=")[1];
  const status = (door, token, method, path, approved = true) => new Promise((resolve, reject) => {
    const request = http.request({ ...door, method, path, headers: { Authorization: `Bearer ${token}` } }, (reply) => resolve(reply.resume().statusCode));
    request.on("error", reject).end(method === "POST" ? JSON.stringify({ id: approval, approved }) : undefined);
  });
  const [operators, agents] = [sidecar.console, sidecar.url].map((url) => ({ host: "127.0.0.1", port: new URL(url).port }));
  const routes = [...["status", "skills", "skill", "diff", "violations", "sessions", "asks"].map((name) => ["GET", `/api/${name}`]),
    ...["asks/answer", "asks/refuse", "sessions/stop", "sessions/release", "try"].map((name) => ["POST", `/api/${name}`])];
  for (const route of routes) {
    for (const token of [agentToken, ""]) assert.equal(await status(operators, token, ...route), 401, route[1]);
    for (const door of [agents, { socketPath: sidecar.socket }]) {
      for (const token of [agentToken, operator]) assert.equal(await status(door, token, ...route), 404, route[1]);
    }
  }
  assert.equal(await status(agents, operator, "POST", "/v1/check"), 401);
  assert.equal((await sidecar.check(call)).approval, approval, "it still waits");
  assert.equal(await status(operators, operator, "POST", "/api/asks/answer", false), 200);
  assert.notEqual((await sidecar.check(call)).effect, "allow");
});

test("every view fits a narrow screen and a wide one, in both themes", async (t) => {
  await sidecar.check({ tool: "Bash", params: { command: "kubectl rollout restart deployment/web", description: "Restart\u202E the site\nin staging" }, session: "deploy", principal: "ops-bot" });
  const views = { violations: "Page 1", approvals: "Approve once", sessions: "claude-code", skills: "of 4", "skill?name=defi-reader&version=2": "Wider", "try?skill=release-notes": "No call yet" };
  for (const [colorScheme, background] of [["light", "rgb(245, 246, 249)"], ["dark", "rgb(14, 16, 22)"]]) {
    const page = await open(t, sidecar.signIn, { colorScheme });
    const painted = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    assert.equal(await painted(), background);
    for (const [view, text] of Object.entries(views)) {
      await page.goto(`${sidecar.console}/#/${view}`);
      await see(page, text);
      if (view.startsWith("try")) await press(page, "Read a key").then(() => see(page, "Reason"));
      for (const width of [360, 1280]) {
        await page.setViewportSize({ width, height: 800 });
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${view} at ${width}`);
        if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${view.split("?")[0]}-${colorScheme}-${width}.png`) });
      }
    }
    await press(page, "Theme");
    await page.reload();
    assert.notEqual(await painted(), background);
  }
});

test("a supplied token is never printed, and an empty or failing sidecar says so", async (t) => {
  const bare = newHome();
  const token = "the-operators-own-token";
  await assert.rejects(bare.serve({ CLAWGUARD_CONSOLE_TOKEN: agentToken }), /could approve itself/);
  const own = await bare.serve({ CLAWGUARD_CONSOLE_TOKEN: token });
  t.after(() => own.stop().then(bare.remove));
  const page = await open(t, `${own.console}/#/skills`);
  await page.getByLabel("Operator's token").fill(token);
  await press(page, "Sign in");
  await see(page, "No skill is published");
  await page.getByRole("link", { name: "Violations" }).click();
  await see(page, "No violations in this period");
  fs.writeFileSync(path.join(bare.home, "policy.d/policy.yaml"), "rules: 7");
  await see(page, "Denying calls");
  await own.stop();
  await see(page, "Unreachable");
  await see(page.getByRole("alert"), "The console does not answer");
  assert.ok(!own.output().includes(token));
});
