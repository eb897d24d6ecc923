// Signs in, draws the frame, and shows the view that the address names.
import { get, poll, token } from "./api.js";
import { approvals } from "./approvals.js";
import { drawer, fill, h } from "./dom.js";
import { mine } from "./mine.js";
import { button, code, field, notices, notify, pill, problem } from "./parts.js";
import { sessions } from "./sessions.js";
import { skill } from "./skill.js";
import { skills } from "./skills.js";
import { trial } from "./trial.js";
import { violations } from "./violations.js";

/**
 * A view fills root, and keeps it fresh until signal ends. state is in the address, where keep saves it.
 * @typedef {(page: {root: HTMLElement, signal: AbortSignal, state: Record<string, string>, keep: () => void}) => void} View
 */

/** @type {Map<string, {title: string, view: View, under?: string}>} */
const views = new Map([
  ["violations", { title: "Violations", view: violations }],
  ["approvals", { title: "Approvals", view: approvals }],
  ["sessions", { title: "Sessions", view: sessions }],
  ["mine", { title: "My skills", view: mine }],
  ["skills", { title: "Skills", view: skills }],
  ["skill", { title: "Skill", view: skill, under: "skills" }],
  ["try", { title: "Try a call", view: trial }],
]);

const brand = () => h("div", "brand", h("img", { src: "icon.svg", alt: "" }), "ClawGuard");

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
  const health = h("div", "health");
  fill(document.body,
    h("aside", "side", brand(), h("nav", { "aria-label": "Views" }, [...links.values()]), health,
      h("div", "account", button("Theme", toggleTheme, { title: "Switch between light and dark" }), button("Sign out", () => token.drop("")))),
    main, notices);

  const draw = drawer(health, (/** @type {{state: string, network?: string, mode?: string}} */ { state, network, mode }) => [
    pill(state === "Enforcing" ? "good" : state === "Not blocking" ? "warn" : "bad", state),
    h("span", {}, [network && `${network} network`, mode && `${mode} mode`].filter(Boolean).join(" · ")),
  ]);
  const retitle = (/** @type {string} */ title = document.title.replace(/^\(\d+\) /, "")) => {
    document.title = waiting.textContent ? `(${waiting.textContent}) ${title}` : title;
  };
  poll(life.signal, async (signal) => {
    const status = await get("status", {}, signal);
    draw({ ...status, state: status.problem ? "Denying calls" : status.mode === "strict" ? "Enforcing" : "Not blocking" });
    if (status.problem) notify(status.problem, "bad");
    fill(waiting, status.waiting || "");
    retitle();
  }, { unseen: true, failed: () => draw({ state: "Unreachable" }) });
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
    token.set(linkedToken(typed) ?? typed);
    route();
  };
  document.title = "Sign in · ClawGuard";
  fill(document.body, h("main", "gate", h("form", { class: "panel", submit }, brand(), h("h1", {}, "Sign in to the console"),
    h("p", {}, "Paste the link that ", code("clawguard serve --console"), " printed, or the value of ", code("CLAWGUARD_CONSOLE_TOKEN"), ". An agent's token does not work here."),
    problem(why), field("Operator's token", input), h("button", "primary", "Sign in"))));
  input.focus();
}

/** @param {string} link */
const linkedToken = (link) => /^(?:https?:\/\/[^#]*)?#token=(.+)$/.exec(link)?.[1];

function route() {
  const linked = linkedToken(location.hash);
  if (linked) {
    token.set(linked);
    history.replaceState(null, "", location.pathname);
  }
  if (!token.get()) return signIn("");
  const moved = frame !== undefined;
  const { main, links, retitle } = (frame ??= makeFrame());
  const [, path = "", query] = /^#\/(\w+)\??(.*)/.exec(location.hash) ?? [];
  const name = views.has(path) ? path : "violations";
  const { title, view, under = name } = views.get(name) ?? { view: violations };
  for (const [target, link] of links) link.ariaCurrent = target === under ? "page" : null;
  retitle(`${title} · ClawGuard`);

  showing.abort();
  showing = new AbortController();
  const root = h("div", "view");
  const state = Object.fromEntries(new URLSearchParams(query));
  const keep = () => history.replaceState(null, "", `#/${name}?${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`);
  fill(main, root);
  view({ root, signal: showing.signal, state, keep });
  if (moved) root.querySelector("h1")?.focus();
}

document.documentElement.dataset.theme = localStorage.getItem("clawguard-theme") ?? "";
addEventListener("hashchange", route);
addEventListener("signout", (event) => signIn(/** @type {CustomEvent<string>} */ (event).detail));
route();
