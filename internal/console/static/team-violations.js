// The team's violations: counts by member, and one member's records.
import { get } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { button, code, count, empty, messageOf, number, periods, pill, problem, segments, table, time } from "./parts.js";
import { explainReason } from "./reasons.js";
import { listed, needsAdmin, steady, warning } from "./team-parts.js";

/** @type {(faults: string[], more?: number) => HTMLElement | false} */
const leftOut = (faults, more = 0) => faults.length > 0 &&
  warning("warn", ["Some violations are left out."], ...faults.slice(0, 20), (more > 0 || faults.length > 20) && "There are more, which `clawguard audit verify --team` names.");

/** Says how far the counts have got. @param {any} counts */
function progress({ read, files, checked, complete, reading, problem: cause, faults, moreFaults }) {
  const asOf = complete ? ["The counts are as of ", time(complete, undefined, "counted"), "."] : [`The counts are not complete${files ? `: ${number(read)} of the hub's ${count(files, "file")} have been read` : ""}.`];
  return [
    cause && warning("bad", ["The hub's violations cannot be read. ", ...asOf], cause), leftOut(faults, moreFaults),
    !cause && h("p", "quiet", asOf, reading && " Still reading…", " Each batch was checked once, as it was read, since ", time(checked, undefined, "checked"), ". Refresh checks them all again."),
  ];
}

/** @param {any} record */
const recordRow = ({ timestamp, machine, skillId, blockedTool, resource, reason, rule, outcome, count: times, redacted, sequence }) => [
  [time(timestamp, undefined, `record ${machine} ${sequence} ${timestamp}`), h("small", {}, machine)], skillId || h("span", "quiet", "no skill"),
  [code(blockedTool), h("small", {}, redacted ? "sent redacted" : code(resource ?? ""))], [h("span", "reason", reason), h("div", {}, explainReason(reason)), h("small", {}, rule && ["Rule ", code(rule)])],
  [pill(outcome === "blocked" ? "bad" : "warn", outcome), h("small", {}, times > 1 && `${number(times)} times`)],
];

/** @type {import("./team-parts.js").Tab} */
export function violations({ into, state, choose, signal }) {
  const [filter, notes, counts, records] = [h("div", "tools"), h("div", "stack"), h("div"), h("div", "view")];
  const period = () => state.period || "7d";
  let [shown, round] = ["", new AbortController()];

  /** @type {(member: string, moved: boolean) => Promise<void>} */
  async function showRecords(member, moved) {
    round.abort();
    const live = AbortSignal.any([signal, (round = new AbortController()).signal]);
    if (moved) fill(records, member && h("div", { class: "panel", role: "status" }, empty(`Reading the records of ${member}…`)));
    if (!member) return;
    try {
      const found = await get("team/violations", { member, period: period() }, live);
      fill(records, leftOut(found.faults), h("section", { class: "panel flush", "aria-label": "Records" },
        h("h2", {}, `Records of ${member}`, h("small", {}, "The last to reach the hub comes first. As of ", time(Date.now(), { second: "2-digit" }, "records"), ".")),
        found.records.length === 0 ? empty("None in this period", "Choose a longer one.") : table(["Time", "Skill", "Call", "Reason", "Outcome"], found.records.map(recordRow)),
        found.records.length === found.most && h("footer", "pager", h("span", {}, `These are the last ${found.most}. `, code(`clawguard audit list --team --member ${member}`), " shows all."))));
    } catch (error) {
      if (!live.aborted) fill(records, problem(`The records of ${member} cannot be read: ${messageOf(error)}`), h("div", {}, button("Read them again", () => showRecords(member, true))));
    }
  }

  const drawFilter = drawer(filter, (/** @type {string} */ chosen) => segments("Period", periods, chosen, (period) => choose({ period, page: "" })));
  const drawCounts = steady(counts, ({ byMember, total, whole, member: chosen }) => [listed(`${count(total, "violation")}${whole ? "" : " so far"}`, byMember, {
    columns: ["Member", "Violations", "Last"], choose,
    row: ({ member, violations, last }) => [button(member, () => choose({ member: member === chosen ? "" : member }), { class: "small", "data-key": `member ${member}`, "aria-pressed": String(member === chosen) }),
      number(violations), time(last, undefined, `last ${member}`)],
    none: !whole ? empty("None has been counted", "The hub's files have not all been read.") : state.q ? empty("No member matches", "Clear the search to see all.") :
      empty("No violation has reached the hub in this period", "A machine sends its own once an agent is under the guard there, which ", code("clawguard setup HOST"), " sees to."),
  })]);
  return (team, fresh) => {
    if (!team.counts) return fill(into, needsAdmin("the team's violations"), h("p", "quiet", "This home's own are under ", h("a", { href: "#/violations", "data-key": "own" }, "Violations"), "."));
    if (!into.contains(counts)) fill(into, filter, notes, counts, records);
    const { byMember, total, counts: { complete, faults } } = team;
    const member = state.member ?? "";
    drawFilter(period());
    fill(notes, progress(team.counts));
    drawCounts({ byMember, total, member, whole: Boolean(complete) && faults.length === 0 });
    // A member's records are read again only when they may have changed.
    const [place, last] = [JSON.stringify([member, period()]), byMember.items.find((/** @type {any} */ each) => each.member === member)?.violations];
    if (fresh || shown !== place + last) showRecords(member, !shown.startsWith(place));
    shown = place + last;
  };
}
