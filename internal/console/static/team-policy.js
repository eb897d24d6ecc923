// The history of the team's policy, and what each version changed.
import { get } from "./api.js";
import { patch } from "./difference.js";
import { fill, h } from "./dom.js";
import { button, code, empty, messageOf, panel, pill, problem, time } from "./parts.js";
import { lastHeard, listed, machineName, needsAdmin, ownWord, steady } from "./team-parts.js";

/** @type {import("./team-parts.js").Tab} */
export function policy({ into, choose, signal }) {
  const [versions, changes, behind] = [h("div"), h("div"), h("div")];
  let [shown, failed] = [0, false];

  /** @param {number} version */
  async function showDiff(version) {
    const body = h("div", "stack", h("p", "quiet", "Fetching it, and the version before…"));
    [shown, failed] = [version, false];
    fill(changes, panel(`What version ${version} changed`, body));
    try {
      const { diff } = await get("team/policy", { version: String(version) }, signal);
      fill(body, diff ? patch(diff) : h("p", "quiet", "No line differs."));
    } catch (error) {
      failed = shown === version;
      fill(body, problem(messageOf(error)), h("div", {}, button("Fetch it again", () => showDiff(version))));
    }
  }

  const drawVersions = steady(versions, (team) => {
    const state = (/** @type {any} */ { version, withdrawn }) =>
      withdrawn ? pill("warn", "withdrew the policy") : version !== team.policyVersion ? pill("plain", "replaced") : team.unconfirmed ? pill("plain", "binds here") : pill("good", "in force");
    return [listed("The policy's history", team.policies, {
      columns: ["Version", "Set by", "When", "State", ...(team.machines ? ["Machines"] : [])], choose,
      row: (p) => [button(`Version ${p.version}`, () => choose({ version: String(p.version) }), { class: "small", "aria-pressed": String(p.version === team.chosen) }),
        p.by, time(p.time), state(p), ...(team.machines ? [String(p.machines)] : [])],
      none: empty("The team has no policy", "An admin sets one with ", code("clawguard policy publish PATH"), ". Until then only each member's own binds."),
    })];
  });
  const drawBehind = steady(behind, (team) => [
    team.you.role !== "admin" ? needsAdmin("which version binds each machine") : team.machines?.total > 0 && listed("Machines under another version", team.machines, {
      about: ownWord(team), columns: ["Machine", "Member", "Policy", "Last heard"], choose, key: "second", none: h("div"),
      row: (machine) => [machineName(machine), machine.member, machine.has.policyVersion ? `version ${machine.has.policyVersion}` : "none", lastHeard(machine)],
    }),
  ]);
  return (team, fresh) => {
    if (!into.contains(versions)) fill(into, versions, changes, behind);
    drawVersions(team);
    drawBehind(team);
    if (team.chosen && (team.chosen !== shown || (failed && fresh))) showDiff(team.chosen);
  };
}
