// One version of a published skill: what it may do, who vouches for it, and how it differs from another.
import { get } from "./api.js";
import { difference } from "./difference.js";
import { drawer, fill, h } from "./dom.js";
import { code, count, facts, field, heading, messageOf, number, panel, problem, select } from "./parts.js";
import { reading } from "./reading.js";
import { badge, rest, standing, statusPill } from "./skills.js";

/** @typedef {import("./skills.js").Item} Item */
/** @typedef {{report: Record<string, any>, newest: Item, problem: string}} Reply */

const maxBadges = 50;

/** @type {(list: string[] | undefined, kind?: string) => HTMLElement | undefined} */
const entries = (list, kind = "") => list && h("div", `entries ${kind}`, list.length > 0 ? list.map(code) : "nothing");

/** @param {Record<string, any>} manifest */
function capabilities({ constraints, ...m }) {
  const limit = constraints.maxExternalCallsPerSession;
  return facts([
    ["Allows", entries(m.allowedTools, "good")], ["Blocks", m.blockedTools.length > 0 && entries(m.blockedTools, "bad")],
    ["Runs only", entries(m.allowedExecBins)], ["Reads only", entries(m.allowedFsRead)], ["Writes only", entries(m.allowedFsWrite)],
    ["Reaches only", entries(m.allowedNetHosts)], ["Secrets", entries(m.allowedEnv)],
    ["Limit", limit !== undefined && `${count(limit, "call")} in a session`], ["Confirmation", constraints.requireUserConfirmation && "each call needs approval"],
    ["Not pinned", entries(m.generated)],
  ]);
}

/** @param {Reply} reply */
function provenance({ report, newest, problem: unread }) {
  const badges = /** @type {import("./skills.js").Badge[]} */ (report.badges ?? []);
  return facts([
    ["Status", newest.problem ? [statusPill(newest.status), h("small", {}, newest.problem)] : statusPill(report.status)],
    ["In this home", [standing(newest).join("; "), newest.waiting && h("small", {}, code(`clawguard update ${newest.name}`), " accepts it.")]],
    ["Badges", badges.length === 0 ? (unread ? "not read" : "none") :
      [...badges.slice(0, maxBadges).map((each) => badge(each, each.attester)), badges.length > maxBadges && `and ${number(badges.length - maxBadges)} more`]],
    ["Publisher", code(report.publisher)], ["Owner", report.owner !== report.publisher && code(report.owner)], ["URL", report.url && code(report.url)],
    ["Manifest", code(report.manifestHash)], ["Files", report.original ? "not pinned" : report.manifest && `${number(report.manifest.files.length)} pinned`],
  ]);
}

/**
 * Returns the version to compare with: the one in force, or the newest if that is the one that is open.
 * For a skill that this home has not used it is the one before, or the newest for the first.
 * @type {(version: number, newest: Item) => number}
 */
function usualOther(version, { version: newest, inForce }) {
  if (inForce && inForce.version !== version) return inForce.version;
  return version < newest && (inForce || version === 1) ? newest : version - 1;
}

/** @type {import("./main.js").View} */
export function skill({ root, signal, state, keep }) {
  const [about, tools, body, changes] = [h("span"), h("div", "tools"), h("div", "view"), h("div")];
  let [compared, comparing] = ["", new AbortController()];

  /** @param {Record<string, string>} change */
  function choose(change) {
    Object.assign(state, change);
    keep();
    reload();
  }
  /** A comparison always runs from the older version to the newer, whichever of them is open. @type {(one: number, other: number) => Promise<void>} */
  async function compare(one, other) {
    const [from, to] = [Math.min(one, other), Math.max(one, other)].map(String);
    if (compared === `${from} ${to}`) return;
    compared = `${from} ${to}`;
    comparing.abort();
    const live = AbortSignal.any([signal, (comparing = new AbortController()).signal]);
    if (!other) return fill(changes, panel("Changes", h("p", "quiet", "This is the only version.")));
    const result = h("div", "stack", h("p", "quiet", "Comparing…"));
    fill(changes, panel(`From version ${from} to ${to}`, result));
    try {
      fill(result, difference(await get("diff", { name: state.name, from, version: to }, live)));
    } catch (error) {
      if (live.aborted) return;
      compared = ""; // the next reading tries again
      fill(result, problem(messageOf(error)));
    }
  }
  const drawTools = drawer(tools, (/** @type {{version: number, other: number, newest: Item}} */ { version, other, newest }) => {
    const held = newest.inForce?.version;
    const options = Array.from({ length: newest.version }, (_, i) => newest.version - i).map((n) =>
      /** @type {[string, string]} */ ([String(n), n === held ? `${n} (in force)` : n === newest.version ? `${n} (newest)` : String(n)]));
    const trial = (/** @type {number} */ n, /** @type {string} */ name) =>
      h("a", { class: "button", href: `#/try?${new URLSearchParams({ skill: n === held ? newest.name : `${newest.name}@${n}` })}`, "data-key": name }, name);
    return [field("Version", select(options, String(version), (version) => choose({ version, with: "" }), "version")),
      other > 0 && field("Compared with", select(options.filter(([n]) => Number(n) !== version), String(other), (other) => choose({ with: other }), "with")),
      trial(held ?? version, "Try a call"), held !== undefined && held !== version && trial(version, `Try version ${version}`)];
  });
  const drawBody = drawer(body, (/** @type {Reply} */ reply) => [problem(reply.problem && `Badges are missing: ${reply.problem}`), h("div", "split even",
    panel("Capabilities", reply.report.manifest ? capabilities(reply.report.manifest) : h("p", "quiet", "Storage no longer serves this revoked version.")),
    panel("Provenance", provenance(reply)))]);

  const { stamp, notice, reload } = reading({ root, signal }, "this skill", async (signal) => {
    const { asOf, ...reply } = await get("skill", state, signal);
    const { report, newest } = reply;
    const other = Number(state.with) || usualOther(report.version, newest);
    fill(about, report.description?.replace(/\s+/g, " "));
    drawTools({ version: report.version, other, newest });
    drawBody(reply);
    compare(report.version, other);
    return asOf;
  }, { rest });
  fill(root, h("a", { href: "#/skills", class: "back" }, "← All skills"), heading(state.name, about, stamp), notice, tools, body, changes);
}
