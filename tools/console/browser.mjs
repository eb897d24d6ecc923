// One Chromium for the tests of a file, which starts when the first tab is opened.
import assert from "node:assert/strict";
import path from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

let browser;
after(async () => (await browser)?.close());

/**
 * Opens a tab, with options as for Playwright's newContext. The test fails if its page throws,
 * breaks its own policy, or asks another origin for anything.
 */
export async function open(t, address, options = {}) {
  browser ??= chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  const context = await (await browser).newContext({ viewport: { width: 1280, height: 800 }, ...options });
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

/** Signs in to what a home's serve() or console() returned, and follows the link to a view. */
export async function visit(t, served, view, options) {
  const page = await open(t, served.signIn, options);
  await page.getByRole("navigation").getByRole("link", { name: new RegExp(`^${view}`) }).click();
  return page;
}

export const see = (scope, text) => scope.getByText(text).first().waitFor();
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const rows = (page) => page.locator("tbody tr");

/** Checks that the page fits a narrow screen and a wide one. With SCREENSHOTS=DIR it saves both, in both themes. */
export async function fits(page, name) {
  for (const width of [360, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width} px`);
    for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${colorScheme}-${width}.png`), fullPage: true });
    }
  }
}
