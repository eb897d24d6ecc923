// The parts that the pages of My skills share.
import { post } from "./api.js";
import { h } from "./dom.js";
import { button, code, ignoreDoubleClicks, messageOf, notify, pill } from "./parts.js";

/**
 * A line of `clawguard list`. Only a pinned or linked one has a name and a status.
 * @typedef {{skillId: string, folder: string, skillVersion?: string, source: string, upstream?: string, state: string, hosts: string[],
 *   isPlugin?: boolean, inPlugin?: string, oneFile?: boolean, bundled?: boolean, reach: string[], requests?: string[], problem?: string,
 *   lock?: string, lockMoved?: boolean, name?: string, version?: number, status?: string, curated?: boolean, waiting?: {version: number}}} Present
 */
/** @typedef {{folder?: string, project?: string, grants: string[], adopted?: string[], approved: string[], blocks: string[], accepted?: boolean}} Granted */

/** @type {(view: string, folder: string) => string} */
export const linkTo = (view, folder) => `#/${view}?${new URLSearchParams({ folder })}`;

export const back = () => h("a", { href: "#/mine", class: "back" }, "← My skills");

/** @param {Present} skill */
export const kindOf = ({ isPlugin, inPlugin, oneFile }) => (isPlugin ? "plugin" : inPlugin ? "in a plugin" : oneFile ? "one file" : "");

/** @param {Present} skill */
export const sourceOf = ({ bundled, source }) => (bundled ? "ships with its host" : source || "not known");

/** Green is only for a pin that the registry has just confirmed, and that nothing stops. @param {Present} skill */
export function statePill({ state, status, problem }) {
  if (state !== "pinned") return pill(state === "linked" ? "info" : state === "unpinned" ? "plain" : "bad", state);
  return status === "ACTIVE" && !problem ? pill("good", "pinned") : pill("warn", "unconfirmed");
}

/**
 * Lists what the user has allowed and blocked, of a skill or a project, with a button to take each back.
 * It returns nothing if there is nothing.
 * @type {(granted: Granted, changed: () => void) => HTMLElement | false}
 */
export function grantList({ folder = "", project = "", grants, adopted = [], approved, blocks, accepted }, changed) {
  /** @type {(what: string, taken: object) => HTMLElement} */
  const takeBack = (what, taken) => button("Take back", async () => {
    await post("mine/take-back", { folder, project, ...taken }).then(() => notify(`Took back ${what}.`), (error) => notify(messageOf(error), "bad"));
    list.closest("section")?.querySelector("h2")?.focus(); // the button is about to go
    changed();
  }, { class: "small", "aria-label": `Take back ${what}`, "data-key": `${project} ${what}` });
  /** @type {(entries: string[], how: string) => HTMLElement[]} */
  const allowed = (entries, how) => entries.map((entry) => h("li", {}, h("div", {}, code(entry), h("small", {}, how)), takeBack(entry, { entry })));
  /** @type {HTMLElement} */
  const list = h("ul", "grants",
    allowed(adopted, "given when you adopted it"), allowed(grants, "granted, or a remembered yes"), allowed(approved, "a built-in protection that you lifted"),
    accepted && h("li", {}, h("div", {}, "Its changed files", h("small", {}, "a remembered yes, in place of those that you adopted")), takeBack("the yes to its changed files", { acceptance: true })),
    blocks.map((entry) => h("li", {}, h("div", {}, code(entry), h("small", {}, code("clawguard grant --remove"), " lifts a block")), pill("bad", "blocked"))));
  ignoreDoubleClicks(list);
  return list.children.length > 0 && list;
}

/** A panel whose title can take the focus, when a control in it is about to go. @type {(title: string, body: HTMLElement) => HTMLElement} */
export const focusPanel = (title, body) => h("section", { class: "panel", "aria-label": title }, h("h2", { tabindex: "-1", "data-key": title }, title), body);
