// Shows a call that waits for a person. A card has room for only the start of a large one,
// so it marks each cut, and a dialog has all of it.
import { h } from "./dom.js";
import { button, count, facts } from "./parts.js";

/** @typedef {{id: string, call: Record<string, any>, skillId: string, rule: string, message: string}} Ask */
/** @typedef {{lines: number, length: number, params: number}} Room How much of each text is shown, and how many parameters. */

/** The long parameters share a card's room, so that its buttons stay near its top. @type {(ask: Ask, json: Record<string, string>) => Room} */
function roomOnCard({ call }, json) {
  const long = Object.values({ ...call.params, ...json }).filter((text) => text.length > 60 || text.includes("\n")).length;
  return { lines: Math.ceil(6 / Math.max(1, long)), length: Math.max(60, Math.ceil(400 / Math.max(1, long))), params: 10 };
}
/** @type {Room} */
const unlimited = { lines: Infinity, length: Infinity, params: Infinity };

/**
 * @param {Ask} ask
 * @param {Record<string, string>} json The parameters that are not text, with every digit.
 * @param {Room} room
 */
function layOut({ call: { tool, params, ...context }, skillId, rule, message }, json, room) {
  /** @type {(text: string, kind?: string) => HTMLElement[]} */
  function fitted(text, kind = "") {
    const start = text.slice(0, room.length).split("\n").slice(0, room.lines).join("\n");
    if (start === text) return [h("code", kind, text)];
    const rest = text.slice(start.length);
    const lines = rest.split("\n").length - 1;
    return [h("code", kind, start), h("small", "cut", `… and ${count(rest.length, "more character")}${lines > 0 ? `, in ${count(lines, "more line")}` : ""}`)];
  }
  const valueOf = (/** @type {unknown} */ value) => (typeof value === "string" ? fitted(value, "text") : fitted(JSON.stringify(value), "json"));

  const names = Object.keys(params ?? {}).sort();
  const listed = names.slice(0, room.params).flatMap((name) =>
    [h("dt", {}, fitted(name)), h("dd", {}, Object.hasOwn(json, name) ? fitted(json[name], "json") : valueOf(params[name]))]);
  const known = Object.entries({ ...context, skill: context.skill || skillId }).filter(([, value]) => value?.length > 0);
  return [
    h("header", {}, h("h2", {}, fitted(tool)), h("p", {}, message)),
    h("div", "call",
      h("div", {}, h("h3", {}, "Parameters"), names.length === 0 ? h("p", "quiet", "None") : h("dl", "facts params", listed),
        names.length > room.params && h("small", "cut", `… and ${count(names.length - room.params, "more parameter")}`)),
      h("div", {}, h("h3", {}, "Context"),
        facts([...known.map(([name, value]) => /** @type {[string, Node[]]} */ ([name, valueOf(value)])), ["rule", rule]]))),
  ];
}

/** @type {(ask: Ask, json: Record<string, string>, opener: HTMLElement) => void} */
function showWhole(ask, json, opener) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "panel whole", "aria-label": "The whole call", close: () => dialog.remove() },
    h("div", { class: "ask", tabindex: "0", role: "region", "aria-label": "The call" }, layOut(ask, json, unlimited)),
    h("footer", {}, h("span", "quiet", "The whole call. Close it to answer."), button("Close", () => dialog.close())));
  opener.closest(".view")?.append(dialog);
  dialog.showModal();
}

/**
 * Returns what a card shows of a call and, if that is not all, a line that says so.
 * @type {(ask: Ask, json: Record<string, string>) => {body: HTMLElement[], more: HTMLElement | false}}
 */
export function callOf(ask, json) {
  const body = layOut(ask, json, roomOnCard(ask, json));
  const opener = button("Show the whole call", () => showWhole(ask, json, opener), { class: "small" });
  return { body, more: body.some((part) => part.querySelector(".cut")) && h("div", "more", h("span", {}, "Only part of this call is shown."), opener) };
}
