// The queue of asks. A card never moves or changes size: new ones go at the end, and a
// finished one stays in place until the operator clears it, or looks away.
import { get, Gone, post } from "./api.js";
import { callOf } from "./call.js";
import { fill, h } from "./dom.js";
import { button, code, count, empty, heading, messageOf, notify } from "./parts.js";
import { reading } from "./reading.js";

/**
 * @typedef {import("./call.js").Ask} Ask
 * @typedef {{state: string, why?: string}} Outcome
 * @typedef {{id: string, left: number, ask?: Ask, json?: Record<string, string>}} Question
 */

// For this many milliseconds after a card appears or moves, a press was meant for something else.
const settling = 700;

/**
 * The words for each of the sidecar's outcomes. A person's answer comes first, if there was one. An open outcome may still change.
 * @type {Record<string, {answer?: string, title: string, detail: string, tone: import("./parts.js").Tone, open?: boolean}>}
 */
const endings = {
  approved: { answer: "Approved", title: "", detail: "The caller has not taken the approval yet.", tone: "info", open: true },
  allowed: { answer: "Approved", title: ", and allowed to run", detail: "", tone: "good" },
  denied: { answer: "Approved", title: ", but then denied", detail: "", tone: "bad" },
  unused: { answer: "Approved", title: ", but not used", detail: "The caller was not seen again before the approval lapsed.", tone: "plain" },
  refused: { answer: "Refused", title: "", detail: "The call is denied.", tone: "bad" },
  timedOut: { title: "Timed out", detail: "No answer came in time, so the call was not allowed.", tone: "plain" },
  abandoned: { title: "The caller went away", detail: "It hung up, so the call was not allowed.", tone: "plain" },
  replaced: { title: "Asked again", detail: "The same call came again, and has a card of its own.", tone: "plain" },
  failed: { title: "Denied without an answer", detail: "", tone: "bad" },
  unreported: { title: "No longer waiting", detail: "Its sidecar has not said why. It may have stopped, or lost its store.", tone: "plain", open: true },
  forgotten: { title: "No longer waiting", detail: "How it ended is not known: that is kept for an hour, or until the store restarts.", tone: "plain" },
};

class Card {
  /** The state of its outcome, or "" while it waits. */
  state = "";
  deadline = 0;
  /** The time from which its buttons work. */
  armed = 0;
  sending = false;
  /** Whether an answer from this page has, or may have, reached the sidecar. */
  answeredHere = false;

  /**
   * @param {Ask} ask
   * @param {Record<string, string>} json
   */
  constructor(ask, json) {
    const { body, more } = callOf(ask, json);
    this.ask = ask;
    this.status = h("div", { class: "clock", role: "timer" });
    this.buttons = [button("Refuse", () => this.answer(false), { class: "danger" }), button("Approve once", () => this.answer(true), { class: "primary" })];
    this.element = h("article", { class: "panel ask", "aria-label": "A call that needs approval" }, body,
      h("footer", {}, more, h("div", "answer", this.status, this.buttons)));
    this.settle();
  }

  get answerable() {
    return !this.state && !this.sending && performance.now() >= this.armed;
  }

  /** Whether the sidecar may have more to say about it. */
  get open() {
    return !this.state || endings[this.state].open === true;
  }

