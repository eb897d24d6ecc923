import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { fits, press, rows, see, visit } from "./browser.mjs";
import { redis } from "./faults.mjs";
import { newHome } from "./site.mjs";

const site = newHome();
let sidecar;
before(async () => {
  site.publish();
  site.load("4f6c1a52-chat", "release-notes");
  sidecar = await site.serve();
});
after(() => sidecar?.stop().then(site.remove));

const search = (session, more) => ({ tool: "notes.search", session, ...more });
const rowOf = (page, text) => rows(page).filter({ hasText: text });
const operate = (route, body) =>
  fetch(`${sidecar.console}/api/${route}`, { method: "POST", headers: { Authorization: `Bearer ${sidecar.signIn.split("=")[1]}` }, body: JSON.stringify(body) });

/** Searches, and waits until these sessions are listed, and no other. */
async function finds(page, text, ids) {
  await page.getByRole("searchbox").fill(text);
  await page.waitForFunction((want) => [...document.querySelectorAll("td:first-child code")].map((id) => id.textContent).join() === want, ids.join());
}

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
  await press(row, "Resume");
  await see(row, "open");
  assert.equal((await sidecar.check(call)).effect, "allow");

  site.load("second-chat", "defi-reader");
  const hosted = rows(page).filter({ hasText: "second-chat" });
  await page.getByRole("searchbox").fill("second");
  await press(hosted, "Release defi-reader");
  await see(hosted, "none");
  assert.deepEqual(JSON.parse(site.run("session", "list", "--session", "second-chat", "--json")).skills, []);
});

test("Resume and Release show the new state under the pointer, before the list is read again", async (t) => {
  await operate("sessions/stop", { session: "dormant" });
  await sidecar.post("/v1/activate", { session: "loaded", skill: "defi-reader" });
  site.load("second-chat", "defi-reader");
  const page = await visit(t, sidecar, "Sessions");
  const listing = /\/api\/sessions\?/;
  await rowOf(page, "dormant").waitFor();
  await page.route(listing, () => {}); // no reply comes
  const changes = [["dormant", "Resume", "open"], ["loaded", "Release defi-reader", "none"], ["second-chat", "Release defi-reader", "none"]];
  for (const [id, name, state] of changes) {
    await press(rowOf(page, id), name);
    await see(rowOf(page, id), state);
  }
  await page.unroute(listing);
  const read = page.waitForResponse(listing);
  await press(rowOf(page, "loaded"), "Stop");
  await read;
  await see(rowOf(page, "dormant"), "open");
  await operate("sessions/stop", { session: "loaded", resume: true });
  await see(rowOf(page, "loaded"), "open");
  assert.deepEqual(JSON.parse(site.run("session", "list", "--session", "second-chat", "--json")).skills, []);
});

test("Enter twice stops a session, and does not resume it", async (t) => {
  await sidecar.check(search("twitchy"));
  const page = await visit(t, sidecar, "Sessions");
  const [row, sent] = [rowOf(page, "twitchy"), []];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.postDataJSON().resume));
  await row.getByRole("button", { name: "Stop" }).focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await see(row, "as the operator asked");
  await page.keyboard.press("Enter");
  assert.equal((await sidecar.check(search("twitchy"))).reason, "SESSION_STOPPED");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await see(row, "open");
  assert.deepEqual(sent, [false, true]);
});

test("a question that is polled five times counts once", async (t) => {
  const call = { tool: "shop.buy", session: "poller" };
  let approval;
  for (let i = 0; i < 5; i++) ({ approval } = await sidecar.check(call));
  await operate("asks/answer", { id: approval, approved: true });
  assert.equal((await sidecar.check(call)).effect, "allow");
  const page = await visit(t, sidecar, "Sessions");
  assert.match(await rowOf(page, "poller").innerText(), /\s1 allowed\s+0 refused/);
});

