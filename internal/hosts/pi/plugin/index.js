// ClawGuard's extension for Pi, written by `clawguard setup pi`. It holds no
// policy: it tells clawguard-hook what happens, and blocks unless that allows.
import { readFileSync } from "node:fs";
import path from "node:path";
import { failure, tellHook } from "./hook.js";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {string} [mode]
 * @property {boolean} hasUI
 * @property {AbortSignal} [signal]
 * @property {{confirm(title: string, message: string, options: object): Promise<boolean>, notify(message: string, level: string): void}} ui
 * @property {{getSessionId(): string, getHeader(): {parentSession?: string} | null}} sessionManager
 * @typedef {object} Api
 * @property {(name: string, handler: (event: any, ctx: Context) => unknown) => void} on
 * @property {() => {name: string, source: string, sourceInfo: {path: string}}[]} getCommands
 * @typedef {{session: string, subagent?: boolean, parents?: string[]}} Chat
 */

/**
 * Returns the guard's session. Pi's subagents are further Pi processes, so each session leaves "PID SESSION" in
 * the environment. A process that finds another's there, and has no terminal, is a subagent of that session.
 * @param {Context} ctx
 * @param {boolean} forked whether it is a fork of the process's last session
 * @returns {Chat}
 */
function enter(ctx, forked) {
  const [, pid, last] = /^(\d+) (.+)$/.exec(process.env.CLAWGUARD_PI_PARENT ?? "") ?? [];
  if (last && Number(pid) !== process.pid && ctx.mode !== "tui") return { session: last, subagent: true };
  const session = ctx.sessionManager.getSessionId();
  process.env.CLAWGUARD_PI_PARENT = `${process.pid} ${session}`;
  const file = ctx.sessionManager.getHeader()?.parentSession;
  return { session, parents: forked && last ? [last] : file ? [sessionIn(file)] : undefined };
}

/** @param {string} file */
function sessionIn(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8").split("\n", 1)[0]).id;
  } catch {
    return path.basename(file, ".jsonl").replace(/^[^_]*_/, ""); // it was called TIME_ID.jsonl
  }
}

/**
 * Returns the hook's flags for the skills that only Pi knows of: those of its packages, settings and command line.
 * @param {Api} pi
 */
function skillFlags(pi) {
  const files = pi.getCommands().flatMap(({ source, sourceInfo }) => (source === "skill" && path.basename(sourceInfo.path) === "SKILL.md" ? [sourceInfo.path] : []));
  const dirs = files.filter((file) => !/[\\/]\.(agents|pi|pi[\\/]agent)[\\/]skills[\\/]/.test(file)).map((file) => path.dirname(file));
  const roots = dirs.map((dir) => (path.basename(path.dirname(dir)) === "skills" ? path.dirname(dir) : dir));
  return [...new Set(roots)].map((root) => `--also=.pi/agent/skills=${root}`);
}

/** @type {(ctx: Context, message: string) => void} */
function notify(ctx, message) {
  if (message && ctx.hasUI) ctx.ui.notify(message, "warning");
  else if (message) console.error(message);
}

/** @param {Api} pi */
export default function clawguard(pi) {
  /** @type {Chat | undefined} */
  let chat;
  /** @type {Promise<unknown>} Pi shows one question at a time. */
  let asking = Promise.resolve();

  /** @type {(ctx: Context, event: object) => ReturnType<typeof tellHook>} */
  function tell(ctx, event) {
    const { session, parents, subagent } = (chat ??= enter(ctx, false));
    return tellHook("pi", { session, parents, workspace: ctx.cwd, cannotAsk: !ctx.hasUI || !!subagent, ...event }, skillFlags(pi));
  }

  /** @type {(event: {text: string, source: string}, ctx: Context) => Promise<string | undefined>} Returns why a message must not be sent. */
  async function hear({ text, source }, ctx) {
    // A subagent's task and what an extension wrote are nobody's message, and start no turn.
    const sender = source === "extension" || (chat ??= enter(ctx, false)).subagent ? "other" : "owner";
    /** @type {object[]} */
    const events = sender === "owner" ? [{ event: "prompt", prompt: text }] : [];
    const named = pi.getCommands().find(({ name, source }) => source === "skill" && `/${name}` === text.split(" ", 1)[0]);
    if (named) events.push({ event: "named", prompt: text, skills: [named.name.slice("skill:".length)] });
    for (const event of events) {
      const { effect, message } = await tell(ctx, { sender, ...event });
      if (effect !== "allow") return message;
      notify(ctx, message);
    }
    return undefined;
  }

  /** @type {(event: {toolName: string, toolCallId: string, input: Record<string, unknown>}, ctx: Context) => Promise<string | undefined>} Returns why a call must not run. */
  async function judge({ toolName, toolCallId, input }, ctx) {
    const call = { tool: toolName, params: input, callId: toolCallId };
    const { effect, message, params } = await tell(ctx, { event: "tool", ...call });
    if (effect === "ask") {
      const approved = asking.then(() => ctx.ui.confirm(`ClawGuard: allow ${toolName}?`, message.replace(/^ClawGuard: /, ""), { signal: ctx.signal }));
      asking = approved.catch(() => {});
      if ((await approved) !== true) return "ClawGuard: the owner did not approve this call";
      notify(ctx, (await tell(ctx, { event: "approved", ...call })).message);
    } else if (effect === "allow") {
      notify(ctx, message);
    } else {
      return message;
    }
    if (params && toolName === "bash") input.command = params.command;
    return undefined;
  }

  pi.on("session_start", ({ reason }, ctx) => void (chat = enter(ctx, reason === "fork")));
  pi.on("input", async (event, ctx) => {
    const refusal = await hear(event, ctx).catch(failure); // Pi would send the message after a throw
    if (refusal) notify(ctx, refusal);
    return refusal ? { action: "handled" } : undefined;
  });
  pi.on("tool_call", async (event, ctx) => {
    const reason = await judge(event, ctx).catch(failure);
    return reason ? { block: true, reason } : undefined;
  });
}
