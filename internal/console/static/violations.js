import { get } from "./api.js";
import { chart } from "./chart.js";
import { drawer, fill, h } from "./dom.js";
import { button, code, count, empty, field, heading, number, pager, panel, periods, pill, problem, segments, select, sentence, table, time } from "./parts.js";
import { reading } from "./reading.js";
import { explainReason, explainRule } from "./reasons.js";

/** @typedef {{named: {name: string, count: number}[], others: number}} Shares */
/**
 * @typedef {{sequence: number, timestamp: number, skillId: string, blockedTool: string, agentId: string, sessionId: string, reason: string,
 *   resource?: string, rule: string, outcome: string, count?: number, pending?: boolean, coarse?: boolean, redacted?: boolean, log: string, proof: string}} Violation
 */

const noFilters = { skill: "", agent: "", reason: "", noskill: "", noagent: "", noreason: "", damaged: "" };

/** @type {Record<string, [import("./parts.js").Tone, string]>} */
const proofs = {
  pending: ["plain", "On disk, but under no signature yet"],
  sealed: ["info", "Under the log's signed root"],
  anchored: ["good", "Under a root that the chain holds"],
  unconfirmed: ["warn", "Sealed, but the chain cannot be read to tell whether it is anchored"],
  redacted: ["bad", "Its clear line was erased or altered. This is the sealed copy, which has digests for names"],
  missing: ["bad", "Its line was removed or damaged before it was sealed"],
};

/** Shortens the digest that stands for a name in a redacted record. @param {string} text */
const brief = (text) => (/^hmac:[0-9a-f]{32}$/.test(text) ? `${text.slice(0, 13)}…` : text);

/** @param {Violation} v */
function row(v) {
  const lost = v.outcome === "lost";
  const proof = lost ? "missing" : v.redacted ? "redacted" : v.proof;
  const [tone, meaning] = proofs[proof] ?? ["plain", ""];
  const name = v.redacted ? brief : String;
  const times = [(v.count ?? 1) > 1 && `${number(v.count ?? 1)} times`, v.coarse && "of several kinds", v.pending && "still counting"].filter(Boolean).join(", ");
  const rule = explainRule(v.rule, v.reason);
  return [
    [v.timestamp ? time(v.timestamp, undefined, `${v.log} ${v.sequence}`) : "unknown", h("small", { title: `Log ${v.log}` }, `record ${v.sequence} of ${v.log.slice(0, 8)}`)],
    lost ? "unknown" : [code(name(v.blockedTool)), h("small", {}, v.resource && code(name(v.resource)))],
    [h("span", "reason", name(v.reason)), h("div", {}, explainReason(v.reason)), v.rule && h("small", {}, "Rule ", code(name(v.rule)), rule && `: ${rule}`)],
    lost ? "unknown" : [name(v.skillId) || (v.coarse ? "none, or several" : "no skill"), h("small", {}, [v.agentId, v.sessionId].filter(Boolean).map((text) => name(text)).join(" · "))],
    [pill(lost || v.redacted ? "plain" : v.outcome === "blocked" ? "bad" : "warn", v.outcome), h("small", {}, times)],
    pill(tone, proof, meaning),
  ];
}

/**
 * A list of names to filter by. An empty name stands for the records that have none. Values have a prefix, as a name can be any text.
 * @type {(label: string, offered: string[], state: Record<string, string>, choose: (change: Record<string, string>) => void) => HTMLElement}
 */
function nameFilter(label, offered, state, choose) {
  const key = label.toLowerCase();
  const chosen = state[`no${key}`] ? [""] : state[key] ? [state[key]] : [];
  /** @type {[string, string][]} */
  const options = [...new Set([...offered, ...chosen])].sort().map((name) => [`=${name}`, name || `(no ${key})`]);
  const pick = (/** @type {string} */ value) => choose({ [key]: value.slice(1), [`no${key}`]: value === "=" ? "1" : "" });
  return field(label, select([["", "Any"], ...options], chosen.length > 0 ? `=${chosen[0]}` : "", pick, key));
}

/** @type {(shares: Shares, chosen: string, choose: (change: Record<string, string>) => void) => import("./dom.js").Child[]} */
function reasonShares({ named, others }, chosen, choose) {
  if (named.length === 0 && others === 0) return [h("p", "quiet", "Nothing in this period.")];
  const shares = named.map(({ name, count }) => {
    const meter = h("i");
    meter.style.width = `${(100 * count) / named[0].count}%`;
    const click = () => choose({ reason: name === chosen ? "" : name, noreason: name ? "" : "1" });
    return h("button", { click, "data-key": name, "aria-pressed": String(name === chosen) },
      h("span", "reason", name || "(no reason)"), h("b", {}, number(count)), h("small", {}, explainReason(name)), meter);
  });
  return [...shares, others > 0 && h("p", {}, "Other reasons: ", h("b", {}, number(others)))];
}

