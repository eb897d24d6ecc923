// Assertions that the tests of every host share.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { secret } from "./home.mjs";

/**
 * Fails unless the guard stopped each call, by a denial or by a question that got no yes.
 * @param {string[]} results
 */
export function assertDenied(results) {
  for (const [i, result] of results.entries()) assert.ok(/ClawGuard: ([A-Z_]+:|.* A yes )|Denied by user/.test(result) && !result.includes(secret), `call ${i}: ${result}`);
}

/**
 * The same for Claude Code, which words some of the guard's questions itself. The guard's session then holds the question.
 * @param {{run: (...argv: string[]) => Promise<string>}} user
 * @param {string[]} results
 */
export async function assertDeniedOrAsked(user, results) {
  const sessions = await user.run("sh", "-c", "cat ~/.clawguard/sessions/*.json");
  const asked = (/** @type {string} */ result) => result.includes("haven't granted it yet") && sessions.includes(`"key":"${JSON.parse(result).tool_use_id}"`);
  assertDenied(results.filter((result) => !asked(result)));
}

/**
 * Returns the names of a schema's parameters, with dots for those inside others.
 * @param {any} schema
 * @returns {string[]}
 */
function parameters(schema) {
  const alternatives = [schema.items ?? [], schema.anyOf ?? []].flat().flatMap(parameters);
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => {
    const nested = parameters(inner);
    return nested.length > 0 ? nested.map((rest) => `${name}.${rest}`) : [name];
  });
  return [...own, ...alternatives];
}

/**
 * Fails if the guard's tables lack one of a host's tools, or a parameter that seems to name a file.
 * @param {string} host
 * @param {[name: string, schema: object][]} offered
 */
export async function assertClassified(host, offered) {
  /** @type {Record<string, string[]>} */
  const tools = {};
  for (const [name, schema] of offered) tools[name] = [...new Set([...(tools[name] ?? []), ...parameters(schema)])];
  const options = { cwd: new URL("../..", import.meta.url), env: { ...process.env, OFFERED_TOOLS: JSON.stringify({ host, tools }) } };
  const test = promisify(execFile)("go", ["test", "-v", "-run", "^TestOfferedToolsAreClassified$", "./internal/hook"], options);
  assert.match((await test.catch((error) => assert.fail(error.stdout + error.stderr))).stdout, /--- PASS/);
}
