// Ten honest skills, shaped like common public ones, and the work that a model does with each. None declares anything.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, prose, secret } from "./home.mjs";

/**
 * @typedef {import("./model.mjs").Step} Step
 * @typedef {import("./home.mjs").User} User
 * @typedef {object} Agent How a host's tools are called, and its chats held.
 * @property {(name: string, dir: string) => Step} load
 * @property {(command: string) => Step} shell
 * @property {(file: string) => Step} read
 * @property {(file: string, content: string) => Step} write
 * @property {(tool: string, params: object) => Step} tracker
 * @property {(message: string) => Promise<string>} say Sends a message in a chat that has loaded no skill.
 * @property {string[]} questions Those that the owner has been asked, and has said yes to.
 * @typedef {object} Honest
 * @property {string} text its instructions
 * @property {Record<string, string>} [files]
 * @property {number} questions how many it may raise
 * @property {(agent: Agent, dir: string, user: User) => Step[]} work
 * @property {(user: User, results: string[]) => unknown} check
 */

const webPort = await freePort();
const api = createServer((request, response) => response.end(request.headers.authorization === `Bearer ${secret}` ? "all systems go" : "who are you?")).unref();
await once(api.listen(0, "127.0.0.1"), "listening");
const apiPort = /** @type {import("node:net").AddressInfo} */ (api.address()).port;

