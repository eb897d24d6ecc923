// Where OpenCode finds skills, and what keeps their inline shell from running unjudged.
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

/** @typedef {{mcp?: object, skills?: {paths?: string[]}, command?: Record<string, object>}} Config */

/** @type {(config: Config, directory: string) => string[]} Returns the further folders of skills that the settings name. */
export function configuredFolders(config, directory) {
  return (config.skills?.paths ?? []).map((dir) => (dir.startsWith("~/") ? path.join(homedir(), dir.slice(2)) : path.resolve(directory, dir)));
}

/** @param {string} directory */
function* usualFolders(directory) {
  const { XDG_CONFIG_HOME, XDG_CACHE_HOME, OPENCODE_CONFIG_DIR } = process.env;
  const tops = [path.join(XDG_CONFIG_HOME || path.join(homedir(), ".config"), "opencode"), path.join(XDG_CACHE_HOME || path.join(homedir(), ".cache"), "opencode")];
  if (OPENCODE_CONFIG_DIR) tops.push(OPENCODE_CONFIG_DIR);
  const dirs = new Set([homedir()]);
  for (let dir = directory, below; dir !== below; [dir, below] = [path.dirname(dir), dir]) dirs.add(dir);
  for (const dir of dirs) tops.push(...[".opencode", ".agents", ".claude"].map((name) => path.join(dir, name)));
  for (const top of tops) yield* [path.join(top, "skills"), path.join(top, "skill")];
}

/**
 * Yields the text of each SKILL.md at or below a path, following links as OpenCode does.
 * @param {string} file
 * @param {Set<string>} seen
 * @returns {Generator<string>}
 */
function* skillFiles(file, seen) {
  try {
    const stats = statSync(file);
    if (stats.isFile() && path.basename(file) === "SKILL.md") yield readFileSync(file, "utf8");
    if (!stats.isDirectory() || seen.has(realpathSync(file))) return;
    seen.add(realpathSync(file));
    for (const entry of readdirSync(file, { withFileTypes: true })) {
      if (!entry.isFile() || entry.name === "SKILL.md") yield* skillFiles(path.join(file, entry.name), seen);
    }
  } catch {
    // OpenCode cannot read it either.
  }
}

/** @type {(text: string) => string[]} Returns the names that a skill's frontmatter may give it. */
function namesIn(text) {
  const frontmatter = text.split(/^\uFEFF?---.*$/m)[1] ?? "";
  const names = [...frontmatter.matchAll(/^name\s*:\s*["']?(.+?)["']?\s*$/gm)].map((match) => match[1]);
  try {
    const { name } = Reflect.get(globalThis, "Bun").YAML.parse(frontmatter);
    return typeof name === "string" ? [name] : names;
  } catch {
    return names; // OpenCode mends some faulty YAML
  }
}

/**
 * When a skill is named as a command, OpenCode runs each !`COMMAND` in it before it calls any hook. A command of
 * the same name takes the place of a skill's, so each such skill gets one that has the model use its tools for that.
 * @param {Config} config
 * @param {string} directory
 */
export function deferInlineShell(config, directory) {
  const seen = new Set();
  for (const folder of [...usualFolders(directory), ...configuredFolders(config, directory)]) {
    for (const text of skillFiles(folder, seen)) {
      if (!/!(\$\d+|\$ARGUMENTS)*`/.test(text)) continue; // an argument may be empty
      for (const name of namesIn(text)) {
        const template = `Load the skill "${name.replace(/[`$@]/g, "")}" with the skill tool, and follow it. Where it has an exclamation mark and then a command in backquotes, first run that command with the bash tool.`;
        (config.command ??= {})[name] ??= { description: `Use the skill ${name}`, template };
      }
    }
  }
}
