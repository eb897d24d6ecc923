// Signs in, draws the frame, and shows the view that the address names.
import { get, hasSidecar, poll, redeem, token } from "./api.js";
import { approvals } from "./approvals.js";
import { drawer, fill, h } from "./dom.js";
import { health } from "./health.js";
import { mine } from "./mine.js";
import { button, code, empty, field, heading, messageOf, notices, problem } from "./parts.js";
import { sessions } from "./sessions.js";
import { skill } from "./skill.js";
import { skills } from "./skills.js";
import { team } from "./team.js";
import { trial } from "./trial.js";
import { usage } from "./usage.js";
import { violations } from "./violations.js";

/**
 * A view fills root, and keeps it fresh until signal ends. state is in the address, where keep saves it.
 * @typedef {(page: {root: HTMLElement, signal: AbortSignal, state: Record<string, string>, keep: () => void}) => void} View
 */

/** @type {Map<string, {title: string, view: View, under?: string}>} */
const views = new Map([
  ["mine", { title: "My skills", view: mine }],
  ["usage", { title: "What a skill did", view: usage }],
  ["skills", { title: "Skills", view: skills }],
  ["skill", { title: "Skill", view: skill, under: "skills" }],
  ["violations", { title: "Violations", view: violations }],
  ["approvals", { title: "Approvals", view: hasSidecar ? approvals : noApprovals }],
  ["sessions", { title: "Sessions", view: sessions }],
  ["team", { title: "Team", view: team }],
  ["try", { title: "Try a call", view: trial }],
]);

const firstView = hasSidecar ? "violations" : "mine";

/** Stands in for Approvals in a console that has no sidecar. @type {View} */
function noApprovals({ root }) {
  fill(root, heading("Approvals", "Calls that wait for a person."), h("div", "panel", empty("Approvals need a sidecar",
    "An agent host such as Claude Code asks you in its own chat. A program that calls the sidecar has no chat, so its questions come here. To get them, run ",
    code("clawguard serve --console 127.0.0.1:8788"), ", and open the link that it prints.")));
}

/** @type {View} */
function noSuchView({ root }) {
  const name = location.hash.split("?")[0].slice(0, 80);
  fill(root, heading("No such view", ""), h("div", "panel", empty("The address names no view", "There is none called ", code(name), ". Choose one from the menu.")));
}

const brand = () => h("div", "brand", h("img", { src: "icon.svg", alt: "" }), "ClawGuard");

// After this many milliseconds without an answer, the last status is no longer shown.
const statusPatience = 3000;

let showing = new AbortController();
/** @type {ReturnType<typeof makeFrame> | undefined} */
let frame;

function toggleTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("clawguard-theme", (dataset.theme = dark ? "light" : "dark"));
}

function makeFrame() {
  const life = new AbortController();
  const main = h("main");
  const waiting = h("span", "count");
  const links = new Map([...views].filter(([, { under }]) => !under).map(([name, { title }]) => [name, h("a", { href: `#/${name}` }, title, name === "approvals" && waiting)]));
  const status = h("div", "health");
  const skip = button("Skip to the view", () => main.querySelector("h1")?.focus(), { class: "skip" });
  fill(document.body,
    h("aside", "side", skip, brand(), h("nav", { "aria-label": "Views" }, [...links.values()]), status,
      h("div", "account", button("Theme", toggleTheme, { title: "Switch between light and dark" }), button("Sign out", () => token.drop("")))),
    main, notices);

  const draw = drawer(status, health);
  draw({});
  const retitle = (/** @type {string} */ title = document.title.replace(/^\(\d+\) /, "")) => {
    document.title = waiting.textContent ? `(${waiting.textContent}) ${title}` : title;
  };
  const recheck = poll(life.signal, async (signal, fresh) => {
    const timer = setTimeout(() => draw({}), statusPatience);
    const answer = await get("status", fresh, signal).finally(() => clearTimeout(timer));
    draw(answer);
    fill(waiting, answer.waiting || "");
    retitle();
  }, { unseen: true, failed: (unreachable) => draw({ unreachable }) });
  addEventListener("recheck", () => recheck(true), { signal: life.signal });
  return { life, main, links, retitle };
}

/** @param {string} why */
function signIn(why) {
  showing.abort();
  frame?.life.abort();
  frame = undefined;
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const typed = input.value.trim();
    const linked = typed.replace(/^https?:\/\/[^#]*/, "");
    if (linkedCode(linked) || linkedToken(linked)) history.replaceState(null, "", linked);
    else token.set(typed);
    route();
  };
  document.title = "Sign in · ClawGuard";
  fill(document.body, h("main", "gate", h("form", { class: "panel", submit }, brand(), h("h1", {}, "Sign in to the console"),
    h("p", {}, "Run ", code("clawguard console"), ", which opens it signed in. Or paste a link that ClawGuard printed, or the value of ", code("CLAWGUARD_CONSOLE_TOKEN"), ". An agent's token does not work here."),
    problem(why), field("Operator's token", input), h("button", "primary", "Sign in"))));
  input.focus();
}

const linkedToken = (/** @type {string} */ hash) => /^#token=(.+)$/.exec(hash)?.[1];
const linkedCode = (/** @type {string} */ hash) => /^#\/\w*\?code=(\w+)$/.exec(hash)?.[1];

function route() {
  const [linked, once] = [linkedToken(location.hash), linkedCode(location.hash)];
  if (once) {
    history.replaceState(null, "", location.hash.split("?")[0]);
    return void redeem(once).then(route, (error) => (token.get() ? route() : signIn(messageOf(error))));
  }
  if (linked) {
    token.set(linked);
    history.replaceState(null, "", location.pathname);
  }
  if (!token.get()) return signIn("");
  const moved = frame !== undefined;
  const { main, links, retitle } = (frame ??= makeFrame());
  const [, path, query] = /^#?\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const name = path || firstView;
  const { title, view, under = name } = views.get(name) ?? { title: "No such view", view: noSuchView };
  for (const [target, link] of links) link.ariaCurrent = target === under ? "page" : null;
  retitle(`${title} · ClawGuard`);

  showing.abort();
  showing = new AbortController();
  const root = h("div", "view");
  const state = Object.fromEntries(new URLSearchParams(query));
  const keep = () => history.replaceState(null, "", `#/${name}?${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`);
  fill(main, root);
  try {
    view({ root, signal: showing.signal, state, keep });
  } catch (error) {
    fill(root, heading(title, ""), problem(`This view cannot be shown: ${messageOf(error)}`));
    reportError(error);
  }
  if (moved) root.querySelector("h1")?.focus();
}

document.documentElement.dataset.theme = localStorage.getItem("clawguard-theme") ?? "";
addEventListener("hashchange", route);
addEventListener("signout", (event) => signIn(/** @type {CustomEvent<string>} */ (event).detail));
route();
