// The published skills: which version of each is in force here, and who vouches for it.
import { get } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { code, empty, heading, number, pages, pill, problem, table } from "./parts.js";
import { reading } from "./reading.js";

/** @typedef {{attester: string, verdict: string, own: boolean}} Badge */
/**
 * @typedef {{name: string, version: number, status: string, description?: string, badges?: Badge[], problem?: string,
 *   installed?: number, inForce?: {version: number, status: string}, waiting?: {version: number, widening: string[]}}} Item
 */
/** @typedef {{items: Item[], first: number, pageSize: number, total: number, problem: string}} Page */

/** Between two readings of a registry, in milliseconds. */
export const rest = 10000;

/** @param {string} status */
export const statusPill = (status) => pill(status === "ACTIVE" ? "good" : status === "REVOKED" ? "bad" : "warn", status.toLowerCase());

/** Says which version is in force in this home, and then what holds of the newest if that is another. @param {Item} item */
export function standing({ version, status, installed, inForce, waiting }) {
  if (!inForce) return [`${version} is the newest`, status === "UNCONFIRMED" ? "none is in force" : "not used here yet"];
  const held = `${inForce.version} is ${installed ? "installed" : inForce.status === "REVOKED" ? "revoked" : "in force"}`;
  if (inForce.version === version) return [held];
  return [held, waiting ? `${version}${waiting.widening.length > 0 ? " is wider, and" : ""} waits for update` : `${version} is ${status.toLowerCase()}`];
}

/** Anyone can attest, so a badge always says whose word it is. @type {(badge: Badge, by: string) => HTMLElement} */
export const badge = ({ verdict, own }, by) =>
  h("div", "badge", pill(verdict === "CAPABILITY_MISMATCH" ? "bad" : verdict !== "VERIFIED" ? "warn" : own ? "plain" : "info", verdict.toLowerCase().replace("_", " ")),
    h("small", {}, own ? "by its own publisher" : ["by ", code(by)]));

/** @type {(item: Item, badgesUnread: boolean) => import("./dom.js").Child[][]} */
function row(item, badgesUnread) {
  const { name, version, status, description, badges = [], inForce, problem } = item;
  const worstFirst = badges.toSorted((a, b) => Number(a.verdict === "VERIFIED") - Number(b.verdict === "VERIFIED"));
  const [held, newest] = standing(item);
  const badgesOf = h("small", {}, inForce && inForce.version !== version && `for version ${version}`);
  return [
    [h("a", { href: `#/skill?${new URLSearchParams({ name, version: String(version) })}`, "data-key": name }, name), h("small", {}, description?.replace(/\s+/g, " "))],
    [held, h("small", { class: item.waiting && "waits" }, newest)],
    [statusPill(inForce?.status ?? status), h("small", {}, problem)],
    badges.length === 0 ? [h("span", "quiet", badgesUnread ? "not read" : "none"), badgesOf] :
      [...worstFirst.slice(0, 2).map((each) => badge(each, `${each.attester.slice(0, 10)}…`)),
        h("small", {}, badges.length > 2 && `and ${number(badges.length - 2)} more`), badgesOf],
  ];
}

/** @type {import("./main.js").View} */
export function skills({ root, signal, state, keep }) {
  const [fault, results] = [h("div"), h("section", { class: "panel flush", "aria-label": "Skills" })];
  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", placeholder: "Find a skill", "aria-label": "Find a skill", value: state.q, input: () => choose({ q: search.value }) });

  /** @param {Record<string, string>} change */
  function choose(change) {
    Object.assign(state, { page: "" }, change);
    keep();
    reload();
  }
  const drawFault = drawer(fault, (/** @type {string} */ why) => problem(why && `Badges are missing: ${why}`));
  const draw = drawer(results, (/** @type {Page} */ { items, first, pageSize, total, problem }) => {
    if (total === 0 && state.q) return empty("No skill matches", "The search reads names and descriptions.");
    if (total === 0) return empty("No skill is published", "Publish one with ", code("clawguard publish DIR"), ". Those that you have are in ", h("a", { href: "#/mine" }, "My skills"), ".");
    return [table(["Skill", "Version", "Status", "Badges"], items.map((item) => row(item, problem !== "")), "skills"), pages({ first, pageSize, total }, (page) => choose({ page }))];
  });
  const { stamp, notice, reload } = reading({ root, signal }, "the published skills", async (signal, fresh) => {
    const { asOf, ...page } = await get("skills", { ...state, ...fresh }, signal);
    drawFault(page.problem);
    draw({ ...page, state });
    return asOf;
  }, { rest });
  fill(root, heading("Skills", "What is published on this network, and who vouches for it.", search, stamp), notice, fault, results);
}
