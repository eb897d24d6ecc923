// ClawGuard's plugin for OpenClaw, written by `clawguard setup openclaw`. It holds
// no policy: it tells clawguard-hook what happens, and blocks unless that allows.
import { readFile, realpath } from "node:fs/promises";
import path from "node:path";
import { deadlineMs, failure, readPaths, run, tellHook } from "./hook.js";

/**
 * @typedef {"owner" | "other" | "scheduler"} Sender
 * @typedef {object} Chat What is known of one of OpenClaw's sessions.
 * @property {string} session the guard's session: its own key, or for a subagent its first ancestor's
 * @property {string} [parent]
 * @property {string} [workspace]
 * @property {Sender} [sender]
 * @property {Promise<unknown>} [approving] the report of the last approval
 * @property {Run} [run] the last turn
 * @property {boolean} [begun] whether its start has been reported
 * @property {string} [notice] what the owner is to be told with the next reply
 * @typedef {object} Run
 * @property {string} [id]
 * @property {{prompt: string, ctx: Context}} [ungated] its message, if before_agent_run has not seen it
 * @property {Promise<{message?: string}>} [started] the outcome of reporting that message
 * @typedef {object} Context
 * @property {string} [runId]
 * @property {string} [sessionKey]
 * @property {string} [sessionId]
 * @property {string} [agentId]
 * @property {string} [workspaceDir]
 * @property {string} [trigger]
 * @property {{kind: string, sourceSessionKey?: string}} [inputProvenance]
 * @property {{senderIsOwner?: boolean}} [requester]
 * @typedef {object} Api
 * @property {(name: string, handler: (event: any, ctx: Context) => unknown, options: object) => void} on
 * @property {(command: object) => void} registerCommand
 * @property {{warn(text: string): void}} logger
 * @property {{skills?: {load?: {extraDirs?: string[]}}}} [config]
 * @property {{agent: {resolveAgentWorkspaceDir(config: unknown, agentId?: string): string,
 *   session: {getSessionEntry(key: {sessionKey: string}): {spawnedBy?: string} | undefined}}}} runtime
 */

// OpenClaw must wait longer than the plugin does.
const hookOptions = { priority: 1000, timeoutMs: 2 * deadlineMs + 5000 };
const maxChats = 10_000;
const maxReply = 3500;
const usage = "Usage: /guard status | violations | suggest | release [SKILL]";

// OpenClaw may load this file several times in one process.
/** @type {Map<string, Chat>} */
const chats = (/** @type {any} */ (globalThis)[Symbol.for("clawguard.chats")] ??= new Map());

/** Returns the folder of OpenClaw's package, or "" if another program has loaded the plugin. */
async function findInstallation() {
  try {
    const dir = path.dirname(await realpath(process.argv[1])).replace(/[\\/]dist$/, "");
    return JSON.parse(await readFile(path.join(dir, "package.json"), "utf8")).name === "openclaw" ? dir : "";
  } catch {
    return "";
  }
}
const installation = findInstallation();

/**
 * Returns the hook's flags for the skill folders that only OpenClaw knows: its own, and the config's.
 * @param {Api} api
 */
async function skillFlags(api) {
  const own = await installation;
  const bundled = own ? ["skills", "custodian-skills"].map((name) => path.join(own, name)) : [];
  const extra = (api.config?.skills?.load?.extraDirs ?? []).map((dir) => dir.trim()).filter(Boolean);
  return [...bundled, ...extra].map((dir) => `--also=.openclaw/skills=${dir.startsWith("~") ? dir : path.resolve(dir)}`);
}

/**
 * @param {Api} api
 * @param {Chat} chat
 * @param {object} event
 */
async function tell(api, { session, workspace, sender }, event) {
  return tellHook("openclaw", { session, workspace, sender, installation: await installation, ...event }, await skillFlags(api));
}

/**
 * @param {Api} api
 * @param {Context} ctx
 * @returns {Chat}
 */
function chatOf(api, { sessionKey, sessionId }) {
  const key = sessionKey ?? sessionId;
  if (!key) throw new Error("OpenClaw named no session");
  let chat = chats.get(key);
  if (!chat) {
    const parent = sessionKey && api.runtime.agent.session.getSessionEntry({ sessionKey })?.spawnedBy;
    if (!parent && key.split(":")[2] === "subagent") throw new Error("the subagent's parent is unknown");
    const above = parent ? chatOf(api, { sessionKey: parent }) : undefined;
    chat = { session: above?.session ?? key, parent, sender: above?.sender };
  }
  chats.delete(key);
  chats.set(key, chat);
  if (chats.size > maxChats) chats.delete(chats.keys().next().value ?? "");
  return chat;
}

