// Run by scripts/test-console, which builds the binary that CLAWGUARD names.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { agentToken, markup, newHome } from "./site.mjs";

const site = newHome();
let browser, sidecar;

before(async () => {
  site.publish();
  site.load("4f6c1a52-chat", "release-notes");
  sidecar = await site.serve();
  for (let i = 0; i < 30; i++) await sidecar.check({ skill: "defi-reader", tool: "wallet.transfer", session: "portfolio", principal: "treasury-bot" });
  for (const tool of ["Bash", markup]) await sidecar.check({ skill: "release-notes", tool, params: { command: "git push" }, session: "release" });
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  await sidecar?.stop();
  site.remove();
});

/** Opens a tab. The test fails if its page throws, breaks its own policy, or asks another origin for anything. */
async function open(t, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(20000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(address).origin && faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

async function visit(t, view) {
  const page = await open(t, sidecar.signIn);
  await page.getByRole("link", { name: view }).click();
  return page;
}

const see = (scope, text) => scope.getByText(text).first().waitFor();
const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const rows = (page) => page.locator("tbody tr");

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
    ...["asks/answer", "sessions/stop", "sessions/release", "try"].map((name) => ["POST", `/api/${name}`])];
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

test("violations are charted, filtered and paged, and stay text", async (t) => {
  const page = await visit(t, "Violations");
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

test("a person answers by keyboard, and no question moves meanwhile", async (t) => {
  const page = await visit(t, "Approvals");
  await see(page, "Nothing is waiting");
  const cards = page.getByRole("article");
  const answers = [];
  for (const item of ["gift\u202Ecard\u200B", markup, "a lamp"]) {
    answers.push(sidecar.check({ tool: "shop.buy", params: { item, price: 40 }, session: "shop", wait: 60 }));
    await cards.nth(answers.length - 1).waitFor();
  }
  assert.match(await cards.first().innerText(), /gift\\u\{202E\}card\\u\{200B\}.*price\s+40.*\d:\d\d left/s);
  await see(cards.nth(1), markup);
  await page.waitForFunction(() => document.title.startsWith("(3)"));

  const approve = cards.nth(1).getByRole("button", { name: "Approve once", disabled: false });
  const places = () => cards.evaluateAll((all) => all.map((card) => [card.offsetTop, card.offsetHeight]));
  const before = await places();
  await press(cards.first(), "Refuse");
  assert.notEqual((await answers[0]).effect, "allow");
  await approve.focus();
  await sidecar.check({ tool: "shop.buy", session: "impatient", wait: 2 });
  await see(cards.nth(3), "No longer waiting");
  assert.deepEqual((await places()).slice(0, 3), before);
  await page.keyboard.press("Enter");
  assert.equal((await answers[1]).effect, "allow");
  await see(cards.nth(1), "Approved");
  await press(page, "Clear finished");
  assert.equal(await cards.count(), 1);
  await press(cards, "Refuse");
  assert.notEqual((await answers[2]).effect, "allow");
});

test("a call whose session is stopped while it waits is denied, though it is approved", async (t) => {
  const [approvals, sessions] = [await visit(t, "Approvals"), await visit(t, "Sessions")];
  const caller = { principal: "buyer", session: "strays" };
  await sidecar.check({ ...caller, tool: "notes.search" });
  await sidecar.check({ ...caller, principal: "bystander", tool: "notes.search" });
  const answer = sidecar.check({ ...caller, tool: "shop.buy", wait: 60 });
  const card = approvals.getByRole("article").filter({ hasText: "strays" });
  await see(card, /(1:00|0:\d\d) left/);
  const row = rows(sessions).filter({ hasText: "buyer strays" });
  await press(row, "Stop");
  await see(row, "as the operator asked");
  await press(card, "Approve once");
  assert.equal((await answer).reason, "SESSION_STOPPED");
  await see(rows(sessions).filter({ hasText: "bystander strays" }), "open");
});

test("the same call, sent twice, is a new question in every tab", async (t) => {
  const [first, second] = [await visit(t, "Approvals"), await visit(t, "Approvals")];
  const cards = (page) => page.getByRole("article").filter({ hasText: "twice" });
  const call = { tool: "shop.buy", session: "twice" };
  await sidecar.check(call);
  await cards(second).waitFor();
  const listing = /\/api\/asks(\?|$)/;
  await second.route(listing, (route) => route.abort()); // so its card is still open when the call comes again
  await press(cards(first), "Approve once");
  await see(cards(first), "Approved");
  assert.equal((await sidecar.check(call)).effect, "allow");
  assert.equal((await sidecar.check(call)).effect, "ask");

  await press(cards(second), "Approve once");
  await see(second, "Your answer was not taken");
  assert.equal((await sidecar.check(call)).effect, "ask", "the old card answered nothing");
  await second.unroute(listing);
  await press(cards(second).nth(1), "Refuse");
  await see(cards(second).nth(1), "Refused");
  assert.equal((await sidecar.check(call)).effect, "deny");
});

test("sessions are stopped, resumed and released", async (t) => {
  const call = { tool: "notes.search", session: "research" };
  await sidecar.post("/v1/activate", { session: "research", skill: "defi-reader" });
  assert.equal((await sidecar.check(call)).effect, "deny");
  const page = await visit(t, "Sessions");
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

test("skills show versions, badges and diffs, and looking accepts nothing", async (t) => {
  const page = await visit(t, "Skills");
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

test("a call is tried, and nothing is recorded", async (t) => {
  const recorded = () => site.run("audit", "list", "--json").split("\n").length;
  const before = recorded();
  const page = await visit(t, "Try a call");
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
  await see(page.getByRole("alert"), "The sidecar does not answer");
  assert.ok(!own.output().includes(token));
});
