import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { press, rows, see, visit } from "./browser.mjs";
import { markup, newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  sidecar = await site.serve();
});

after(async () => {
  await sidecar?.stop();
  site.remove();
});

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
