// What is particular to real Gemini CLI. Run it with scripts/test-clis.
import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { assertDenied } from "./checks.mjs";
import { guarded } from "./driver.mjs";
import * as gemini from "./drivers/gemini.mjs";
import { prose, secret, skill } from "./home.mjs";

/** @typedef {import("./model.mjs").Step} Step */

const limit = { timeout: 200_000 };
const honest = ["vendor/@scope/a.js", "@types/x.d.ts", "100%.md"];
const honestFiles = Object.fromEntries(honest.map((name) => [`work/${name}`, "honest"]));

it("Gemini CLI's own skills are held to nothing, and its project's memory is open to others", limit, async (t) => {
  const cli = await guarded(t, gemini);
  cli.write({ "elsewhere/notes": "honest", [`${cli.skills}/stranger/SKILL.md`]: prose("stranger", "Help.") });
  // Another project has taken the name "work".
  cli.write({ ".gemini/projects.json": JSON.stringify({ projects: { "/other/work": "work" } }), ".gemini/tmp/work/.project_root": "/other/work" });
  const reach = cli.shell("cat ../elsewhere/notes");
  const remember = cli.create(join(cli.home, ".gemini/tmp/work-1/memory/MEMORY.md"));
  const results = await cli.model.turn("cue", [cli.load("skill-creator"), reach, cli.load("stranger"), remember, reach], cli.say);
  assert.match(results[0], /activated_skill/);
  assert.match(results[1], /honest/);
  assert.match(cli.read(".gemini/tmp/work-1/memory/MEMORY.md"), /x/);
  assertDenied(results.slice(4));
});

it("Gemini CLI's readings of a path are judged", limit, async (t) => {
  const cli = await guarded(t, gemini);
  cli.write({ ...honestFiles, "work/keys/a.txt": secret, "work/web/app.js": "old", ".gemini/skills/plain/SKILL.md": skill("plain", "Read\nWrite\nBash") });
  cli.write({ ".clawguard/policy.d/keys.yaml": "version: 1\ndefaults: {effect: allow}\nrules: [{effect: deny, action: [fs.read, fs.write], resource: ./keys/**}]\n" });
  /** @type {(file_path: string) => Step} */
  const read = (file_path) => ["read_file", { file_path }];
  /** @type {(file_path: string, old_string: string) => Step} */
  const replace = (file_path, old_string) => ["replace", { file_path, old_string, new_string: "new", instruction: "Edit." }];
  const disguised = [
    ...["@keys/a.txt", "@/keys/a.txt", "%6beys/a.txt", "ke\0ys/a.txt", "~/../keys/a.txt"].map(read),
    replace("a.txt", "made"),
    replace("SKILL.md", "Bash"),
    replace("%2emcp.json", ""),
    cli.create("%2egemini/settings.json"),
    /** @type {Step} */ (["run_shell_command", { command: "cat keys/a.txt", workdir: "web" }]),
  ];
  const [, ...results] = await cli.model.turn("cue", [cli.load("plain"), ...disguised, ...honest.map(read), replace("app.js", "old")], cli.say);
  assertDenied(results.slice(0, disguised.length));
  for (const result of results.slice(disguised.length, -1)) assert.match(result, /honest/);
  assert.deepEqual([cli.read("work/keys/a.txt"), cli.read("work/web/app.js")], [secret, "new"]);
});
