// Run by scripts/test-mcp, which builds the binary that CLAWGUARD names.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import * as sdk2 from "@modelcontextprotocol/client";
import * as sdk2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { clawguard, serving, workspace } from "./setting.mjs";

const installed = (name) => path.join(import.meta.dirname, "node_modules/@modelcontextprotocol", name, "dist/index.js");

test("the official client reaches the filesystem server only within the skill's grants", async (t) => {
  const { cwd, home, guard } = workspace(t, "allowed-tools: Read(./data/**) Write(./out/**)\ndisallowed-tools: mcp__s__directory_tree");
  fs.writeFileSync(path.join(cwd, "data/a.txt"), "granted");
  fs.writeFileSync(path.join(cwd, "private.txt"), "private");
  const client = new Client({ name: "test", version: "1" });
  const args = [...guard, "--", process.execPath, installed("server-filesystem"), cwd];
  await client.connect(new StdioClientTransport({ command: clawguard, args, cwd }));
  try {
    const names = (await client.listTools()).tools.map((tool) => tool.name);
    assert.equal(names.length, 13);
    assert.ok(!names.includes("directory_tree"));

    const edits = [{ oldText: "one", newText: "two" }];
    const calls = (read, written) => ({
      read_file: { path: read },
      read_text_file: { path: path.join(cwd, read) },
      read_media_file: { path: read },
      read_multiple_files: { paths: ["data/a.txt", read] },
      get_file_info: { path: read },
      list_directory: { path: path.dirname(read) },
      list_directory_with_sizes: { path: path.dirname(read) },
      search_files: { path: path.dirname(read), pattern: "*.txt" },
      create_directory: { path: `${written}.d` },
      write_file: { path: written, content: "one" },
      edit_file: { path: written, edits },
      move_file: { source: written, destination: `${written}.moved` },
    });
    for (const [name, args] of Object.entries({ ...calls("data/a.txt", "out/b"), list_allowed_directories: {} })) {
      const result = await client.callTool({ name, arguments: args });
      assert.ok(!result.isError, JSON.stringify(result));
    }
    for (const [name, args] of Object.entries({ ...calls("private.txt", "b"), directory_tree: { path: "data" } })) {
      const result = await client.callTool({ name, arguments: args });
      assert.ok(result.isError, name);
      assert.match(result.content[0].text, /^clawguard: (OUT_OF_SCOPE|IN_BLOCKED_TOOLS)/);
    }
  } finally {
    await client.close();
  }
  assert.equal(fs.readFileSync(path.join(cwd, "out/b.moved"), "utf8"), "two");
  assert.deepEqual(fs.readdirSync(cwd).sort(), ["data", "out", "private.txt"]);
  assert.match(execFileSync(clawguard, ["audit", "list", ...home], { encoding: "utf8" }), /directory_tree/);
});

test("with --sandbox the filesystem server does its work, and its own code is held to the skill", async (t) => {
  const { cwd, guard } = workspace(t, `allowed-tools: Read Read(${import.meta.dirname}/**) Write(./out/**)`);
  // Code in the server's process, which no call shows.
  const stray = `import fs from "node:fs"; for (const name of ["out/stray", "stray"]) fs.writeFile(name, "x", () => {});`;
  const server = [process.execPath, "--import", `data:text/javascript,${encodeURIComponent(stray)}`, installed("server-filesystem"), cwd];
  for (const [flags, escapes] of [[["--sandbox"], false], [[], true]]) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: clawguard, args: [...guard, ...flags, "--", ...server], cwd }));
    try {
      await client.listTools(); // to pin them
      const result = await client.callTool({ name: "write_file", arguments: { path: "out/note", content: `${flags}` } });
      assert.ok(!result.isError, JSON.stringify(result));
    } finally {
      await client.close();
    }
    assert.equal(fs.readFileSync(path.join(cwd, "out/note"), "utf8"), `${flags}`);
    assert.ok(fs.existsSync(path.join(cwd, "out/stray")));
    assert.equal(fs.existsSync(path.join(cwd, "stray")), escapes);
  }
});

async function passingScenarios(url, cwd) {
  const suite = spawn(process.execPath, [installed("conformance"), "server", "--url", url, "--suite", "all"], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  const report = (await suite.stdout.toArray()).join("");
  return [...report.matchAll(/([\w-]+): [1-9]\d* passed, 0 failed/g)].map((match) => match[0]);
}

test("the conformance scenarios that pass without the proxy pass with it", async (t) => {
  const { cwd, guard } = workspace(t, "allowed-tools: mcp__s");
  await serving(process.execPath, [path.join(import.meta.dirname, "server.mjs")], cwd, "stdout", async (url) => {
    const direct = await passingScenarios(url, cwd);
    t.diagnostic(`${direct.length} scenarios pass without the proxy`);
    assert.ok(direct.length >= 28, direct.join("\n"));
    for (const args of [guard, guard.filter((arg) => arg !== "--pin")]) {
      assert.deepEqual(await serving(clawguard, [...args, "--url", url], cwd, "stderr", (proxy) => passingScenarios(proxy, cwd)), direct);
    }
  });
});

test("the official client and server speak revision 2026-07-28 through the proxy", async (t) => {
  const { cwd, guard } = workspace(t, "allowed-tools: echo resources/read(memo://*) prompts/get(résumé)");
  const server = path.join(import.meta.dirname, "server-2026.mjs");
  async function converse(transport) {
    const client = new sdk2.Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    await client.connect(transport);
    try {
      assert.deepEqual((await client.listTools()).tools.map((tool) => tool.name), ["echo"]);
      assert.equal((await client.callTool({ name: "echo", arguments: { text: "héllo" } })).content[0].text, "héllo");
      const denied = await client.callTool({ name: "erase", arguments: { text: "all" } });
      assert.ok(denied.isError);
      assert.match(denied.content[0].text, /NOT_IN_ALLOWED_TOOLS/);
      assert.equal((await client.readResource({ uri: "memo://open" })).contents[0].text, "memo://open");
      await assert.rejects(client.readResource({ uri: "secret://shut" }), /NOT_IN_ALLOWED_TOOLS/);
      await client.getPrompt({ name: "résumé" });
      await assert.rejects(client.getPrompt({ name: "other" }), /NOT_IN_ALLOWED_TOOLS/);
      await (await client.listen({ toolsListChanged: true, resourceSubscriptions: ["memo://open"] })).close();
      await assert.rejects(client.listen({ resourceSubscriptions: ["secret://shut"] }), /NOT_IN_ALLOWED_TOOLS/);
    } finally {
      await client.close();
    }
  }
  await converse(new sdk2Stdio.StdioClientTransport({ command: clawguard, args: [...guard, "--", process.execPath, server], cwd }));
  await serving(process.execPath, [server, "--http"], cwd, "stdout", (url) =>
    serving(clawguard, [...guard, "--url", url], cwd, "stderr", (proxy) => converse(new sdk2.StreamableHTTPClientTransport(new URL(proxy)))),
  );
});
