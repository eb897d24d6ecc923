import { hasSidecar, post } from "./api.js";
import { fill, h } from "./dom.js";
import { button, code, empty, facts, field, heading, messageOf, panel, pill, problem, sentence, table } from "./parts.js";

/** @typedef {{effect: string, strictEffect?: string, reason: string, rule: string, message: string, actions?: {action: string, resource: string, effect: string, verdict: string}[]}} Answer */
/** @typedef {{name: string, version: number, folder: string, unconfirmed: string}} Judged */

/** @type {Record<string, import("./parts.js").Tone>} */
const tones = { allow: "good", ask: "warn", deny: "bad" };

const examples = {
  "Run a command": ["Bash", { command: "git log --oneline | head" }],
  "Read a key": ["Read", { file_path: "~/.ssh/id_ed25519" }],
  "Fetch a page": ["WebFetch", { url: "https://example.com/" }],
};

/** Says which skill and version gave the answer. @type {(skill: Judged, typed: string) => string} */
function judgedUnder({ name, version, folder }, typed) {
  if (!name) return typed ? "" : "No skill, so the policy alone";
  if (!version) return folder ? `${name}, as declared in ${folder}` : name;
  return `${name}, version ${version}, ${/@[^/]+$/.test(typed) ? "which you named. Leave out what follows @ to judge the version in force" : "which is in force"}`;
}

/** @type {(reply: {answer: Answer, mode: string, skill: Judged}, typed: string) => import("./dom.js").Child[]} */
function describe({ answer: { effect, strictEffect, reason, rule, message, actions }, mode, skill }, typed) {
  const waived = `In ${mode} mode the call runs, and is recorded as a violation. In strict mode it would ${strictEffect === "ask" ? "need approval" : "be denied"}.`;
  return [
    strictEffect ? h("div", "verdict warn", h("strong", {}, "Would run"), h("p", {}, waived)) : h("div", `verdict ${tones[effect]}`, h("strong", {}, effect), h("p", {}, sentence(message))),
    skill.unconfirmed && problem(`The skill is as the network last confirmed it, since that cannot be read now: ${skill.unconfirmed}`),
    facts([["Judged under", judgedUnder(skill, typed)], ["Why", strictEffect && sentence(message)], ["Reason", reason && h("span", "reason", reason)], ["Rule", rule], ["Mode", mode]]),
    actions && table(["Action", strictEffect ? "If strict" : "Effect", "Why"], actions.map((step) => [[code(step.action), h("small", {}, code(step.resource))], pill(tones[step.effect], step.effect), step.verdict])),
    h("p", "quiet", "This is the answer for a new session. A limit, a stop, or an answer that you gave in a chat can change it."),
  ];
}

/** @type {import("./main.js").View} */
export function trial({ root, state, keep }) {
  const input = (/** @type {string} */ name, /** @type {string} */ placeholder) =>
    h("input", { placeholder, value: state[name], required: name === "tool", spellcheck: "false", autocapitalize: "off" });
  const inputs = { skill: input("skill", hasSidecar ? "The sidecar's default" : "None"), tool: input("tool", "wallet.transfer"), principal: input("principal", "Optional"), source: input("source", "Optional") };
  const params = h("textarea", { rows: "7", spellcheck: "false", placeholder: '{"url": "https://example.com"}' });
  const result = h("div", { class: "stack", "aria-live": "polite" }, empty("No call yet", "Describe one, or pick an example."));
  let asked = 0;
  let judged = false;

  /** Drops the answer, or the one under way. The parameters may hold secrets, so they stay out of the address. */
  function edited() {
    for (const [name, { value }] of Object.entries(inputs)) state[name] = value.trim();
    keep();
    asked++;
    if (judged) fill(result, empty("The call has changed", "Press Judge for its answer."));
    judged = false;
  }
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    edited();
    const call = Object.fromEntries(Object.keys(inputs).map((name) => [name, state[name]]));
    const turn = asked;
    judged = true;
    fill(result, empty("Judging…"));
    const shown = await post("try", { call, params: params.value.trim() }).then((reply) => describe(reply, call.skill), (error) => problem(messageOf(error)));
    if (turn === asked) fill(result, shown);
  }
  const keydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  /** @type {HTMLFormElement} */
  const form = h("form", { class: "stack", submit, keydown, input: edited },
    h("div", "pair", field("Skill", inputs.skill), field("Tool", inputs.tool)), field("Parameters, as JSON", params),
    h("div", "pair", field("Principal", inputs.principal), field("Source", inputs.source)),
    h("div", "tools", h("button", { class: "primary", title: "Ctrl+Enter" }, "Judge"), Object.entries(examples).map(([name, [tool, values]]) => button(name, () => {
      inputs.tool.value = String(tool);
      params.value = JSON.stringify(values, null, 2);
      form.requestSubmit();
    }, { class: "small" }))));
  fill(root, heading("Try a call", "See what the guard would answer. Nothing is run, counted or recorded."), h("div", "split even", panel("Call", form), panel("Answer", result)));
}
