// The pieces and formats that several views share.
import { fill, h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {"good" | "bad" | "warn" | "info" | "plain"} Tone */

/** @type {(tone: Tone, text: string, title?: string) => HTMLElement} */
export const pill = (tone, text, title) => h("span", { class: `pill ${tone}`, title }, text);

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/** Sets ClawGuard's commands in a sentence as code. Any other backtick stays, as it may be a user's. @param {string} text */
export const sentence = (text) => text.split(/`(clawguard [^`]*)`/).map((part, i) => (i % 2 ? code(part) : part));

/** @type {(title: string, ...help: Child[]) => HTMLElement} */
export const empty = (title, ...help) => h("div", "empty", h("strong", {}, title), h("p", {}, help));

/** @param {string} text */
export const problem = (text) => text && h("div", { class: "problem", role: "alert" }, sentence(text));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(title: Child, about: Child, ...tools: Child[]) => HTMLElement} */
export const heading = (title, about, ...tools) =>
  h("header", "heading", h("div", {}, h("h1", { tabindex: "-1" }, title), h("p", {}, about)), h("div", "tools", tools));

/** @type {(title: string, ...body: (Child | Child[])[]) => HTMLElement} */
export const panel = (title, ...body) => h("section", "panel", h("h2", {}, title), ...body);

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
export const field = (name, control) => h("label", "field", h("span", {}, name), control);

/**
 * A button that keeps the focus while it is off.
 * @type {(name: string, press: () => unknown, attributes?: import("./dom.js").Attributes) => HTMLButtonElement}
 */
export function button(name, press, attributes) {
  const element = h("button", { type: "button", "data-key": name, ...attributes }, name);
  element.addEventListener("click", () => element.ariaDisabled !== "true" && press());
  return element;
}

/** @type {(options: [value: string, name: string][], chosen: string, choose: (value: string) => unknown, key: string) => HTMLElement} */
export function select(options, chosen, choose, key) {
  const element = h("select", { "data-key": key }, options.map(([value, name]) => h("option", { value, selected: value === chosen }, name)));
  element.addEventListener("change", () => choose(element.value));
  return element;
}

/** @type {(label: string, options: [value: string, name: string][], chosen: string, choose: (value: string) => unknown) => HTMLElement} */
export const segments = (label, options, chosen, choose) =>
  h("div", { class: "segments", role: "group", "aria-label": label }, options.map(([value, name]) => button(name, () => choose(value), { "aria-pressed": String(value === chosen) })));

/**
 * On a narrow screen each row becomes a card, whose cells are named after their columns.
 * @type {(columns: string[], rows: (Child | Child[])[][], kind?: string) => HTMLElement}
 */
export const table = (columns, rows, kind = "") =>
  h("table", kind,
    h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell, i) => h("td", { "data-column": columns[i] }, h("div", {}, cell)))))),
  );

/** Lists the pairs that have a value. @param {[string, Child | Child[]][]} pairs */
export const facts = (pairs) => h("dl", "facts", pairs.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : [])));

/** @type {(text: string, ...steps: [name: string, go: (() => unknown) | false][]) => HTMLElement} */
export const pager = (text, ...steps) =>
  h("footer", "pager", h("span", {}, text), steps.map(([name, go]) => button(name, go || (() => {}), { "aria-disabled": String(!go) })));

/** The pager of a list whose length is known. The first page is 1. @type {(page: {first: number, pageSize: number, total: number}, turn: (page: string) => unknown) => HTMLElement} */
export function pages({ first, pageSize, total }, turn) {
  const to = (/** @type {number} */ by) => () => turn(String(first / pageSize + 1 + by));
  const shown = `${number(first + 1)}–${number(Math.min(first + pageSize, total))} of ${number(total)}`;
  return total > pageSize ? pager(shown, ["Previous", first > 0 && to(-1)], ["Next", first + pageSize < total && to(1)]) : pager(shown);
}

/** @type {[string, string][]} */
export const periods = [["1h", "Hour"], ["24h", "Day"], ["7d", "Week"], ["30d", "Month"], ["all", "All"]];

/** The second half of a double click would land on whatever the first put there. @param {HTMLElement} element */
export const ignoreDoubleClicks = (element) => element.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(date: Date, parts: Intl.DateTimeFormatOptions) => string} */
const format = (date, parts) => date.toLocaleString("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...parts }).replace(/\s/g, " ");

/**
 * Spells a time. A date has its year unless that is this one.
 * @param {number | string} at
 * @param {Intl.DateTimeFormatOptions} parts
 */
export function when(at, parts = { month: "short", day: "numeric", second: "2-digit" }) {
  const date = new Date(at);
  return format(date, parts.day && date.getFullYear() !== new Date().getFullYear() ? { year: "numeric", ...parts } : parts);
}

/**
 * A time as when spells it, which shows itself in full under the pointer or the focus. It has a date unless it is today's.
 * @type {(at: number | string, parts?: Intl.DateTimeFormatOptions, key?: string) => HTMLElement}
 */
export function time(at, parts, key = `time ${at}`) {
  const date = new Date(at);
  const full = format(date, { weekday: "short", year: "numeric", month: "short", day: "numeric", second: "2-digit", timeZoneName: "shortOffset" });
  /** @type {Intl.DateTimeFormatOptions | undefined} */
  const dated = parts && date.toDateString() !== new Date().toDateString() ? { month: "short", day: "numeric", ...parts } : parts;
  return h("time", { datetime: date.toJSON() ?? false, tabindex: "0", "data-full": full, "data-key": key }, when(at, dated));
}

/** Notices float over the page, so that they move nothing. */
export const notices = h("div", { class: "notices", role: "status" });

/** @type {(text: string, tone?: Tone) => void} */
export function notify(text, tone = "plain") {
  const notice = h("div", `notice ${tone}`, sentence(text));
  fill(notices, notice);
  setTimeout(() => notice.remove(), 6000);
}
