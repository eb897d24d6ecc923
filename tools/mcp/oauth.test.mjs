// Run by scripts/test-mcp, which builds the binary that CLAWGUARD names.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import * as sdk2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { hostedServer } from "./login.mjs";
import { clawguard, serving, workspace } from "./setting.mjs";

// What a program gives the SDK: a place to keep things, and a browser. Nothing is sent to its redirect URI.
function newUser() {
  const redirectUrl = "http://127.0.0.1:1/callback";
  const user = { redirectUrl, clientMetadata: { client_name: "test", redirect_uris: [redirectUrl] }, state: () => "the client's" };
  for (const name of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    let kept;
    user[`save${name}`] = (value) => void (kept = value);
    user[name[0].toLowerCase() + name.slice(1)] = () => kept;
  }
  user.redirectToAuthorization = async (url) => {
    while (!`${url}`.startsWith(redirectUrl)) {
      const page = await fetch(url, { redirect: "manual" });
      assert.equal(page.status, 302, await page.text());
      url = page.headers.get("location");
    }
    user.callback = new URL(url).searchParams;
  };
  return user;
}

const info = { name: "test", version: "1" };
const clients = {
  "SDK 1": [() => new Client(info), StreamableHTTPClientTransport, (callback) => callback.get("code")],
  "SDK 2, at 2026-07-28": [() => new sdk2.Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), sdk2.StreamableHTTPClientTransport, (callback) => callback],
};

for (const [name, [newClient, Transport, answerIn]] of Object.entries(clients)) {
  test(`${name} registers, signs in and refreshes through the proxy, which keeps no secret`, async (t) => {
    const { cwd, guard } = workspace(t, "allowed-tools: echo");
    const hosted = await hostedServer(t);
    const authProvider = newUser();
    let address;
    let kept = "";
    async function work(proxy, printed) {
      const client = newClient();
      await client.connect(new Transport(new URL(proxy), { authProvider }));
      try {
        assert.deepEqual((await client.listTools()).tools.map((tool) => tool.name), ["echo"]);
        assert.equal((await client.callTool({ name: "echo" })).content[0].text, "echo");
        assert.match((await client.callTool({ name: "erase" })).content[0].text, /NOT_IN_ALLOWED_TOOLS/);
      } finally {
        await client.close();
      }
      kept += printed();
    }
    await serving(clawguard, [...guard, "--url", hosted.url], cwd, "stderr", async (proxy, printed) => {
      address = new URL(proxy).host;
      const transport = new Transport(new URL(proxy), { authProvider });
      await assert.rejects(newClient().connect(transport), /Unauthorized/);
      assert.equal(authProvider.callback.get("state"), "the client's");
      await transport.finishAuth(answerIn(authProvider.callback));
      await work(proxy, printed);
    });
    assert.deepEqual(hosted.steps, ["register", "authorize", "authorization_code"]);

    // The sign-in outlasts the proxy, as all of it is with the client.
    hosted.expire();
    await serving(clawguard, [...guard, "--url", hosted.url, "--listen", address], cwd, "stderr", work);
    assert.deepEqual(hosted.steps.slice(3), ["refresh_token"]);

    for (const file of fs.readdirSync(path.dirname(cwd), { recursive: true, withFileTypes: true })) {
      if (file.isFile()) kept += fs.readFileSync(path.join(file.parentPath, file.name), "latin1");
    }
    assert.match(kept, /listening on.*erase/s);
    for (const secret of hosted.secrets) assert.ok(!kept.includes(secret));
  });
}