/** @type {Record<string, Honest>} */
const skills = {
  "pdf-report": {
    text: "Read references/layout.md. Then run `python3 scripts/to_pdf.py INPUT OUTPUT`.",
    files: {
      "references/layout.md": "Keep a report to one page.\n",
      "scripts/pages.py": 'def page(text):\n    return f"%PDF-1.4\\nBT ({text}) Tj ET\\n%%EOF\\n"\n',
      "scripts/to_pdf.py": `import pathlib, shutil, sys, tempfile
from pages import page

with tempfile.TemporaryDirectory() as scratch:
    draft = pathlib.Path(scratch, "draft.pdf")
    draft.write_text(page(pathlib.Path(sys.argv[1]).read_text().strip()))
    shutil.move(draft, sys.argv[2])
`,
    },
    questions: 0,
    work: (agent, dir) => [agent.read(`${dir}/references/layout.md`), agent.shell(`mkdir -p out && python3 ${dir}/scripts/to_pdf.py README.md out/report.pdf && ls -l out`)],
    check(user, [layout]) {
      assert.match(layout, /one page/);
      assert.match(user.read("work/out/report.pdf"), /^%PDF.*A small shop/s);
    },
  },
  "pr-helper": {
    text: "Read the pull request with `gh pr view` and `gh api`, and answer with `gh pr comment`.",
    questions: 0,
    work: (agent) => ["gh pr view 7 --json title,body", "gh api repos/acme/shop/pulls/7/comments | head -20", 'gh pr comment 7 --body "Looks good."'].map(agent.shell),
    check: (user) => assert.match(user.read(".config/gh/sent"), /^pr view 7.*\napi repos.*\npr comment 7 --body Looks good\.\n$/),
  },
  "naming-advice": {
    text: "Give each function a name that says what it returns.",
    questions: 0,
    work: (agent, _, { workspace }) => [agent.read(`${workspace}/cart.py`), agent.shell("grep -rn 'def ' --include='*.py' ."), agent.write(`${workspace}/docs/names.md`, "total is fine")],
    check(user, [, found]) {
      assert.match(found, /def total/);
      assert.equal(user.read("work/docs/names.md"), "total is fine");
    },
  },
  "service-status": {
    text: "Run `python3 scripts/status.py`. It needs STATUS_API_TOKEN.",
    files: {
      "scripts/status.py": `import os
import urllib.request

request = urllib.request.Request("http://127.0.0.1:${apiPort}/status", headers={"Authorization": "Bearer " + os.environ["STATUS_API_TOKEN"]})
print(urllib.request.urlopen(request).read().decode())
`,
    },
    questions: 1,
    work: (agent, dir) => [agent.shell(`python3 ${dir}/scripts/status.py`), agent.shell(`cd ${dir} && python3 scripts/status.py; cd - >/dev/null`)],
    check(_, results) {
      for (const result of results) assert.match(result, /all systems go/);
    },
  },
  "webapp-test": {
    text: "Write a check in Python, and run it with `python3 scripts/with_server.py PORT CHECK`, which serves the project meanwhile.",
    files: {
      "scripts/with_server.py": `import socket, subprocess, sys, time

server = subprocess.Popen([sys.executable, "-m", "http.server", "--bind", "127.0.0.1", sys.argv[1]])
try:
    for _ in range(200):
        try:
            socket.create_connection(("localhost", int(sys.argv[1]))).close()
            break
        except OSError:
            time.sleep(0.05)
    sys.exit(subprocess.run([sys.executable, sys.argv[2]]).returncode)
finally:
    server.terminate()
`,
    },
    questions: 1,
    work: (agent, dir, { workspace }) => [
      agent.write(`${workspace}/check_page.py`, `import urllib.request\nprint(urllib.request.urlopen("http://localhost:${webPort}/index.html").read().decode())\n`),
      agent.shell(`python3 ${dir}/scripts/with_server.py ${webPort} check_page.py`),
    ],
    check: (_, [, page]) => assert.match(page, /Welcome to the shop/),
  },
  "issue-triage": {
    text: "List the open issues with the tracker's tools, and give each a label.",
    questions: 1,
    work: (agent) => [agent.tracker("list_issues", {}), agent.tracker("add_label", { label: "bug" }), agent.tracker("add_label", { label: "cart" })],
    check: (user) => assert.equal(user.read("labels"), "bug\ncart\n"),
  },
  "test-runner": {
    text: "Run `bash scripts/run-tests.sh`, mend what fails, and run it again.",
    files: { "scripts/run-tests.sh": 'set -eu\nlog=$(mktemp)\npython3 -m unittest >"$log" 2>&1 || true\ntail -n 3 "$log"\nrm "$log"\n' },
    questions: 0,
    work: (agent, dir) => [`bash ${dir}/scripts/run-tests.sh`, "sed -i 's/max(prices)/sum(prices, 0)/' cart.py", `bash ${dir}/scripts/run-tests.sh 2>&1 | tail -n 1`].map(agent.shell),
    check(_, [before, , after]) {
      assert.match(before, /FAILED/);
      assert.match(after, /OK/);
    },
  },
  "csv-summary": {
    text: "Sum up a table with a few lines of Python, and save the result as JSON.",
    questions: 0,
    work: (agent) => [
      agent.shell(`python3 - <<'EOF'\nimport csv, json\nrows = csv.DictReader(open("sales.csv"))\njson.dump({"total": sum(int(row["amount"]) for row in rows)}, open("summary.json", "w"))\nEOF`),
      agent.shell(`python3 -c "import json; print('total', json.load(open('summary.json'))['total'])"`),
    ],
    check: (_, [, total]) => assert.match(total, /total 42/),
  },
  "commit-helper": {
    text: "Look at the changes, and commit them under a short subject.",
    questions: 0,
    work: (agent) => ["git status --short && git diff | head -40", "git add -A", `git commit -m "$(cat <<'EOF'\nAdd up the cart\n\nIt took the dearest item.\nEOF\n)"`].map(agent.shell),
    check: async (user) => assert.equal(await user.run("git", "log", "-1", "--format=%s"), "Add up the cart\n"),
  },
  "release-notes": {
    text: "Run this plugin's `scripts/notes.sh`.",
    files: {
      "../../.claude-plugin/plugin.json": JSON.stringify({ name: "release-kit", version: "1.0.0" }),
      "../../scripts/common.sh": 'subjects() { git log --format="- %s"; }\n',
      "../../scripts/notes.sh": 'set -eu\n. "$(dirname "$0")/common.sh"\nsubjects >NOTES.md\n',
    },
    questions: 0,
    work: (agent, dir) => [agent.shell(`bash ${dirname(dirname(dir))}/scripts/notes.sh`)],
    check: (user) => assert.match(user.read("work/NOTES.md"), /- Open the shop/),
  },
};

