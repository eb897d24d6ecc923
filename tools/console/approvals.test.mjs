import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { fits, press, rows, see, visit } from "./browser.mjs";
import { redis } from "./faults.mjs";
import { agentToken, markup, newHome } from "./site.mjs";

const site = newHome();
let sidecar;
before(async () => (sidecar = await site.serve()));
after(() => sidecar?.stop().then(site.remove));

const buy = (session, more) => ({ tool: "shop.buy", session, ...more });
const cardOf = (page, text) => page.getByRole("article").filter({ hasText: text });
const ending = (card) => card.getByRole("status");

test("a person answers by keyboard, and no question moves meanwhile", async (t) => {
  const page = await visit(t, sidecar, "Approvals");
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
  while ((await cards.count()) < 4) await sidecar.check({ tool: "shop.buy", session: "impatient", wait: 2 }); // a busy page may miss one
  await see(cards.nth(3), "Timed out");
  await cardOf(page, "impatient").getByRole("timer").first().waitFor({ state: "detached" });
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
  const [approvals, sessions] = [await visit(t, sidecar, "Approvals"), await visit(t, sidecar, "Sessions")];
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
  const [first, second] = [await visit(t, sidecar, "Approvals"), await visit(t, sidecar, "Approvals")];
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

test("a card counts down from the request's own wait", async (t) => {
  const page = await visit(t, sidecar, "Approvals");
  await see(page, "Nothing is waiting");
  const answer = sidecar.check(buy("hurried", { wait: 6 }));
  const card = cardOf(page, "hurried");
  assert.match(await card.getByRole("timer").innerText(), /^0:0[0-6] left$/);
  assert.equal((await answer).effect, "deny");
  await see(card, "Timed out");
});

test("a finished card says how it really ended", async (t) => {
  const skill = path.join(site.home, "../once");
  fs.mkdirSync(skill);
  fs.writeFileSync(path.join(skill, "SKILL.md"), "## Allowed Tools\n- shop.buy\n\n## Constraints\n- max_external_calls_per_session: 1\n");
  const [page, other] = [await visit(t, sidecar, "Approvals"), await visit(t, sidecar, "Approvals")];
  const ask = (session, item, more) => sidecar.check(buy(session, { params: { item }, wait: 60, ...more }));
  const answers = [ask("thrifty", "a lamp", { skill }), ask("thrifty", "a desk", { skill }), ask("wanders", "a yacht"), ask("office", "a sofa"), ask("office", "a rug")];
  const hangUp = new AbortController();
  const body = JSON.stringify(buy("office", { params: { item: "a clock" }, wait: 60 }));
  const leaving = fetch(`${sidecar.url}/v1/check`, { method: "POST", headers: { Authorization: `Bearer ${agentToken}` }, body, signal: hangUp.signal }).catch(() => {});
  await ask("polls", "a kettle", { wait: 0 });
  await page.getByRole("article").nth(6).waitFor();

  await press(cardOf(page, "a lamp"), "Approve once");
  assert.equal((await answers[0]).effect, "allow");
  await press(cardOf(page, "a desk"), "Approve once");
  assert.equal((await answers[1]).reason, "SESSION_LIMIT_EXCEEDED");
  const operator = { Authorization: `Bearer ${sidecar.signIn.split("=")[1]}` };
  await fetch(`${sidecar.console}/api/sessions/stop`, { method: "POST", headers: operator, body: JSON.stringify({ session: "wanders" }) });
  await press(cardOf(page, "a yacht"), "Approve once");
  await press(cardOf(page, "a sofa"), "Refuse");
  await press(cardOf(other, "a rug"), "Approve once");
  hangUp.abort();
  await leaving;
  await press(cardOf(page, "a kettle"), "Approve once");
  await see(cardOf(page, "a kettle"), "The caller has not taken the approval yet");
  await ask("polls", "a kettle", { wait: 0 });

  for (const [item, words] of Object.entries({
    "a lamp": /^Approved, and allowed to run/,
    "a desk": /^Approved, but then denied.*is denied.*\b1\b/,
    "a yacht": /^Approved, but then denied.*the session was stopped/,
    "a sofa": /^RefusedThe call is denied/,
    "a rug": /^Approved in another console, and allowed to run/,
    "a clock": /^The caller went away/,
    "a kettle": /^Approved, and allowed to run/,
  })) {
    await ending(cardOf(page, item)).filter({ hasText: words }).waitFor();
  }
  await see(cardOf(other, "a sofa"), "Refused in another console");
  await fits(page, "approvals-endings");
});

test("a huge call has a readable card, which says that there is more, and shows all of it", async (t) => {
  const lines = Array.from({ length: 40000 }, (_, i) => `line ${i + 1}`).join("\n");
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`field${i + 100}`, "x".repeat(500)]));
  const calls = [buy("long", { params: { text: lines, to: "mallory" } }), buy("angled", { params: { to: "bob", text: "<".repeat(270000) } }), buy("wide", { params: many })];
  for (const call of calls) assert.ok((await sidecar.check(call)).approval, "it is put to a person");
  const page = await visit(t, sidecar, "Approvals");
  const [long, angled, wide] = [0, 1, 2].map((i) => page.getByRole("article").nth(i));
  await see(long, "39,994 more lines");
  await see(long, "mallory");
  await see(angled, "269,600 more characters");
  await see(wide, "290 more parameters");
  for (const card of [long, angled]) {
    assert.ok((await card.boundingBox()).height < 600);
    assert.deepEqual(await card.locator(".params dt").allInnerTexts(), ["text", "to"], "the order is the same on every card");
  }
  assert.ok((await wide.boundingBox()).height < 800, "the whole card fits the screen");
  await see(wide, "Only part of this call is shown");
  await fits(page, "approvals-huge");

  await long.getByRole("button", { name: "Show the whole call" }).focus();
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("dialog dd .text").first().textContent(), lines.replaceAll("\n", "\\n\n"));
  await page.keyboard.press("End");
  await page.waitForFunction(() => document.activeElement.scrollTop > 500000);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(":focus").innerText(), "Show the whole call");
  await press(angled, "Approve once");
  await see(angled, "Approved");
  assert.equal((await sidecar.check(calls[1])).effect, "allow");
  await press(page, "Refuse all shown");
  await see(page, "Refused 2 calls");
});