/** @type {import("./main.js").View} */
export function violations({ root, signal, state, keep }) {
  state.period ||= "24h";
  const [filters, faults, figures, reasons, records] = [h("div", "filters"), h("div", "stack"), h("div", "figures"), h("div", "shares"), h("section", { class: "panel flush", "aria-label": "Records" })];
  const graph = chart();
  const overview = h("div", { class: "split overview", hidden: true }, panel("Over time", graph.element), panel("By reason", reasons));
  /** The time of the newest record that the filters pick. */
  let newest = 0;

  /** @param {Record<string, string>} change */
  function choose(change) {
    Object.assign(state, { page: "", until: "" }, change);
    keep();
    root.ariaBusy = "true";
    reload();
  }
  /** Later pages leave out newer records, so that those move no row. @param {number} page */
  const turn = (page) => choose(page > 1 ? { page: String(page), until: state.until || String(newest) } : {});
  const filtered = () => Object.keys(noFilters).some((key) => state[key]);

  const drawFilters = drawer(filters, (/** @type {{names: Record<string, string[]>, state: object}} */ { names }) => [
    segments("Period", periods, state.period, (period) => choose({ period })),
    ...Object.entries(names).map(([label, offered]) => nameFilter(label, offered, state, choose)),
    button("Clear filters", () => choose(noFilters), { "aria-disabled": String(!filtered()) }),
  ]);
  const drawFaults = drawer(faults, (/** @type {{problems: string[], warnings: string[], notes: string[], only?: string}} */ { problems, warnings, notes, only }) => [
    ...problems.map((text) => problem(text)),
    warnings.length > 0 && h("div", { class: "problem damage", role: "alert" },
      h("div", {}, warnings.map((text) => h("p", {}, "Warning: ", sentence(text), "."))),
      button("Show only those", () => choose({ ...noFilters, damaged: only ? "" : "1", period: "all" }), { "aria-pressed": String(Boolean(only)) })),
    ...notes.map((text) => h("p", "quiet", sentence(text))),
  ]);
  const checked = h("p", "quiet");
  const drawChecked = drawer(checked, (/** @type {number} */ at) =>
    at > 0 && ["The whole log was last checked for damage at ", time(at, { second: "2-digit" }, "checked"), ". Refresh checks it again."]);
  const drawFigures = drawer(figures, (/** @type {[string, string][]} */ list) => list.map(([name, value]) => h("div", "panel", h("span", {}, name), h("strong", {}, value))));
  const drawReasons = drawer(reasons, (/** @type {{shares: Shares, chosen: string}} */ { shares, chosen }) => reasonShares(shares, chosen, choose));
  const drawRecords = drawer(records, (/** @type {{list: Violation[], page: number, pages: number, total: number, narrowed: boolean, unread: boolean}} */
    { list, page, pages, total, narrowed, unread }) => {
    if (list.length > 0) {
      return [table(["Time", "Call", "Reason", "Skill", "Outcome", "Proof"], list.map(row), "records"),
        pager(`Page ${number(page)} of ${number(pages)} · ${count(total, "violation")}`, ["Newer", page > 1 && (() => turn(page - 1))], ["Older", page < pages && (() => turn(page + 1))])];
    }
    if (unread) return empty("No record could be read", "The cause is above.");
    if (total > 0) return empty("This page is out of date", button("Show the newest", () => turn(1)));
    if (narrowed) return empty("No violation matches", "Clear a filter, or choose a longer period.");
    return empty("No violations in this period", "When a guard refuses a call, its record appears here. To guard your agents, run ", code("clawguard setup"), ".");
  });

  const { stamp, notice, reload } = reading({ root, signal }, "the log", async (signal, fresh) => {
    const survey = await get("violations", { ...state, ...fresh }, signal);
    const { total, counts, page, pages } = survey;
    if (state.page && state.page !== String(page)) {
      state.page = String(page);
      keep();
    }
    newest = survey.until;
    const names = (/** @type {Shares} */ shares) => shares.named.map(({ name }) => name).sort();
    // A list that is open would close if it were drawn again.
    if (root.ariaBusy || !filters.querySelector("select:focus")) drawFilters({ state, names: { Skill: names(survey.skills), Agent: names(survey.agents), Reason: names(survey.reasons) } });
    overview.hidden = false;
    drawFaults({
      problems: [
        survey.problem && `These figures are incomplete: ${survey.problem}`,
        survey.chainProblem && `The chain cannot be read, so no record of this home can be confirmed as anchored: ${survey.chainProblem}`,
      ].filter(Boolean),
      warnings: survey.warnings, only: state.damaged,
      notes: survey.omitted > 0 ? [`This view leaves out the oldest ${count(survey.omitted, "record")}. \`clawguard audit list\` shows them on the machine that wrote them.`] : [],
    });
    const busiest = state.noskill ? "" : state.skill || /** @type {Shares} */ (survey.skills).named.find(({ name }) => name)?.name;
    drawFigures([["Violations", number(total)], ["Blocked", number(counts.blocked)], ["Ran, as the mode allowed", number(counts.ran)],
      counts.damaged > 0 ? ["Erased, altered or lost", number(counts.damaged)] : ["Skill with the most", (total > 0 && busiest) || "–"]]);
    graph.draw(survey.chart);
    drawReasons({ shares: survey.reasons, chosen: state.reason });
    drawRecords({ list: survey.records, page, pages, total, narrowed: filtered(), unread: Boolean(survey.problem) });
    drawChecked(survey.time - survey.checked > 5000 ? survey.checked : 0);
    return survey.time;
  });
  fill(root, heading("Violations", "Calls that broke a skill's manifest or your policy.", stamp), filters, notice, faults, figures, overview, records, checked);
  drawFilters({ state, names: { Skill: [], Agent: [], Reason: [] } });
}
