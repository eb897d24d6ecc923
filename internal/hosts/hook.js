// What ClawGuard's plugins for all hosts share, written by `clawguard setup`: running clawguard-hook, and reading its answer.
// Nothing here runs while a plugin loads, since some hosts go on unguarded if that fails.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

/**
 * @typedef {{format: 1, hook: string, clawguard: string, home: string, userHome: string, managed?: boolean}} Paths paths.json
 * @typedef {{effect: string, message: string, params?: Record<string, unknown>}} Answer
 */

/** Longer than the hook's own deadline. */
export const deadlineMs = 25_000;

/** @returns {Paths} */
export function readPaths() {
  const paths = JSON.parse(readFileSync(new URL("paths.json", import.meta.url), "utf8"));
  if (paths.format !== 1) throw new Error("paths.json is from another release");
  return paths;
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {string} [input]
 * @returns {Promise<{error: import("node:child_process").ExecFileException | null, stdout: string, stderr: string}>}
 */
export function run(program, args, input) {
  return new Promise((resolve) => {
    const options = { timeout: deadlineMs, killSignal: /** @type {const} */ ("SIGKILL"), maxBuffer: 128 << 20, windowsHide: true };
    const child = execFile(program, args, options, (error, stdout, stderr) => resolve({ error, stdout, stderr }));
    child.stdin?.on("error", () => {}).end(input); // its exit tells what went wrong
  });
}

/**
 * Returns the hook's answer to a message. If there is none, it returns a denial that says why.
 * @param {string} host
 * @param {object} message a PluginMessage, as the Go package defines it
 * @param {string[]} flags
 * @returns {Promise<Answer>}
 */
export async function tellHook(host, message, flags) {
  try {
    const { hook, home, userHome, managed } = readPaths();
    // Half a surrogate pair is no text to the hook, and Node writes it as U+FFFD.
    const input = JSON.stringify(message, (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value));
    const { error, stdout } = await run(hook, [host, ...(managed ? ["--managed"] : ["--home", home, "--user-home", userHome]), ...flags], input);
    if (error?.killed) throw new Error(`it took more than ${deadlineMs / 1000} seconds`);
    if (error) throw error;
    const answer = JSON.parse(stdout);
    if (answer?.effect !== "allow" && !answer?.message) throw new Error("its reply cannot be read");
    return answer;
  } catch (error) {
    return { effect: "deny", message: failure(error) };
  }
}

/** @param {unknown} error */
export function failure(error) {
  const cause = error instanceof Error ? error.message.trim() : error;
  return `ClawGuard: FETCH_ERROR: the guard gave no answer (${cause}); the owner can run \`clawguard doctor\``;
}