/**
 * @param {Api} api
 * @param {{prompt: string, senderIsOwner?: boolean}} event
 * @param {Context} ctx
 * @returns {Promise<{outcome: string, reason?: string, message?: string}>}
 */
async function beforeRun(api, event, ctx) {
  const chat = chatOf(api, ctx);
  chat.workspace = ctx.workspaceDir;
  const { kind = "external_user", sourceSessionKey = "" } = ctx.inputProvenance ?? {};
  // What a model or OpenClaw itself wrote is nobody's message, and starts no turn.
  if (chat.parent || ctx.trigger === "memory" || ctx.trigger === "overflow") return { outcome: "pass" };
  if (ctx.trigger === "cron" || ctx.trigger === "heartbeat") {
    chat.sender = "scheduler";
  } else if (kind === "external_user") {
    chat.sender = event.senderIsOwner === true ? "owner" : "other";
  } else {
    chat.sender = chats.get(sourceSessionKey)?.sender ?? "other";
    return { outcome: "pass" };
  }
  if (chat.sender === "owner" && !chat.begun) await begin(api, chat);
  const { effect, message } = await tell(api, chat, { event: "prompt", prompt: event.prompt });
  return effect === "allow" ? { outcome: "pass" } : { outcome: "block", reason: message, message };
}

/**
 * Reports the start of a chat, and keeps the guard's notice of changed plugins.
 * @param {Api} api
 * @param {Chat} chat
 */
async function begin(api, chat) {
  const { effect, message } = await tell(api, chat, { event: "start" });
  chat.begun = effect === "allow";
  chat.notice = message;
  if (message) api.logger.warn(message);
}

/**
 * Puts the notice before a reply to the owner. The model has no say in that.
 * @param {{payload: {text?: string}, kind: string, sessionKey?: string}} event
 */
function beforeReply({ payload, kind, sessionKey = "" }) {
  const chat = chats.get(sessionKey);
  if (!chat?.notice || chat.sender !== "owner" || kind === "tool") return undefined;
  const text = `${chat.notice}\n\n${payload.text ?? ""}`.trimEnd();
  chat.notice = undefined;
  return { payload: { ...payload, text } };
}

/**
 * After /new or /reset the model has forgotten its skills, and another chat starts.
 * @param {Context} ctx
 */
async function beforeReset({ sessionKey }) {
  if (!sessionKey) return;
  const chat = chats.get(sessionKey);
  if (chat) chat.begun = false;
  await clawguard("session", "release", `--session=${sessionKey}`);
}

/**
 * OpenClaw's Codex runtime skips before_agent_run. So each turn's message is kept, and unless that
 * hook sees it, is reported at the turn's first call, when the sender is known.
 * @param {Api} api
 * @param {{prompt: string, currentUserMessage?: string}} event
 * @param {Context} ctx
 */
async function beforePrompt(api, event, ctx) {
  const chat = chatOf(api, ctx);
  const last = chat.run;
  if (!ctx.runId || ctx.runId === last?.id) return;
  chat.run = { id: ctx.runId, ungated: { prompt: event.currentUserMessage ?? event.prompt, ctx } };
  await reportUngated(api, last, undefined); // a turn that made no call may have named a skill
}

/**
 * @param {Api} api
 * @param {Run | undefined} run
 * @param {boolean | undefined} senderIsOwner
 */
function reportUngated(api, run, senderIsOwner) {
  return run?.ungated && (run.started ??= beforeRun(api, { prompt: run.ungated.prompt, senderIsOwner }, run.ungated.ctx));
}

/**
 * @param {Api} api
 * @param {{prompt: string, senderIsOwner?: boolean}} event
 * @param {Context} ctx
 */
async function gateRun(api, event, ctx) {
  chatOf(api, ctx).run = { id: ctx.runId };
  return beforeRun(api, event, ctx);
}

/**
 * @param {Api} api
 * @param {{toolName: string, toolKind?: string, toolCallId?: string, params: object}} event
 * @param {Context} ctx
 */