test("all the questions that are shown are refused at once, and no other", async (t) => {
  const calls = Array.from({ length: 53 }, (_, item) => buy("flood", { params: { item } }));
  for (const call of calls) await sidecar.check(call);
  const page = await visit(t, sidecar, "Approvals");
  await see(page, "3 more questions will appear");
  await page.getByRole("button", { name: "Refuse all shown", disabled: false }).focus();
  await page.keyboard.press("Enter");
  await see(page, "Refused 50 calls");
  await page.getByRole("article").nth(52).waitFor();
  assert.equal(await ending(page.getByRole("article")).filter({ hasText: /^RefusedThe/ }).count(), 50);
  const effects = [];
  for (const call of calls) effects.push((await sidecar.check(call)).effect);
  assert.deepEqual(effects, [...Array(50).fill("deny"), "ask", "ask", "ask"]);
});

test("with Redis slow, failing or hanging, Approvals says the cause, and ends no card", async (t) => {
  const store = await redis(t);
  const replica = await site.serve({ CLAWGUARD_REDIS_URL: store.url }, "--socket", path.join(site.home, "../replica.sock"));
  t.after(replica.stop);
  store.fail();
  const page = await visit(t, replica, "Approvals");
  const fault = page.locator(".view").getByRole("alert");
  await see(fault, `the Redis at 127.0.0.1:${store.port}`);
  assert.equal(await page.getByText("Nothing is waiting").count(), 0);

  store.slow(20);
  await see(page, "Nothing is waiting");
  await replica.check(buy("patient"));
  const card = cardOf(page, "patient");
  await card.waitFor();
  for (const breakIt of [store.hang, () => store.slow(700)]) {
    breakIt();
    await see(fault, /the Redis at .*(timeout|deadline|answer)/);
    assert.match(await card.getByRole("timer").innerText(), /left/);
    store.pass();
    await fault.waitFor({ state: "detached" });
  }
  store.fail();
  await press(card, "Approve once");
  await see(page, "Your answer may not have been taken");
  await fault.waitFor();
  await fits(page, "approvals-fault");
  store.pass();
  await fault.waitFor({ state: "detached" });
  await press(card, "Refuse");
  await see(ending(card), "Refused");
});
