// The tabs that show what `hub status` and `hub log` do.
import { h } from "./dom.js";
import { code, count, empty, number, pill, time } from "./parts.js";
import { lastHeard, link, listed, machineName, needsAdmin, ownWord, steady, warning } from "./team-parts.js";

const skillsShown = 4;
const noMatch = () => empty("Nothing matches", "Clear the search to see all.");

/** @type {(machine: any, team: any) => (import("./dom.js").Child | import("./dom.js").Child[])[]} */
function machineRow(machine, { changes, policyVersion }) {
  const { member, lastChange, violations, has } = machine;
  const behind = machine.lastHeard && lastChange < changes && h("small", {}, `${count(changes - lastChange, "change")} behind`);
  const policy = has && (has.policyVersion ? `version ${has.policyVersion}` : "none");
  const skills = has?.skills.slice(0, skillsShown).map((/** @type {any} */ { skill, version }) => code(`${skill}@${version}`));
  return [
    machineName(machine), member, [...lastHeard(machine), behind],
    !has ? h("span", "quiet", "not said") : has.policyVersion === policyVersion ? policy : pill("warn", policy),
    !has ? h("span", "quiet", "not said") : skills.length === 0 ? h("span", "quiet", "none") :
      [h("div", "entries plain", skills), h("small", {}, has.skills.length > skillsShown && `and ${number(has.skills.length - skillsShown)} more`, has.partial && ", and others that it could not name")],
    violations ? link(number(violations), { tab: "violations", period: "all", member }) : "0",
  ];
}

/** @param {any} member */
const keysOf = ({ keys, tokens }) => [keys.length && count(keys.length, "machine"), tokens.length && count(tokens.length, "token")].filter(Boolean).join(", ") || "none: they have left";

/** @param {any} team */
const backlogOf = ({ backlog: { sent, waiting, loss }, unsendable }) =>
  unsendable ? warning("bad", ["This machine's violations cannot be sent."], unsendable) :
    h("p", "quiet", `This machine's violations: ${count(sent, "record")} sent to the hub, and ${number(waiting)} waiting.`,
      loss && ` The hub had lost or altered ${number(loss.records)}, which this machine then sent again.`);

/** @type {import("./team-parts.js").Tab} */
export const members = ({ into, state, choose }) => steady(into, (team) => [
  team.machines && listed("Machines", team.machines, {
    about: `Those that have been silent longest come first, and one whose agents are idle is silent too. ${ownWord(team)}`,
    columns: ["Machine", "Member", "Last heard", "Policy", "Skills", "Violations"], row: (machine) => machineRow(machine, team), none: noMatch(), choose,
  }),
  h("div", "split even",
    listed("Members", team.members, {
      columns: ["Member", "Role", "Keys"], none: noMatch(), choose, key: "second",
      row: (member) => [[member.name, member.name === team.you.name && h("span", "quiet", " (you)")], member.role, keysOf(member)],
    }),
    listed("Open links", team.links, {
      columns: ["Invited", "Role", "By", "Until"], choose, key: "third",
      row: ({ name, role, invitedBy, expires }) => [name, role, invitedBy, time(expires, { month: "short", day: "numeric" })],
      none: state.q ? noMatch() : empty("No link is open", team.you.role === "admin" ? "Invite a member with " : "An admin makes one with ", code("clawguard hub invite NAME"), "."),
    })),
  team.you.role !== "admin" && needsAdmin("the team's machines, when each was last heard from, and which versions it has"),
  backlogOf(team),
]);

/** @type {import("./team-parts.js").Tab} */
export const history = ({ into, choose }) => steady(into, ({ log }) => [
  listed("History", log, {
    about: "Each change was signed by the member who is named, and its time is by their clock.",
    columns: ["Change", "Time", "By", "What"], row: (entry) => [entry.number, time(entry.time, undefined, `change ${entry.number}`), entry.by, entry.text], none: noMatch(), choose,
  }),
]);
