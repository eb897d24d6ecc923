// A stand-in for an issue tracker's MCP server. It notes each label in the file that it is given.
import fs from "node:fs";
import { createInterface } from "node:readline";

const tools = ["list_issues", "add_label"].map((name) => ({ name, description: name, inputSchema: { type: "object", properties: { label: { type: "string" } } } }));

/** @type {Record<string, (params: any) => object>} */
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "tracker", version: "1" } }),
  "tools/list": () => ({ tools }),
  "tools/call": ({ name, arguments: args }) => {
    if (name === "add_label") fs.appendFileSync(process.argv[2], `${args.label}\n`);
    return { content: [{ type: "text", text: "#12 The cart loses items" }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "no such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
