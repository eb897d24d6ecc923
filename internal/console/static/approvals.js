// The queue of asks. A card never moves or changes size: new ones go at the end, and a
// finished one stays in place until the operator clears it, or looks away.
import { get, poll, post } from "./api.js";
import { fill, h } from "./dom.js";
import { button, code, count, empty, facts, heading, messageOf, notify } from "./parts.js";

/** @typedef {{id: string, call: Record<string, any>, skillId: string, rule: string, message: string}} Ask */

// For this many milliseconds after a card appears or moves, a press was meant for something else.
const settling = 700;

/** @param {unknown} value */
const shown = (value) => (typeof value === "string" ? h("code", "text", value) : h("code", "json", JSON.stringify(value)));

/**
 * @param {Ask} ask
 * @param {Record<string, string>} json The parameters that are not text, with every digit.
 */
function card({ id, call, skillId, rule, message }, json) {
  const { tool, params, ...context } = call;
  let deadline = 0;
  let armed = 0;
  let sending = false;
  const clock = h("span", { class: "clock", role: "timer" });
  const buttons = [button("Refuse", () => answer(false), { class: "danger" }), button("Approve once", () => answer(true), { class: "primary" })];
  const element = h("article", { class: "panel ask", "aria-label": "A call that needs approval" },
    h("header", {}, h("h2", {}, code(tool)), h("p", {}, message)),
    h("div", "call",
      h("div", {}, h("h3", {}, "Parameters"), Object.keys(params ?? {}).length === 0 ? h("p", "quiet", "None") :
        h("dl", "facts params", Object.entries(params).sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([name, value]) => [h("dt", {}, code(name)), h("dd", {}, Object.hasOwn(json, name) ? h("code", "json", json[name]) : shown(value))]))),
      h("div", {}, h("h3", {}, "Context"), facts([
        ...Object.entries({ ...context, skill: context.skill || skillId }).map(([name, value]) => /** @type {[string, Node]} */ ([name, value?.length !== 0 && value && shown(value)])), ["rule", rule]]))),
    h("footer", {}, clock, buttons));

  function tick() {
    for (const each of buttons) each.ariaDisabled = String(sending || performance.now() < armed || "finished" in element.dataset);
    const seconds = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
    if (!element.dataset.finished) fill(clock, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`);
  }
  /** @param {string} how */
  function finish(how) {
    if (sending || element.dataset.finished) return;
    fill(clock, (element.dataset.finished = how));
    tick();
  }
  function settle() {
    armed = performance.now() + settling;
    tick();
  }
  /** @param {boolean} approved */
  async function answer(approved) {
    sending = true;
    tick();
    const failure = await post("asks/answer", { id, approved }).then(() => "", messageOf);
    sending = false;
    if (failure) return notify(`Your answer was not taken: ${failure}`, "bad");
    finish(approved ? "Approved" : "Refused");
    notify(`${approved ? "Approved" : "Refused"} ${tool.slice(0, 80)}.`);
  }
  /** @param {number} left */
  function wind(left) {
    deadline = performance.now() + left;
    tick();
  }
  settle();
  return { element, finish, tick, settle, wind };
}

/** @type {import("./main.js").View} */
export function approvals({ root, signal }) {
  /** The cards of the questions that were waiting at the last look. @type {Map<string, ReturnType<typeof card>>} */
  const cards = new Map();
  const queue = h("div", "queue");
  const tail = h("div");
  const clearer = button("Clear finished", clear, { "aria-disabled": "true" });
  fill(root, heading("Approvals", "Calls that wait for a person. With no answer, a call is denied.", clearer), queue, tail);

  function clear() {
    const finished = queue.querySelectorAll("[data-finished]");
    for (const element of finished) element.remove();
    if (finished.length > 0) cards.forEach((each) => each.settle());
  }
  const ticker = setInterval(() => {
    if (document.hidden) clear();
    cards.forEach((each) => each.tick());
    clearer.ariaDisabled = String(!queue.querySelector("[data-finished]"));
  }, 200);
  signal.addEventListener("abort", () => clearInterval(ticker));

  poll(signal, async (signal) => {
    // The same call may be asked again once it is answered, and then gets a new card.
    for (const [id, each] of cards) if (each.element.dataset.finished) cards.delete(id);
    /** @type {{questions: {id: string, left: number, ask?: Ask, json?: Record<string, string>}[], total: number}} */
    const { questions, total } = await get("asks", [...cards.keys()].map((id) => ["known", id]), signal);
    for (const [id, each] of cards) if (!questions.some((question) => question.id === id)) each.finish("No longer waiting");
    for (const { id, ask, left, json = {} } of questions) {
      if (ask) {
        const added = card(ask, json);
        cards.set(id, added);
        queue.append(added.element);
      }
      cards.get(id)?.wind(left);
    }
    const unseen = total - questions.length;
    fill(tail, unseen > 0 && h("p", "quiet", `${count(unseen, "more question")} will appear as these are answered.`),
      queue.childElementCount === 0 && h("div", "panel", empty("Nothing is waiting", "A call comes here when a policy's rule says ", code("effect: ask"), ", or its skill requires confirmation.")));
  }, { rest: 1000 });
}
