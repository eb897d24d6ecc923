// A server of revision 2026-07-28, on the official SDK. With --http it listens on loopback, and prints its URL.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function build() {
  const server = new McpServer({ name: "memos", version: "1" });
  // Over HTTP the client repeats this parameter in a header.
  const inputSchema = fromJsonSchema({ type: "object", properties: { text: { type: "string", "x-mcp-header": "Text" } } });
  for (const name of ["echo", "erase"]) server.registerTool(name, { inputSchema }, ({ text }) => ({ content: [{ type: "text", text }] }));
  for (const uri of ["memo://open", "secret://shut"]) server.registerResource(uri, uri, {}, () => ({ contents: [{ uri, text: uri }] }));
  for (const name of ["résumé", "other"]) server.registerPrompt(name, {}, () => ({ messages: [] }));
  return server;
}

if (process.argv.includes("--http")) {
  const http = createServer(toNodeHandler(createMcpHandler(build)));
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
} else {
  serveStdio(build);
}