  tick() {
    for (const each of this.buttons) each.ariaDisabled = String(!this.answerable);
    const seconds = Math.max(0, Math.ceil((this.deadline - performance.now()) / 1000));
    if (!this.state) fill(this.status, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`);
  }

  settle() {
    this.armed = performance.now() + settling;
    this.tick();
  }

  /** @param {Outcome} outcome */
  finish({ state, why }) {
    if (this.sending || !this.open || state === this.state || (this.state && state === "unreported")) return;
    const { answer, title, detail, tone } = endings[(this.state = state)];
    const who = answer && (this.answeredHere ? answer : `${answer} in another console`);
    fill(this.status, h("strong", {}, who, title), h("small", {}, why ?? detail));
    Object.assign(this.status, { role: "status", tabIndex: 0 });
    if (this.buttons.some((each) => each === document.activeElement)) this.status.focus({ preventScroll: true });
    for (const each of this.buttons) each.remove();
    this.element.dataset.finished = state;
    this.element.className = `panel ask ${tone}`;
  }

  /**
   * Keeps the card as it is while an answer is on its way.
   * @param {Promise<boolean>} taken says whether the sidecar took the answer, and rejects if that is not known
   * @param {string} state
   */
  async send(taken, state) {
    this.sending = true;
    this.tick();
    const took = await taken.catch(() => undefined);
    this.sending = false;
    this.answeredHere ||= took !== false;
    if (took) this.finish({ state });
  }

  /** @param {boolean} approved */
  answer(approved) {
    const taken = post("asks/answer", { id: this.ask.id, approved }).then(() => true, (error) => {
      const late = error instanceof Gone;
      notify(`${late ? "Your answer was not taken" : "Your answer may not have been taken"}: ${messageOf(error)}`, "bad");
      return late ? false : Promise.reject(error);
    });
    return this.send(taken, approved ? "approved" : "refused");
  }
}

/** @param {Card[]} cards */
async function refuseAll(cards) {
  /** @type {Promise<{refused: string[], problem: string}>} */
  const reply = post("asks/refuse", { ids: cards.map((card) => card.ask.id) });
  for (const card of cards) {
    card.send(reply.then(({ refused, problem }) => refused.includes(card.ask.id) || (problem !== "" && Promise.reject(problem))), "refused");
  }
  const { refused, problem } = await reply.catch((error) => ({ refused: [], problem: messageOf(error) }));
  notify(`Refused ${count(refused.length, "call")}${problem ? `. The others may still wait: ${problem}` : "."}`, problem ? "bad" : "plain");
}

/** @type {import("./main.js").View} */
export function approvals({ root, signal }) {
  /** @type {Map<string, Card>} */
  const cards = new Map();
  const answerable = () => [...cards.values()].filter((card) => card.answerable);
  const [queue, tail] = [h("div", "queue"), h("div")];
  const refuser = button("Refuse all shown", () => refuseAll(answerable()), { class: "danger", "aria-disabled": "true" });
  const clearer = button("Clear finished", clear, { "aria-disabled": "true" });
  const { stamp, notice } = reading({ root, signal }, "the questions", load, { rest: 1000 });
  notice.className = "floating";
  fill(root, heading("Approvals", "Calls that wait for a person. With no answer, a call is denied.", stamp), h("div", "tools", refuser, clearer), queue, tail, notice);

  function clear() {
    const finished = [...cards].filter(([, card]) => card.state);
    for (const [id, card] of finished) {
      card.element.remove();
      cards.delete(id);
    }
    if (finished.length > 0) cards.forEach((card) => card.settle());
  }
  const ticker = setInterval(() => {
    if (document.hidden) clear();
    cards.forEach((card) => card.tick());
    refuser.ariaDisabled = String(answerable().length === 0);
    clearer.ariaDisabled = String(!queue.querySelector("[data-finished]"));
  }, 200);
  signal.addEventListener("abort", () => clearInterval(ticker));

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const known = [...cards].filter(([, card]) => card.open).map(([id]) => ["known", id]);
    /** @type {{questions: Question[], total: number, outcomes: Record<string, Outcome>}} */
    const { questions, total, outcomes } = await get("asks", known, signal).catch((error) => {
      fill(tail);
      throw error;
    });
    for (const [id, outcome] of Object.entries(outcomes)) cards.get(id)?.finish(outcome);
    for (const { id, ask, left, json = {} } of questions) {
      const card = cards.get(id) ?? (ask && new Card(ask, json));
      if (!card) continue;
      if (!cards.has(id)) queue.append(card.element);
      cards.set(id, card);
      card.deadline = performance.now() + left;
      card.tick();
    }
    const unseen = total - questions.length;
    fill(tail, unseen > 0 && h("p", "quiet", `${count(unseen, "more question")} will appear as these are answered.`),
      cards.size === 0 && h("div", "panel", empty("Nothing is waiting", "A call comes here when a policy's rule says ", code("effect: ask"), ", or its skill requires confirmation.")));
  }
}
