// ClawGuard's plugin for OpenCode, written by `clawguard setup opencode`. It holds
// no policy: it tells clawguard-hook what happens, and throws unless that allows.
import { readPaths, tellHook } from "./hook.js";
import { configuredFolders, deferInlineShell } from "./skills.js";

/**
 * @typedef {{id: string, title: string, parentID?: string}} Session
 * @typedef {{session: string, subagent: boolean, parents?: string[]}} Chat The guard's session is, for a subagent, its first ancestor's.
 * @typedef {object} Client
 * @property {{get(options: object): Promise<{data?: Session}>, list(options: object): Promise<{data?: Session[]}>}} session
 * @property {{showToast(options: object): Promise<unknown>}} tui
 */

const maxChats = 10_000;
const managedMark = Symbol.for("clawguard.managed");

/**
 * Returns the sessions that one may be a fork of. Only its title says so: "T (fork #2)" comes from "T (fork #1)", and that from "T".
 * @param {Client} client
 * @param {string} title
 */
async function forkedFrom(client, title) {
  const [, base, number] = /^(.+) \(fork #(\d+)\)$/.exec(title) ?? [];
  if (!base) return undefined;
  const wanted = number === "1" ? base : `${base} (fork #${Number(number) - 1})`;
  const { data } = await client.session.list({ query: { search: wanted } });
  if (!data) throw new Error("ClawGuard: FETCH_ERROR: OpenCode did not list the sessions that this one may be a fork of");
  return data.filter((session) => session.title === wanted).map((session) => session.id);
}

/**
 * Returns the plugin's hooks.
 * @param {{client: Client, directory: string, worktree: string}} input
 */
export function attach({ client, directory, worktree }) {
  // If the machine's copy is loaded too, the user's leaves each event to that, so that it counts once.
  const { managed } = readPaths();
  if (managed) Reflect.set(globalThis, managedMark, true);
  /** @type {Map<string, Chat>} */
  const chats = new Map();
  /** @type {Set<string>} The sessions whose next message is a command's text, which is not the owner's own. */
  const expanding = new Set();
  /** @type {import("./skills.js").Config} */
  let config = {};

  /** @type {(id: string) => Promise<Chat | undefined>} */
  async function chatOf(id) {
    if (chats.has(id)) return chats.get(id);
    const { data } = await client.session.get({ path: { id } });
    if (!data) return undefined;
    const above = data.parentID ? await knownChat(data.parentID) : undefined;
    const chat = above ? { ...above, subagent: true } : { session: id, subagent: false, parents: await forkedFrom(client, data.title) };
    if (chats.size >= maxChats) chats.clear();
    chats.set(id, chat);
    return chat;
  }

  /** @type {(id: string) => Promise<Chat>} */
  async function knownChat(id) {
    const chat = await chatOf(id);
    if (!chat) throw new Error("ClawGuard: FETCH_ERROR: OpenCode did not say whose session this is");
    return chat;
  }

  /** @param {string} message */
  function notify(message) {
    if (process.argv.includes("run")) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {}); // nobody may be watching
  }

  /** @type {(chat: Chat, event: object) => Promise<import("./hook.js").Answer>} */
  async function tell({ session, parents }, event) {
    if (!managed && Reflect.has(globalThis, managedMark)) return { effect: "allow", message: "" };
    const flags = configuredFolders(config, directory).map((dir) => `--also=.config/opencode/skills=${dir}`);
    const answer = await tellHook("opencode", { session, parents, workspace: directory, worktree, ...event }, flags);
    if (answer.effect !== "allow") throw new Error(answer.message);
    if (answer.message) notify(answer.message);
    return answer;
  }

  /** @type {(tool: string) => string | undefined} Returns the MCP server whose tool this may be. */
  function serverOf(tool) {
    const servers = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
    return servers.filter((name) => tool.startsWith(`${name}_`)).sort((a, b) => b.length - a.length)[0];
  }

  return {
    /** @param {import("./skills.js").Config} loaded */
    async config(loaded) {
      config = loaded;
      deferInlineShell(config, directory);
    },

    /** @type {(input: {command: string, sessionID: string, arguments: string}) => Promise<void>} */
    async "command.execute.before"({ command, sessionID, arguments: words }) {
      const chat = await knownChat(sessionID);
      await tell(chat, { event: "prompt", sender: "owner", prompt: `/${command} ${words}`, skills: [command] }).catch((error) => {
        notify(error.message); // OpenCode hides what is thrown here
        throw error;
      });
      expanding.add(sessionID);
    },

    /** @type {(input: {sessionID: string}, output: {parts: {type: string, text?: string, synthetic?: boolean}[]}) => Promise<void>} */
    async "chat.message"({ sessionID }, { parts }) {
      const chat = await knownChat(sessionID);
      // A subagent's task and what OpenCode itself wrote are nobody's message, and start no turn.
      const typed = parts.filter((part) => !part.synthetic);
      if (expanding.delete(sessionID) || chat.subagent || typed.length === 0) return;
      const prompt = typed.map((part) => part.text ?? "").join("\n");
      // The message loads no skill, so missing it loosens nothing.
      await tell(chat, { event: "prompt", sender: "owner", prompt }).catch((error) => notify(error.message));
    },

    /** @type {(input: {tool: string, sessionID: string, callID: string}, output: {args: Record<string, unknown>}) => Promise<void>} */
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const chat = await knownChat(sessionID);
      // OpenCode sends a task to any session that it names. There it would pass for the owner's message, or escape this chat's skills.
      const resumed = tool === "task" && args.task_id ? await chatOf(String(args.task_id)) : undefined;
      if (resumed && (!resumed.subagent || resumed.session !== chat.session)) {
        throw new Error("ClawGuard: POLICY_DENIED: task_id names no subagent of this chat; leave it out to start a new one");
      }
      const { params } = await tell(chat, { event: "tool", tool, params: args, callId: callID, server: serverOf(tool) });
      if (params && tool === "bash") args.command = params.command;
    },
  };
}
