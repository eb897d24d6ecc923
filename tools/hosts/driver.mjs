// What the journeys and the benchmark need of a real host. Each file in drivers/ is a DriverFile, and is found by being there.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { throwawayHome } from "./home.mjs";

/**
 * @typedef {import("./model.mjs").Step} Step
 * @typedef {import("./home.mjs").User} User
 * @typedef {(message: string) => Promise<string>} Say Sends the owner's message, and returns what the host prints, once the turn has ended.
 * @typedef {(question: string) => boolean} Owner Answers a question that the host puts to its user.
 *
 * @typedef {object} Driver The host's own permissions allow every call, so that only the guard asks or denies.
 * @property {string} skills a folder, from the home, in which the host finds the project's skills
 * @property {string} hookFile the file, from the home, by which the host runs the guard
 * @property {(skill: string) => Step} load has the model load a skill
 * @property {(skill: string) => string} name returns the first word of a message in which the owner names one
 * @property {(command: string) => Step} shell
 * @property {(file: string) => Step} create writes "x" to a file, named from the workspace, with a tool other than the shell
 * @property {{tool: string, start: (task: string) => Step}} [subagent] how one is started, and the tool that a skill must grant for it
 * @property {Say} say starts a chat of one message. A question there gets no yes, and the turn goes on.
 * @property {(owner: Owner) => Say | Promise<Say>} chat starts one of several messages. If the host can ask, it asks this owner.
 * @property {boolean} [stopsSilently] says that it shows no reason when a hook stops a message
 * @property {boolean} [omitsReason] says that a question in that chat shows the call, and not the guard's words
 * @property {() => Promise<unknown>} [setUp] puts the host under the guard, if `clawguard setup HOST` is not enough
 * @property {() => Promise<[name: string, schema: object][]>} [moreTools] returns those that it does not offer to the scripted model
 */
/**
 * @template {Driver} [D=Driver]
 * @typedef {object} DriverFile
 * @property {string} host its name on ClawGuard's command line
 * @property {(user: User) => D | Promise<D>} drive points the host at the user's scripted model, with a dummy key and no guard yet
 */

/** Returns the path of a file in the hosts' npm packages. */
export const installed = (/** @type {string} */ file) => join(process.env.CLI_MODULES ?? "", file);

/**
 * Returns the drivers by their files' names: those that $DRIVERS lists, or else all.
 * @returns {Promise<[name: string, file: DriverFile][]>}
 */
export function drivers() {
  const names = fs.readdirSync(new URL("drivers", import.meta.url)).map((file) => file.replace(/\.mjs$/, ""));
  const wanted = names.filter((name) => process.env.DRIVERS?.split(" ").includes(name) ?? true);
  return Promise.all(wanted.map(async (name) => [name, await import(`./drivers/${name}.mjs`)]));
}

/**
 * Makes a throwaway home in which a host is under the guard.
 * @template {Driver} D
 * @param {import("./home.mjs").Lifetime} t
 * @param {DriverFile<D>} file
 */
export async function guarded(t, { host, drive }) {
  const user = await throwawayHome(t);
  const driver = await drive(user);
  await (driver.setUp?.() ?? user.clawguard("setup", host));
  return { ...user, ...driver };
}

/**
 * Returns a chat with a host that is started anew for each message.
 * @param {(message: string, ...flags: string[]) => Promise<string>} run
 * @param {string[]} resume the flags that continue the last chat
 * @returns {Say}
 */
export function resuming(run, ...resume) {
  let sent = 0;
  return (message) => (sent++ === 0 ? run(message) : run(message, ...resume));
}

/**
 * Starts a program that reads and writes one JSON value a line, and ends when its input does.
 * @param {User} user
 * @param {string} program
 * @param {string[]} args
 */
export function jsonLines(user, program, ...args) {
  const child = spawn(program, args, { env: user.env, cwd: user.workspace });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  child.stdin.on("error", () => {}); // receive reports its end
  const closed = once(child, "close");
  const close = () => child.stdin.end() && closed;
  user.stops.unshift(close);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    close,
    send: (/** @type {object} */ message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    /** @returns {Promise<any>} */
    async receive() {
      const line = await lines.next();
      if (line.done) throw new Error(`${[program, ...args].join(" ")} has ended: ${stderr}`);
      return JSON.parse(line.value);
    },
  };
}

/**
 * Holds a chat in the stream-json protocol, by which another program embeds Claude Code or Qwen Code.
 * @param {ReturnType<typeof jsonLines>} host
 * @param {Owner} owner
 */
export function streamChat({ send, receive }, owner) {
  /** @type {any[]} What the host has sent of its own accord. */
  const notices = [];
  /** @type {(message: object, last: string) => Promise<string>} Returns the first reply of the type that is last. */
  async function exchange(message, last) {
    send(message);
    for (;;) {
      const reply = await receive();
      if (reply.type === last) return JSON.stringify(reply);
      if (reply.type === "system") notices.push(reply);
      if (reply.type !== "control_request") continue;
      const response = owner(JSON.stringify(reply.request)) ? { behavior: "allow", updatedInput: reply.request.input } : { behavior: "deny", message: "Denied by user" };
      send({ type: "control_response", response: { subtype: "success", request_id: reply.request_id, response } });
    }
  }
  return {
    notices,
    say: (/** @type {string} */ content) => exchange({ type: "user", message: { role: "user", content } }, "result"),
    control: (/** @type {object} */ request) => exchange({ type: "control_request", request_id: "1", request }, "control_response"),
  };
}
