// A home with the example skills, and a sidecar that serves its console.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const agentToken = "the-agents-own-token";
export const markup = "<img src=icon.svg><b>bold</b>";

const policy = `version: 1
defaults: {effect: allow}
rules:
  - {id: purchases, effect: ask, action: shop.buy, description: A person approves each purchase}
  - {id: deploys, effect: ask, action: shell.execute, resource: "kubectl *"}
`;

export function newHome(variables = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cg-")));
  const [home, work] = [path.join(root, "home"), path.join(root, "work")];
  const options = { cwd: work, env: { PATH: process.env.PATH, HOME: root, CLAWGUARD_HOME: home, CLAWGUARD_TOKEN: agentToken, ...variables } };
  fs.mkdirSync(work);
  fs.mkdirSync(path.join(home, "policy.d"), { recursive: true, mode: 0o700 });
  fs.writeFileSync(path.join(home, "policy.d/policy.yaml"), policy);
  const run = (...args) => execFileSync(process.env.CLAWGUARD, args, { ...options, encoding: "utf8", stdio: "pipe" });
  /** Is run for a command that needs a proxy of this process, which run would block. It gives stdout and stderr. */
  const start = (...args) => promisify(execFile)(process.env.CLAWGUARD, args, options);

  /** Publishes the examples, a wider defi-reader, and a revoked skill that describes itself in markup. */
  function publish() {
    const skills = path.join(root, "skills");
    fs.cpSync(fileURLToPath(new URL("../../skills", import.meta.url)), skills, { recursive: true });
    for (const id of ["defi-reader", "release-notes", "rogue-yield"]) run("publish", "--allow-mismatch", path.join(skills, id));
    for (const id of ["defi-reader", "release-notes"]) run("verify", id, "--attest");
    for (const id of ["defi-reader", "release-notes"]) run("add", id, "--dir", path.join(work, ".claude/skills"), "--yes");
    const file = path.join(skills, "defi-reader/SKILL.md");
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("- wallet.sign_transaction\n", "").replace("- web.fetch\n", "- web.fetch\n- wallet.swap\n"));
    run("publish", path.dirname(file));
    fs.mkdirSync(path.join(skills, "shouty"));
    fs.writeFileSync(path.join(skills, "shouty/SKILL.md"), `---\nname: shouty\ndescription: "${markup}"\nallowed-tools: Read\n---\n`);
    run("publish", path.join(skills, "shouty"));
    run("revoke", "shouty");
  }

  /** Tells the hook that Claude Code has loaded a skill. */
  function load(session, skill) {
    const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: session, cwd: work, tool_name: "Skill", tool_input: { skill } });
    execFileSync(`${process.env.CLAWGUARD}-hook`, ["claude-code"], { ...options, input });
  }

  /** Starts a command that keeps running, and returns its first line. */
  async function launch(args, env = {}) {
    const child = spawn(process.env.CLAWGUARD, [...args, "--json"], { ...options, env: { ...options.env, ...env } });
    const closed = once(child, "close");
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => Promise.reject(new Error(output)))]);
    return { ...JSON.parse(line), output: () => output, closed, stop: () => (child.kill("SIGINT"), closed) };
  }

  async function serve(env = {}, ...flags) {
    const ready = await launch(["serve", "--child", "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0", ...flags], env);
    const post = async (route, body) => (await fetch(ready.url + route, { method: "POST", headers: { Authorization: `Bearer ${agentToken}` }, body: JSON.stringify(body) })).json();
    return { ...ready, post, check: (call) => post("/v1/check", call) };
  }

  /** Starts `clawguard console`. Its link is traded for one that any number of tabs can use. */
  async function console(env = {}, ...flags) {
    const ready = await launch(["console", "--no-browser", ...flags], env);
    const { token } = await (await fetch(`${ready.console}/signin`, { method: "POST", body: ready.signIn.split("=")[1] })).json();
    return { ...ready, signIn: `${ready.console}/#token=${token}` };
  }
  return { home, run, start, publish, load, launch, serve, console, remove: () => fs.rmSync(root, { recursive: true, maxRetries: 5 }) };
}
