// How two versions of a skill differ, as `clawguard diff` shows it.
import { fill, h } from "./dom.js";
import { button, code, count, pill } from "./parts.js";

/** @typedef {{path: string, kind: string, patch?: string, notes?: string[]}} FileChange */
/** @typedef {{from: string, to: string, wider: boolean, widening: string[], added: string[], removed: string[], files: FileChange[]}} Difference */

/** Patches of at most this many characters in all are open from the start. */
const maxOpen = 8000;

/** A longer patch shows the rest when it is asked to. */
const maxLines = 2000;

/** @param {string} text */
export function patch(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  const draw = (/** @type {string} */ line) => h("code", { "+": "good", "-": "bad", "@": "quiet" }[line[0]] ?? "", line.replaceAll("\t", "    ") || " ");
  const more = button(`Show all ${count(lines.length, "line")}`, () => {
    for (const line of lines.slice(maxLines)) element.append(draw(line));
    element.focus({ preventScroll: true });
    more.remove();
  });
  /** @type {HTMLElement} */
  const element = h("div", { class: "patch", tabindex: "-1" }, lines.slice(0, maxLines).map(draw), lines.length > maxLines && more);
  return element;
}

/** A patch may be long, so it is drawn when it is opened. @type {(file: FileChange, open: boolean) => HTMLElement} */
function fileChange({ path, kind, patch: text, notes }, open) {
  const title = [code(path), pill("plain", kind), notes?.join("; ")];
  if (!text) return h("p", "file", title);
  const body = h("div");
  return h("details", { open, toggle: () => fill(body, patch(text.replace(/^--- .*\n\+\+\+ .*\n/, ""))) }, h("summary", {}, title), body);
}

/** @param {Difference} d */
export function difference(d) {
  const short = d.files.reduce((size, file) => size + (file.patch?.length ?? 0), 0) <= maxOpen;
  return [
    h("div", `verdict ${d.wider ? "warn" : "good"}`, h("strong", {}, d.wider ? "Wider" : "Not wider"),
      d.wider ? h("ul", {}, d.widening.map((how) => h("li", {}, how))) : h("p", {}, "It allows no call that the earlier one denied.")),
    h("h3", {}, "Capabilities"),
    d.added.length + d.removed.length > 0 ? h("div", "capabilities", patch([...d.added.map((line) => `+ ${line}`), ...d.removed.map((line) => `- ${line}`)].join("\n"))) : h("p", "quiet", "No change."),
    h("h3", {}, "Files"),
    h("div", {}, d.files.length > 0 ? d.files.map((file) => fileChange(file, short)) : h("p", "quiet", "No change.")),
  ];
}
