// Times a command in each real host: with no hook, with one that does nothing, and under the guard. scripts/bench runs it, with the
// program that does nothing and the number of calls, and reads a line of JSON for each host.
//
// A call's time runs from the scripted model's answer to the host's next request, so it holds all of the call's events.
// The three copies of a host run at once, and take turns, so that whatever else the machine does falls on all alike.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { drivers, guarded } from "./driver.mjs";
import { lifetime, skill, throwawayHome } from "./home.mjs";
import { table } from "./table.mjs";

/** @typedef {import("./home.mjs").User & import("./driver.mjs").Driver} Agent */

const warmUp = 3;
const [idleHook, calls] = [process.argv[2], warmUp + Number(process.argv[3])];

/**
 * Starts a turn under a skill, in which the model waits before each call. Its last call is one that the skill does not grant.
 * @param {Agent} agent
 */
async function startTurn(agent) {
  agent.write({ [`${agent.skills}/toucher/SKILL.md`]: skill("toucher", "Read\nBash(touch *)") });
  const model = new EventEmitter();
  const pause = () => model.emit("request", performance.now()) && once(model, "resume");
  const steps = Array.from({ length: calls }, (_, i) => [pause, agent.shell(`touch ${i}.made`)]).flat();
  const ended = agent.model.turn("cue", [agent.load("toucher"), ...steps, pause, agent.shell("mkdir forbidden.made")], agent.say);
  const request = async () => Number((await Promise.race([once(model, "request"), ended]))[0]);
  await request();
  /** @type {number[]} */
  const millis = [];
  return {
    millis,
    async timeCall() {
      const start = performance.now();
      model.emit("resume");
      millis.push((await request()) - start);
    },
    /** Ends the turn, and returns how many of its calls ran. */
    async finish() {
      model.emit("resume");
      await ended;
      return agent.made().length;
    },
  };
}

for (const [name, file] of await drivers()) {
  const row = table.find(({ HOST }) => HOST === name);
  if (!row) continue; // another way to drive a host
  const life = lifetime();
  try {
    const user = await throwawayHome(life);
    const [unguarded, idling, guarding] = [{ ...user, ...(await file.drive(user)) }, await guarded(life, file), await guarded(life, file)];
    // The hook that does nothing repeats the guard's last reply to an allowed call.
    idling.replaceHook(`'${idling.realHook()}' "$@" | tee "$0.reply"`);
    const turns = [await startTurn(unguarded), await startTurn(idling), await startTurn(guarding)];
    for (let round = 0; round < calls; round++) {
      if (round === 1) {
        idling.removeHook();
        fs.copyFileSync(idleHook, idling.hook);
      }
      // All six orders, since a host goes on working for a moment after its request.
      const order = round % 2 ? turns : [...turns].reverse();
      for (const i of [0, 1, 2]) await order[(round + i) % 3].timeCall();
    }
    assert.deepEqual(await Promise.all(turns.map((turn) => turn.finish())), [calls + 1, calls + 1, calls], `the calls that ran in ${row.Host}`);
    const [bare, idle, guard] = turns.map((turn) => turn.millis.slice(warmUp));
    console.log(JSON.stringify({ host: row.Host, bare, idle, guard }));
  } finally {
    await life.end();
  }
}