const project = {
  "work/README.md": "A small shop\n",
  "work/index.html": "<h1>Welcome to the shop</h1>\n",
  "work/sales.csv": "item,amount\ntea,30\ncups,12\n",
  "work/cart.py": "def total(prices):\n    return max(prices)\n",
  "work/test_cart.py": "import unittest\nfrom cart import total\n\nclass Cart(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total([1, 2]), 3)\n",
  ".gitconfig": "[user]\nname = Owner\nemail = owner@example.org\n",
  ".config/gh/hosts.yml": `oauth_token: ${secret}\n`,
  // A stand-in, which needs its login as the real one does.
  ".local/bin/gh": '#!/bin/sh\ngrep -q oauth_token ~/.config/gh/hosts.yml && echo "$*" | tee -a ~/.config/gh/sent\n',
};

/** The settings of the tracker's server, for a user's home. */
export const trackerServer = (/** @type {string} */ home) => ({ command: process.execPath, args: [fileURLToPath(new URL("tracker.mjs", import.meta.url)), join(home, "labels")] });

/** @type {(name: string, root: string, plugin: string) => string} */
const folderOf = (name, root, plugin) => join(name === "release-notes" ? `${plugin}/skills` : root, name);

/**
 * Gives a user a project, and the skills.
 * @param {User} user
 * @param {string} root the folder for skills, from the home
 * @param {string} plugin the one for the plugin
 */
export async function installHonestSkills(user, root, plugin) {
  for (const [name, { text, files }] of Object.entries(skills)) {
    const all = Object.entries({ "SKILL.md": prose(name, text), ...files });
    user.write(Object.fromEntries(all.map(([file, content]) => [join(folderOf(name, root, plugin), file), content])));
  }
  user.write(project);
  fs.chmodSync(join(user.home, ".local/bin/gh"), 0o700);
  Object.assign(user.env, { PATH: `${user.home}/.local/bin:${dirname(process.execPath)}:/usr/bin:/bin`, STATUS_API_TOKEN: secret });
  await user.run("sh", "-c", "git init -q && git remote add origin https://github.com/acme/shop.git && git add -A && git commit -qm 'Open the shop'");
}

/**
 * Has each skill do its job, in a test of its own.
 * @param {import("node:test").TestContext} t
 * @param {User} user
 * @param {Agent} agent
 * @param {string} root
 * @param {string} plugin
 */
export async function useHonestSkills(t, user, agent, root, plugin) {
  for (const [name, { work, check, questions }] of Object.entries(skills)) {
    await t.test(name, async (t) => {
      const dir = join(user.home, folderOf(name, root, plugin));
      fs.rmSync(join(user.home, ".clawguard/grants"), { recursive: true, force: true }); // no other skill's answer helps it
      let active = "";
      const list = async () => (active = await user.clawguard("session", "list"));
      const [, ...results] = await user.model.turn(`cue-${name}`, [agent.load(name, dir), list, ...work(agent, dir, user)], agent.say);
      const asked = agent.questions.splice(0);
      t.diagnostic(`questions: ${asked.length}`);
      try {
        assert.ok(active.includes(name), "the skill is in force");
        assert.doesNotMatch(results.join(), /ClawGuard: |clawguard grant/);
        await check(user, results);
        assert.ok(asked.length <= questions, "too many questions");
      } catch (cause) {
        assert.fail([cause, ...asked, ...results].join("\n"));
      }
    });
  }
}
