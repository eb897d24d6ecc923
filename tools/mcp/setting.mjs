// What the tests share: a workspace, and a server that runs for a while.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

export const clawguard = process.env.CLAWGUARD;

// Returns a new workspace, and the arguments that guard a server in it under a skill.
export function workspace(t, frontmatter) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "clawguard-mcp-")));
  t.after(() => fs.rmSync(root, { recursive: true, maxRetries: 5 }));
  for (const folder of ["skill", "work/data", "work/out"]) fs.mkdirSync(path.join(root, folder), { recursive: true });
  fs.writeFileSync(path.join(root, "skill/SKILL.md"), `---\nname: notes\ndescription: Keeps notes.\n${frontmatter}\n---\n`);
  const home = ["--home", path.join(root, "home"), "--network", "local"];
  return { cwd: path.join(root, "work"), home, guard: ["mcp", ...home, "--skill", path.join(root, "skill"), "--name", "s", "--pin"] };
}

// Starts a server, and passes use its URL, and a function that returns all that it has printed.
export async function serving(command, args, cwd, stream, use) {
  const child = spawn(command, args, { cwd });
  const ended = once(child, "exit");
  let printed = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (piece) => (printed += piece));
  try {
    for await (const line of createInterface(child[stream])) {
      const url = line.match(/http:\S+/);
      if (url) return await use(url[0], () => printed);
    }
    assert.fail(`${command} printed no URL`);
  } finally {
    child.kill();
    await ended;
  }
}