test("a search covers every session, matches only what is shown, and what it finds can be stopped", async (t) => {
  for (const session of ["ancient", "C:\\jobs"]) await sidecar.check(search(session));
  await sidecar.check(search("halted", { principal: "ops-bot" }));
  await operate("sessions/stop", { session: "halted" });
  const answer = sidecar.check({ tool: "shop.buy", session: "hopeful", principal: "buyer", wait: 60 });
  const page = await visit(t, sidecar, "Sessions");
  await see(rowOf(page, "hopeful"), "1 question");
  await fits(page, "sessions");
  for (let i = 0; i < 1200; i += 50) await Promise.all(Array.from({ length: 50 }, (_, n) => sidecar.check(search(`batch-${i + n}`))));
  await see(page, /older sessions not shown/);
  assert.equal(await rowOf(page, "ancient").count(), 0);

  await finds(page, "stopped", ["ops-bot halted", "halted"]);
  await see(rowOf(page, "ops-bot"), "with the session");
  await finds(page, "z", []);
  await finds(page, "Release-Notes", ["4f6c1a52-chat"]);
  for (const [text, id] of [["C:\\jobs", "C:\\jobs"], ["ancient", "ancient"], ["waiting", "buyer hopeful"]]) {
    await finds(page, text, [id]);
    await press(rowOf(page, id), "Stop");
    await see(rowOf(page, id), "as the operator asked");
  }
  for (const session of ["ancient", "C:\\jobs"]) assert.equal((await sidecar.check(search(session))).reason, "SESSION_STOPPED");
  const { questions } = await (await fetch(`${sidecar.console}/api/asks`, { headers: { Authorization: `Bearer ${sidecar.signIn.split("=")[1]}` } })).json();
  await operate("asks/answer", { id: questions[0].id, approved: true });
  assert.equal((await answer).reason, "SESSION_STOPPED");

  await finds(page, "never-seen", []);
  await fits(page, "sessions-none");
  await press(page, "Stop this id");
  await page.reload();
  await see(rowOf(page, "never-seen"), "as the operator asked");
});

test("with Redis slow, failing or hanging, Sessions says the cause, and still shows the hosts'", async (t) => {
  const store = await redis(t);
  const replica = await site.serve({ CLAWGUARD_REDIS_URL: store.url }, "--socket", path.join(site.home, "../replica.sock"));
  t.after(replica.stop);
  await replica.check(search("shared"));
  store.fail();
  const page = await visit(t, replica, "Sessions");
  const fault = page.locator(".view").getByRole("alert");
  await see(fault, `the Redis at 127.0.0.1:${store.port}`);
  await rowOf(page, "4f6c1a52-chat").waitFor();
  assert.equal(await page.getByText("No agent has called yet").count(), 0);

  for (const breakIt of [store.hang, () => store.slow(700)]) {
    store.slow(20);
    await press(page, "Refresh");
    await fault.waitFor({ state: "detached" });
    await see(rowOf(page, "shared"), "open");
    breakIt();
    await press(page, "Refresh");
    await see(fault, /the Redis at .*(timeout|deadline|answer)/);
    await see(page.locator("[data-stale]"), "shared");
  }
  await fits(page, "sessions-fault");
  store.fail();
  await press(rowOf(page, "shared"), "Stop");
  await see(page, "the stop could not be stored");
  store.pass();
  await see(rowOf(page, "shared"), "as the operator asked");
});

test("a console with no sidecar shows the hosts' sessions alone", async (t) => {
  const alone = await site.console({}, "--listen", "127.0.0.1:0");
  t.after(alone.stop);
  const page = await visit(t, alone, "Sessions");
  await press(rowOf(page, "4f6c1a52-chat"), "Release release-notes");
  await see(rowOf(page, "4f6c1a52-chat"), "none");
  assert.deepEqual(await page.locator("main h2:visible").allInnerTexts(), ["In agent hosts on this machine"]);
  assert.deepEqual(JSON.parse(site.run("session", "list", "--session", "4f6c1a52-chat", "--json")).skills, []);
});
