import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";
import { open, press, see } from "./browser.mjs";
import { agentToken, newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  sidecar = await site.serve();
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
  const source = fs.readFileSync(new URL("../../internal/console/console.go", import.meta.url), "utf8");
  const routes = [...source.matchAll(/"(GET|POST) (\/api\/\S+)":/g)].map((match) => match.slice(1));
  assert.ok(routes.length > 10);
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