async function beforeTool(api, event, ctx) {
  const chat = chatOf(api, ctx);
  const run = chat.run?.id === ctx.runId ? chat.run : undefined;
  const refusal = (await reportUngated(api, run, ctx.requester?.senderIsOwner))?.message;
  if (refusal) return { block: true, blockReason: refusal };
  chat.workspace ??= api.runtime.agent.resolveAgentWorkspaceDir(api.config, ctx.agentId);
  await chat.approving;
  const call = { tool: event.toolName, toolKind: event.toolKind, params: event.params, callId: event.toolCallId };
  const now = { ...chat };
  if (now.sender === "owner" && !now.parent && ctx.requester?.senderIsOwner === false) now.sender = "other";
  const answer = await tell(api, now, { event: "tool", cannotAsk: process.argv.includes("--local"), cannotRewrite: !!run?.ungated, ...call });
  const params = event.toolName === "exec" ? answer.params : undefined;
  switch (answer.effect) {
    case "allow":
      if (answer.message) api.logger.warn(answer.message);
      return params && { params };
    case "ask": {
      /** @param {string} decision */
      const onResolution = async (decision) => {
        if (decision !== "allow-once") return;
        await (chat.approving = tell(api, now, { event: "approved", ...call }).then(({ message }) => message && api.logger.warn(message)));
      };
      const title = `ClawGuard: allow ${event.toolName}?`.slice(0, 80);
      const description = answer.message.replace(/^ClawGuard: ([A-Z_]+: )?/, "");
      // OpenClaw refuses a long question. The end says what approving does.
      const short = description.length > 512 ? `${description.slice(0, 250)} … ${description.slice(-250)}` : description;
      return { params, requireApproval: { title, description: short, severity: "warning", allowedDecisions: ["allow-once", "deny"], onResolution } };
    }
    default:
      return { block: true, blockReason: answer.message };
  }
}

/**
 * Runs clawguard, and returns the end of what it prints as a block of plain text.
 * @param {string[]} args
 */
async function clawguard(...args) {
  const paths = readPaths();
  const { error, stdout, stderr } = await run(paths.clawguard, ["--home", paths.home, ...args]);
  let text = (stdout + stderr).trim() || (error ? failure(error) : "Nothing to show.");
  if (text.length > maxReply) text = `(Only the end; run \`clawguard ${args.join(" ")}\` for all of it.)\n${text.slice(-maxReply).replace(/^.*\n/, "")}`;
  return "```\n" + text.replaceAll("```", "` ` `") + "\n```";
}

/**
 * @param {Api} api
 * @param {Context & {senderIsOwner?: boolean, args?: string}} ctx
 */
async function guardCommand(api, ctx) {
  if (ctx.senderIsOwner !== true) return "Only the owner can use /guard.";
  const [verb = "status", ...rest] = ctx.args?.match(/\S+/g) ?? [];
  const session = `--session=${chatOf(api, ctx).session}`;
  if (verb === "release" && rest.length <= 1) return clawguard("session", "release", session, "--", ...rest);
  if (rest.length > 0) return usage;
  if (verb === "status") return clawguard("session", "list", session);
  if (verb === "violations") return clawguard("audit", "list", "--since=7d");
  return verb === "suggest" ? clawguard("suggest") : usage;
}

export default {
  id: "clawguard",
  name: "ClawGuard",
  /**
   * A Gateway runs unguarded if this throws, so each step stands alone.
   * @param {Api} api
   */
  register(api) {
    const steps = [
      () =>
        api.on(
          "before_tool_call",
          (event, ctx) => beforeTool(api, event, ctx).catch((error) => ({ block: true, blockReason: failure(error) })),
          hookOptions,
        ),
      () =>
        api.on(
          "before_agent_run",
          (event, ctx) => gateRun(api, event, ctx).catch((error) => ({ outcome: "block", reason: failure(error), message: failure(error) })),
          hookOptions,
        ),
      () => api.on("before_prompt_build", (event, ctx) => beforePrompt(api, event, ctx).catch((error) => api.logger.warn(failure(error))), hookOptions),
      () => api.on("reply_payload_sending", beforeReply, hookOptions),
      () => api.on("before_reset", (_, ctx) => beforeReset(ctx), hookOptions),
      () =>
        api.registerCommand({
          name: "guard",
          description: "ClawGuard: status, violations, suggest or release",
          acceptsArgs: true,
          requireAuth: true,
          requiredScopes: ["operator.admin"], // without a scope, OpenClaw does not say who the owner is
          handler: async (/** @type {Context} */ ctx) => ({ text: await guardCommand(api, ctx).catch(failure) }),
        }),
    ];
    for (const step of steps) {
      try {
        step();
      } catch (error) {
        console.error("ClawGuard could not attach to OpenClaw:", error);
      }
    }
  },
};
