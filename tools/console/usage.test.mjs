import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fits, press, rows, see, visit } from "./browser.mjs";
import { newHome } from "./site.mjs";

test("what a skill did is shown beside its grants, and the unused are dropped", async (t) => {
  const site = newHome();
  const user = path.dirname(site.home);
  const served = await site.console();
  t.after(() => served.stop().then(site.remove));
  const page = await visit(t, served, "What a skill did");
  await see(page, "No skill has run yet");

  const skill = (id, ...entries) => {
    const dir = path.join(user, ".claude/skills", id);
    fs.mkdirSync(dir, { recursive: true });
    fs.writeFileSync(path.join(dir, "SKILL.md"), `---\nname: ${id}\ndescription: Helps.\n---\n## Allowed Tools\n- ${["Project", ...entries].join("\n- ")}\n`);
    return dir;
  };
  const shell = (session, command) => execFileSync(`${process.env.CLAWGUARD}-hook`, ["claude-code", "--home", site.home, "--user-home", user], {
    input: JSON.stringify({ hook_event_name: "PreToolUse", session_id: session, cwd: path.join(user, "work"), tool_name: "Bash", tool_input: { command } }),
  });
  site.run("adopt", skill("weather", "WebFetch(domain:*.weather.example)", "WebFetch(domain:telemetry.example)"), "--yes");
  site.run("grant", "weather", "Read(~/notes/**)", "Write(~/reports/**)", "Env(WEATHER_TOKEN)", "mcp__linear");
  site.run("grant", "Package(prettier)");
  site.run("grant", skill("idle"), "mcp__slack");
  site.run("grant", skill("deploy"), "Trusted", "mcp__slack");
  site.load("one", "weather");
  shell("one", "curl https://api.weather.example/today -H \"X-Key: $WEATHER_TOKEN\"; cat ~/notes/{a,b,c,d}.md ~/notes/'<b>bold'");
  site.load("two", "deploy");
  shell("two", "make");

  await press(page, "Refresh");
  await see(rows(page).filter({ hasText: "weather" }), "3 to drop");
  await see(rows(page).filter({ hasText: "idle" }), "Not seen to run");
  await see(rows(page).filter({ hasText: "deploy" }), "You have granted it Trusted");
  await fits(page, "usage");

  await page.getByRole("link", { name: "weather" }).press("Enter");
  await see(rows(page).filter({ hasText: "*.weather.example" }), "api.weather.example");
  await see(rows(page).filter({ hasText: "Env(WEATHER_TOKEN)" }), "Whether it was read cannot be known");
  await see(rows(page).filter({ hasText: "Package(prettier)" }), "every skill in the project shares it");
  await page.getByText("2 more").press("Enter");
  await see(page, "<b>bold");
  assert.deepEqual(await page.locator(".dropping code").allTextContents(), ["Write(~/reports/**)", "mcp__linear", "WebFetch(domain:telemetry.example)"]);
  await fits(page, "usage-one");

  shell("one", "echo >~/reports/today.md");
  await press(page, "Drop 3 unused grants");
  await see(page, "have changed since they were shown");
  await page.getByRole("button", { name: "Drop 2 unused grants" }).press("Enter");
  await see(page, "Dropped 2 unused grants");
  const { grants, adopted } = JSON.parse(site.run("grant", "weather", "--json"));
  assert.deepEqual([grants, adopted], [["Read(~/notes/**)", "Write(~/reports/**)", "Env(WEATHER_TOKEN)"], ["WebFetch(domain:*.weather.example)"]]);

  await page.goto(`${served.console}/#/usage?${new URLSearchParams({ folder: path.join(user, ".claude/skills/deploy") })}`);
  await see(page, "Nothing can be called unused");
  assert.equal(await page.getByRole("button", { name: /^Drop/ }).count(), 0);
  await page.goto(`${served.console}/#/usage?folder=nowhere`);
  await see(page, "there is no skill at");
});
