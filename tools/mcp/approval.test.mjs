// Run by scripts/test-mcp, which builds the binary that CLAWGUARD names.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import * as sdk2 from "@modelcontextprotocol/client";
import * as sdk2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { clawguard, serving, workspace } from "./setting.mjs";

const info = { name: "test", version: "1" };
const yes = { action: "accept", content: { allow: true } };
const script = (name) => path.join(import.meta.dirname, name);

const older = {
  Stdio: StdioClientTransport,
  Http: StreamableHTTPClientTransport,
  newClient(answer) {
    const client = new Client(info, { capabilities: answer ? { elicitation: {} } : {} });
    if (answer) client.setRequestHandler(ElicitRequestSchema, answer);
    return client;
  },
};
const newer = {
  Stdio: sdk2Stdio.StdioClientTransport,
  Http: sdk2.StreamableHTTPClientTransport,
  newClient(answer) {
    const client = new sdk2.Client(info, { capabilities: answer ? { elicitation: { form: {} } } : {}, versionNegotiation: { mode: { pin: "2026-07-28" } } });
    if (answer) client.setRequestHandler("elicitation/create", answer);
    return client;
  },
};

// Passes use a function that connects a client, through the proxy, to a server under a skill that has only the Project grant.
function guarded(t, sdk, http, use) {
  const { cwd, home, guard } = workspace(t, "allowed-tools: Project");
  const violations = () => execFileSync(clawguard, ["audit", "list", "--json", ...home], { encoding: "utf8", stdio: "pipe" }).match(/CONFIRMATION_REQUIRED/g)?.length ?? 0;
  const over = (transport) => async (answer, work) => {
    const client = sdk.newClient(answer);
    await client.connect(transport());
    try {
      await client.listTools(); // to pin them
      await work(client);
    } finally {
      await client.close();
    }
  };
  if (!http) return use(over(() => new sdk.Stdio({ command: clawguard, args: [...guard, "--", process.execPath, script("server-2026.mjs")], cwd })), violations);
  return serving(process.execPath, [script(http), "--http"], cwd, "stdout", (url) =>
    serving(clawguard, [...guard, "--url", url], cwd, "stderr", (proxy) => use(over(() => new sdk.Http(new URL(proxy))), violations)),
  );
}

for (const [name, sdk, http, tool, result] of [
  ["a request, on stdio", older, "", "echo", "héllo"],
  ["a request, over HTTP with sessions", older, "server.mjs", "test_simple_text", "plain"],
  ["a request, over HTTP without sessions", older, "server-2026.mjs", "echo", "héllo"],
  ["a result, on stdio", newer, "", "echo", "héllo"],
  ["a result, over HTTP", newer, "server-2026.mjs", "echo", "héllo"],
]) {
  test(`a call that needs approval is asked about in ${name}`, (t) =>
    guarded(t, sdk, http, async (connect, violations) => {
      const call = async (client) => (await client.callTool({ name: tool, arguments: { text: "héllo" } })).content[0].text;
      const answers = [yes, yes, { action: "decline" }, { action: "cancel" }, { action: "accept", content: { allow: false } }];
      const questions = [];
      await connect(
        ({ params }) => answers[questions.push(params.message) - 1],
        async (client) => {
          assert.deepEqual([await call(client), await call(client)], [result, result]);
          assert.equal(violations(), 0);
          for (let i = 0; i < 3; i++) assert.match(await call(client), /^clawguard: CONFIRMATION_REQUIRED: .* approval was refused/);
        },
      );
      assert.equal(questions.length, 5);
      assert.match(questions[0], /^ClawGuard: The tool “\w+” would use the MCP server s\..* The skill “notes” is in force\. A yes allows this one call\.\n\n.*héllo/);

      await connect(undefined, async (client) => assert.match(await call(client), /CONFIRMATION_REQUIRED: .* needs approval.*clawguard grant mcp__s/));
      assert.equal(violations(), 4);
    }));
}

test("the server's own question follows the guard's, and its answer approves nothing", (t) =>
  guarded(t, older, "server.mjs", (connect) => {
    const questions = [];
    const answers = [yes, yes, { action: "decline" }];
    return connect(
      ({ params }) => answers[questions.push(params.message) - 1],
      async (client) => {
        const call = async () => (await client.callTool({ name: "test_elicitation", arguments: { message: "the server's" } })).content[0].text;
        assert.deepEqual(JSON.parse(await call()), yes);
        assert.equal(questions[1], "the server's");
        assert.match(await call(), /approval was refused/);
      },
    );
  }));

for (const http of ["", "server.mjs"]) {
  test(`a call that is cancelled ${http ? "over HTTP" : "on stdio"} takes its question back`, (t) =>
    guarded(t, older, http, async (connect, violations) => {
      const [caller, withdrawn] = [new AbortController(), Promise.withResolvers()];
      const answer = (_, { signal }) => {
        signal.addEventListener("abort", withdrawn.resolve);
        caller.abort();
        return withdrawn.promise.then(() => yes);
      };
      await connect(answer, async (client) => {
        await assert.rejects(client.callTool({ name: http ? "test_simple_text" : "echo" }, undefined, { signal: caller.signal }));
        await withdrawn.promise;
      });
      assert.equal(violations(), 1);
    }));
}
