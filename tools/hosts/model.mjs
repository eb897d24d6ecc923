// A simulator of a model: a server on loopback that plays scripts, in each host's own API.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { dialects } from "./dialects.mjs";

/**
 * @typedef {[tool: string, params: object | string] | (() => unknown)} Step A call, or something to do between calls.
 * @typedef {{steps: Step[], results: string[], waiting?: string, finish(results: string[]): void}} Script
 */

/**
 * Reads a list of tools in any of the APIs. A tool with no name runs on the model's server.
 * @param {any[]} tools
 * @returns {[name: string, schema: object][]}
 */
function schemas(tools) {
  return tools.flatMap((entry) => {
    const tool = entry.function ?? entry;
    const group = tool.tools ?? tool.functionDeclarations;
    if (group) return schemas(group);
    return tool.name ? [[tool.name, tool.input_schema ?? tool.parametersJsonSchema ?? tool.parameters ?? {}]] : [];
  });
}

/** Starts the server. A conversation plays the last script whose cue is in a user's message. */
export async function startModel() {
  /** @type {Map<string, Script>} */
  const scripts = new Map();
  let calls = 0;
  /** @type {any[]} The tools that the requests have described. */
  const tools = [];

  /**
   * @param {import("./dialects.mjs").Dialect} dialect
   * @param {any[]} messages
   */
  async function next(dialect, messages) {
    const said = JSON.stringify(messages.filter((message) => message.role === "user" || message.type === "agent_message"));
    const [cue, script] = [...scripts].reverse().find(([cue]) => said.includes(cue)) ?? [];
    if (!cue || !script) return undefined;
    const { waiting } = script;
    if (waiting) {
      const result = messages.map((message) => dialect.result(message, waiting)).find((found) => found || found === "");
      if (result === undefined) return undefined; // a request on the side, such as for a title
      script.results.push(typeof result === "string" ? result : JSON.stringify(result));
    }
    let step;
    while (typeof (step = script.steps.shift()) === "function") await step();
    if (!step) {
      scripts.delete(cue);
      script.finish(script.results);
      return undefined;
    }
    script.waiting = `call${++calls}`;
    return { id: script.waiting, name: step[0], params: step[1] };
  }

  const server = createServer(async (request, response) => {
    const [path, sent] = [request.url?.split("?")[0], await text(request)];
    const dialect = Object.entries(dialects).find(([end]) => path?.endsWith(end))?.[1];
    if (!dialect) return void response.writeHead(404).end();
    const body = JSON.parse(sent);
    const offered = [body, ...dialect.messages(body).filter((message) => message.type === "additional_tools")].flatMap((holder) => holder.tools ?? []);
    tools.push(...offered);
    const call = offered.length > 0 ? await next(dialect, dialect.messages(body)) : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.events(call)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

  /**
   * Adds a script, and returns what the host answered to each of its calls. The answers so far are in its results.
   * @param {string} cue
   * @param {Step[]} steps
   * @returns {Promise<string[]> & {results: string[]}}
   */
  function play(cue, steps) {
    /** @type {string[]} */
    const results = [];
    return Object.assign(new Promise((finish) => scripts.set(cue, { steps: [...steps], results, finish })), { results });
  }

  return {
    origin,
    play,
    /** Returns the JSON Schema of each tool that the host has offered, by its name. */
    offered: () => new Map(schemas(tools)),
    /**
     * Plays a script in one turn, and fails if the turn ends before the script does.
     * @param {string} cue
     * @param {Step[]} steps
     * @param {(message: string) => Promise<string>} send
     */
    async turn(cue, steps, send) {
      const playing = play(cue, steps);
      const reply = await send(cue);
      const results = await Promise.race([playing, undefined]);
      if (!results) throw new Error(`the turn ended after ${JSON.stringify(playing.results)}: ${reply}`);
      return results;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
