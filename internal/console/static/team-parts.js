// The pieces that the tabs of the Team view share.
import { drawer, h } from "./dom.js";
import { code, count, empty, pages, pill, sentence, table, time } from "./parts.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(change: Record<string, string>) => void} Choose */
/**
 * A tab returns what draws each answer about the team. fresh says that Refresh was pressed.
 * @typedef {(page: {into: HTMLElement, state: Record<string, string>, choose: Choose, signal: AbortSignal}) => (team: any, fresh?: boolean) => void} Tab
 */
/** @typedef {{items: any[], first: number, pageSize: number, total: number}} Page */

const day = 86400;

/** Says how long ago a time was, roughly. @param {string | number} at */
export function ago(at) {
  const seconds = Math.max(0, (Date.now() - new Date(at).getTime()) / 1000);
  const [size, unit] = /** @type {[number, string][]} */ ([[day, "day"], [3600, "hour"], [60, "minute"]]).find(([size]) => seconds >= 2 * size) ?? [1, "second"];
  return count(Math.floor(seconds / size), unit);
}

/** Draws an answer only if more than its times has changed, so that nothing moves under the pointer. @type {(into: Element, draw: (team: any) => Child[]) => (team: any) => void} */
export function steady(into, draw) {
  const redraw = drawer(into, draw);
  return (team) => redraw({ ...team, confirmed: undefined, listed: undefined, unconfirmed: Boolean(team.unconfirmed) });
}

/** @type {(tone: "bad" | "warn", title: Child[], ...causes: (string | false)[]) => HTMLElement} */
export const warning = (tone, title, ...causes) =>
  h("div", { class: `verdict caution ${tone}`, role: "alert" }, h("b", {}, title), causes.map((cause) => cause && h("p", {}, sentence(cause))));

/** @type {(what: string) => HTMLElement} */
export const needsAdmin = (what) =>
  h("section", "panel", empty("That needs an admin", `Only an admin sees ${what}. One can give you that role with `, code("clawguard hub role NAME admin"), "."));

/** @type {(text: Child, query: Record<string, string>) => HTMLElement} */
export const link = (text, query) => h("a", { href: `#/team?${new URLSearchParams(query)}`, "data-key": `link ${Object.values(query)}` }, text);

/**
 * A panel with one page of a list, whose number is kept under key in the address.
 * @param {string} title
 * @param {Page} page
 * @param {{columns: string[], row: (item: any) => (Child | Child[])[], none: HTMLElement, choose: Choose, key?: string, about?: Child}} list
 */
export function listed(title, { items, first, pageSize, total }, { columns, row, none, choose, key = "page", about }) {
  const steps = total > pageSize && pages({ first, pageSize, total }, (page) => choose({ [key]: page }));
  for (const step of steps ? steps.querySelectorAll("button") : []) step.dataset.key += key; // a tab may have several
  return h("section", { class: "panel flush", "aria-label": title }, h("h2", {}, title, about && h("small", {}, about)), total === 0 ? none : table(columns, items.map(row)), steps);
}

/** @type {(machine: any) => Child[]} */
export const machineName = ({ machine, key }) => [machine || h("span", "quiet", "no name yet"), h("small", {}, "key ", code(key.slice(0, 10)))];

/** A machine is called silent after a day. @type {(machine: any) => Child[]} */
export const lastHeard = ({ lastHeard, key, machine }) =>
  lastHeard ? [time(lastHeard, undefined, `heard ${key} ${machine}`), Date.now() - Date.parse(lastHeard) > 1000 * day && h("div", {}, pill("warn", `silent for ${ago(lastHeard)}`))] : [pill("warn", "not yet")];

/** Says how far the machines' versions can be relied on. @param {{unreported: number}} team */
export const ownWord = ({ unreported }) => `The versions are each machine's own word.${unreported ? ` ${count(unreported, "machine")} ${unreported === 1 ? "has" : "have"} not said yet.` : ""}`;
