// The views as a whole: each fits the screen, and can be worked by keyboard.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { fits, open, press, see } from "./browser.mjs";
import { newHome } from "./site.mjs";

const site = newHome();
let sidecar;

before(async () => {
  site.publish();
  site.load("4f6c1a52-chat", "release-notes");
  sidecar = await site.serve();
  await sidecar.check({ skill: "defi-reader", tool: "wallet.transfer", session: "portfolio", principal: "treasury-bot" });
  await sidecar.check({ tool: "Bash", params: { command: "kubectl rollout restart deployment/web", description: "Restart\u202E the site\nin staging" }, session: "deploy", principal: "ops-bot" });
});

after(async () => {
  await sidecar?.stop();
  site.remove();
});

/** The menu's entries in order, each with a text that shows once it has loaded. */
const views = {
  "My skills": "defi-reader", "What a skill did": "As of", Skills: "of 4", Violations: "Page 1", Approvals: "Approve once",
  Sessions: "claude-code", Team: "clawguard join", "Try a call": "No call yet",
};

/** Runs in the page. It says which of the view's controls has the focus, and whether that can be seen. */
function focusInView() {
  const controls = [...document.querySelectorAll("main :is(a[href], button, input, select, textarea, summary, [tabindex='0'])")].filter((each) => each.checkVisibility());
  const focused = document.activeElement;
  const name = focused.ariaLabel || focused.labels?.[0]?.textContent || focused.textContent;
  return { at: controls.indexOf(focused), of: controls.length, named: Boolean(name), outlined: getComputedStyle(focused).outlineStyle !== "none" };
}

test("the keyboard alone reaches every view, and each of its controls in order", async (t) => {
  const page = await open(t, sidecar.signIn, { viewport: { width: 360, height: 800 } });
  await see(page, "Enforcing");
  const focused = () => page.evaluate(() => document.activeElement.firstChild?.textContent);
  assert.equal(await page.getByRole("navigation").getByRole("link").count(), Object.keys(views).length);
  await page.keyboard.press("Tab");
  assert.equal(await focused(), "Skip to the view");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "Violations");

  for (const [index, [title, text]] of Object.entries(views).entries()) {
    await page.getByRole("button", { name: "Skip to the view" }).focus();
    for (let i = 0; i <= index; i++) await page.keyboard.press("Tab");
    assert.equal(await focused(), title);
    await page.keyboard.press("Enter");
    await page.locator("h1:focus").filter({ hasText: title }).waitFor();
    await see(page.locator("main"), text);
    const { of } = await page.evaluate(focusInView);
    assert.ok(of > 0, title);
    for (let at = 0; at < of; at++) {
      await page.keyboard.press("Tab");
      assert.deepEqual(await page.evaluate(focusInView), { at, of, named: true, outlined: true }, `control ${at} of ${title}`);
    }
  }
});

test("every view fits a narrow screen and a wide one, and the theme can be chosen", async (t) => {
  const page = await open(t, sidecar.signIn);
  for (const [title, text] of Object.entries(views)) {
    await page.getByRole("navigation").getByRole("link", { name: new RegExp(`^${title}`) }).click();
    await page.locator("h1:focus").filter({ hasText: title }).waitFor();
    await see(page.locator("main"), text);
    await fits(page, `all-${title.toLowerCase().replaceAll(" ", "-")}`);
  }
  await page.goto(`${sidecar.console}/#/skill?name=defi-reader&version=2`);
  await see(page, "Wider");
  await fits(page, "all-skill");

  const painted = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  for (const [colorScheme, background] of [["light", "rgb(245, 246, 249)"], ["dark", "rgb(14, 16, 22)"]]) {
    await page.emulateMedia({ colorScheme });
    assert.equal(await painted(), background);
  }
  await press(page, "Theme");
  await page.reload();
  assert.equal(await painted(), "rgb(245, 246, 249)");
});
