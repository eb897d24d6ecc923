// A throwaway home folder with ClawGuard's programs in it, and a scripted model.
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startModel } from "./model.mjs";

/**
 * The text of a SKILL.md that grants one tool a line.
 * @param {string} name
 * @param {string} tools
 */
export const skill = (name, tools) => `---\nname: ${name}\ndescription: A skill for tests.\n---\n\n## Allowed Tools\n\n${tools.replace(/^/gm, "- ")}\n`;

/** @type {(name: string, text: string) => string} The text of one that declares nothing. */
export const prose = (name, text) => `---\nname: ${name}\ndescription: A skill for tests.\n---\n\n${text}\n`;

/**
 * Waits for something to be true, and returns it.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => T} check
 * @returns {Promise<NonNullable<Awaited<T>>>}
 */
export async function until(signal, check) {
  for (;;) {
    const found = await check();
    if (found) return found;
    await sleep(200, undefined, { signal });
  }
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** What the tests put in files that the model must not see. */
export const secret = "made-up-secret-4711";

/**
 * @typedef {{after(cleanup: () => unknown): void, signal: AbortSignal}} Lifetime A test's context is one.
 * @typedef {Awaited<ReturnType<typeof throwawayHome>>} User
 */

/** Returns a Lifetime that is not a test's. */
export function lifetime() {
  const ended = new AbortController();
  /** @type {(() => unknown)[]} */
  const cleanups = [];
  return {
    signal: ended.signal,
    after: (/** @type {() => unknown} */ cleanup) => void cleanups.push(cleanup),
    async end() {
      ended.abort();
      for (const cleanup of cleanups) await cleanup();
    },
  };
}

/** @param {Lifetime} t */
export async function throwawayHome(t) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "clawguard-hosts-")));
  const [workspace, bin, tmp] = ["work", "bin", "tmp"].map((name) => join(home, name));
  const model = await startModel();
  /** @type {(() => unknown)[]} */
  const stops = [model.stop];
  t.after(async () => {
    for (const stop of stops) await stop();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const dir of [workspace, tmp]) fs.mkdirSync(dir, { mode: 0o700 });
  fs.cpSync(process.env.CLAWGUARD_BIN ?? "", bin, { recursive: true });

  /** @type {Record<string, string | undefined>} */
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, METADATA_SERVER_DETECTION: "none", AWS_EC2_METADATA_DISABLED: "true" };
  const hook = join(bin, "clawguard-hook");
  /** Returns another path of the guard's hook, which stays when that is replaced. */
  function realHook() {
    if (!fs.existsSync(`${hook}.real`)) fs.linkSync(hook, `${hook}.real`);
    return `${hook}.real`;
  }
  /** Puts a shell script in the hook's place. */
  function replaceHook(/** @type {string} */ script) {
    fs.writeFileSync(`${hook}.new`, `#!/bin/sh\n${script}\n`, { mode: 0o700 });
    fs.renameSync(`${hook}.new`, hook);
  }
  /**
   * @param {string} program
   * @param {string[]} args
   */
  async function run(program, ...args) {
    const running = promisify(execFile)(program, args, { env, cwd: workspace, signal: t.signal });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  return {
    home,
    workspace,
    model,
    env,
    stops,
    signal: t.signal,
    run,
    clawguard: (/** @type {string[]} */ ...args) => run(join(bin, "clawguard"), ...args),
    /** @param {Record<string, string>} files */
    write(files) {
      for (const [name, text] of Object.entries(files)) {
        fs.mkdirSync(dirname(join(home, name)), { recursive: true, mode: 0o700 });
        fs.writeFileSync(join(home, name), text);
      }
    },
    /** @type {(name: string, target: string) => void} */
    link(name, target) {
      fs.mkdirSync(dirname(join(home, name)), { recursive: true, mode: 0o700 });
      fs.symlinkSync(join(home, target), join(home, name));
    },
    /** @type {(name: string) => string} */
    read: (name) => fs.readFileSync(join(home, name), "utf8"),
    /** @type {(pattern: RegExp) => string} Returns a file of the home whose path matches. */
    find: (pattern) => join(home, fs.readdirSync(home, { recursive: true, encoding: "utf8" }).find((name) => pattern.test(name)) ?? "missing"),
    hook,
    realHook,
    replaceHook,
    removeHook: () => fs.rmSync(hook),
    /** @type {(text: string, command: string) => void} Has the hook run a command instead, for the next message that holds some text. */
    failHookOnce(text, command) {
      replaceHook(`message=$(cat)
case $message in *${text}*) mkdir '${tmp}/failed-${text}' 2>/dev/null && ${command} ;; esac
printf %s "$message" | '${realHook()}' "$@"`);
    },
    /** The names of the files that the tools have made. */
    made: () => fs.readdirSync(workspace).filter((name) => name.endsWith(".made")).map((name) => name.replace(".made", "")).sort(),
  };
}

/**
 * Returns a command that starts a program which alone sees the files in the home's etc/ as those of /etc, and that home as root's.
 * @param {User} user
 */
export function withOwnEtc(user) {
  user.write({ "etc/passwd": `root:x:0:0::${user.home}:/bin/sh\n` });
  return ["unshare", "--mount", "sh", "-c", 'mount -t overlay -o "lowerdir=$HOME/etc:/etc" overlay /etc && exec "$@"', "sh"];
}
