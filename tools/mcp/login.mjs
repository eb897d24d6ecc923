// An MCP server behind OAuth, and its authorization server, each on its own port of loopback. They are a simulator of a
// hosted service, and strict: PKCE, exact redirect URIs, refresh tokens that rotate, and tokens that are bound to a resource.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";

async function listen(t, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

const send = (response, status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

function tools() {
  const server = new McpServer({ name: "hosted", version: "1" });
  for (const name of ["echo", "erase"]) server.registerTool(name, {}, () => ({ content: [{ type: "text", text: name }] }));
  return server;
}

// Returns the server's URL, each step that succeeded, each secret that was issued, and a way to expire the access tokens.
export async function hostedServer(t) {
  const [clients, codes, accessTokens, refreshTokens] = [new Map(), new Map(), new Map(), new Map()];
  const [steps, secrets] = [[], []];
  function issue(table, value) {
    secrets.push(randomUUID());
    table.set(secrets.at(-1), value);
    return secrets.at(-1);
  }

  const routes = {
    "/.well-known/oauth-authorization-server": (_, response) =>
      send(response, 200, {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        registration_endpoint: `${issuer}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        token_endpoint_auth_methods_supported: ["client_secret_basic"],
        authorization_response_iss_parameter_supported: true,
      }),
    async "/register"(request, response) {
      const client = { ...JSON.parse(await text(request)), client_id: randomUUID() };
      steps.push("register");
      send(response, 201, { ...client, client_secret: issue(clients, client) });
    },
    "/authorize"(request, response) {
      const asked = Object.fromEntries(new URL(request.url, issuer).searchParams);
      const client = [...clients.values()].find((client) => client.client_id === asked.client_id);
      if (!client?.redirect_uris.includes(asked.redirect_uri)) return send(response, 400, { error: "invalid_request" });
      steps.push("authorize");
      const answer = new URLSearchParams({ code: issue(codes, asked), state: asked.state, iss: issuer });
      response.writeHead(302, { location: `${asked.redirect_uri}?${answer}` }).end();
    },
    async "/token"(request, response) {
      const form = Object.fromEntries(new URLSearchParams(await text(request)));
      const [id, secret] = atob(request.headers.authorization?.replace("Basic ", "") ?? "").split(":");
      const [table, key] = form.code ? [codes, form.code] : [refreshTokens, form.refresh_token];
      const grant = table.get(key);
      if (!table.delete(key) || clients.get(secret)?.client_id !== id || grant.client_id !== id) return send(response, 400, { error: "invalid_grant" });
      const challenge = createHash("sha256").update(`${form.code_verifier}`).digest("base64url");
      if (form.code && (challenge !== grant.code_challenge || form.redirect_uri !== grant.redirect_uri)) return send(response, 400, { error: "invalid_grant" });
      if (form.resource !== grant.resource) return send(response, 400, { error: "invalid_target" });
      steps.push(form.grant_type);
      send(response, 200, { token_type: "Bearer", access_token: issue(accessTokens, grant), refresh_token: issue(refreshTokens, grant) });
    },
  };
  const issuer = await listen(t, (request, response) => {
    const route = routes[new URL(request.url, issuer).pathname];
    return route ? route(request, response) : send(response, 404, {});
  });

  const serve = toNodeHandler(createMcpHandler(tools));
  const origin = await listen(t, (request, response) => {
    if (request.url === "/about") return send(response, 200, { resource: `${origin}/mcp`, authorization_servers: [issuer], scopes_supported: ["memos"] });
    const grant = accessTokens.get(request.headers.authorization?.replace("Bearer ", ""));
    if (grant?.resource === `${origin}/mcp` && grant.scope === "memos") return serve(request, response);
    response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${origin}/about"` }).end();
  });
  return { url: `${origin}/mcp`, steps, secrets, expire: () => accessTokens.clear() };
}
