// Loads ClawGuard's plugin for OpenCode from the folder beside this file, written by `clawguard setup opencode`.
// OpenCode goes on unguarded if a plugin fails to load, so a failure here denies every call.

/** @param {unknown} input */
export default async function clawguard(input) {
  try {
    const { attach } = await import(new URL("clawguard/index.js", import.meta.url).href);
    return attach(input);
  } catch (error) {
    const deny = () => Promise.reject(new Error(`ClawGuard: FETCH_ERROR: its plugin did not load (${error}); the owner can run \`clawguard doctor\``));
    return { "tool.execute.before": deny, "command.execute.before": deny };
  }
}
