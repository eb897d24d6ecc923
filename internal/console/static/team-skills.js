// Who has which version of the team's skills, and revoking them.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { button, code, count, empty, facts, messageOf, notify, pill, problem, table, time } from "./parts.js";
import { lastHeard, link, listed, machineName, needsAdmin, ownWord, steady } from "./team-parts.js";

/** @typedef {{version: number, manifestHash: string, curated: boolean, by: string, time: string, revokedBy: string, machines: number}} Version */
/** @typedef {{skillId: string, owner: string, mayRevoke: boolean, versions: Version[]}} Skill */

/** The hub may have a revocation that the home's copy lacks. @type {(version: Version, team: any) => HTMLElement} */
const statePill = ({ revokedBy }, { unconfirmed }) => (revokedBy ? pill("bad", "revoked") : unconfirmed ? pill("plain", "not confirmed") : pill("good", "active"));

/**
 * Asks whether to revoke one version or, with all, every one up to it. The server refuses if that is no longer what the person saw.
 * @param {{into: HTMLElement, team: any, skill: Skill, version: Version, all: boolean, done: () => void}} revocation
 */
function askToRevoke({ into, team, skill: { skillId, versions }, version: { version, manifestHash, curated }, all, done }) {
  const what = all ? `every version of ${skillId}` : `version ${version} of ${skillId}`;
  const hit = versions.filter((v) => !v.revokedBy && (all || v.manifestHash === manifestHash));
  const fault = h("div");
  const revoke = button("Revoke for good", async () => {
    revoke.ariaDisabled = "true";
    fill(fault, h("p", { class: "quiet", role: "status" }, "Asking the hub…"));
    try {
      await post("team/revoke", { skill: skillId, version, manifestHash, all });
      dialog.close();
      notify(`Revoked ${what}.`);
    } catch (error) {
      fill(fault, problem(messageOf(error)));
      if (!dialog.open) notify(messageOf(error), "bad");
      revoke.ariaDisabled = null;
    }
    done();
  }, { class: "danger" });
  const opener = document.activeElement?.getAttribute("data-key") ?? "";
  const close = () => {
    dialog.remove();
    const back = into.querySelector(`[data-key="${CSS.escape(opener)}"]`) ?? into.querySelector("a"); // the page may have been drawn again
    if (back instanceof HTMLElement) back.focus();
  };
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "panel revoking", "aria-label": `Revoke ${what}`, close },
    h("h2", {}, `Revoke ${what}?`),
    h("p", {}, h("strong", {}, "This is for good: it cannot be undone."), ` Every machine of the team ${team.team} then denies those files, wherever they lie, and stops the chats that use them.`,
      curated && " That includes any other version with the same files.", " No guard falls back to an earlier version."),
    facts([
      [hit.length === 1 ? "Version" : "Versions", hit.map((v) => v.version).reverse().join(", ")], [all ? "Newest manifest" : "Manifest", code(manifestHash)],
      ["Machines", team.machines && hit.map((v) => `${count(v.machines, "machine")} with version ${v.version}`).slice(0, 5).join("; ")],
    ]),
    fault, h("footer", "tools", button("Cancel", () => dialog.close(), { autofocus: true }), revoke));
  into.closest(".team")?.append(dialog);
  dialog.showModal();
}

/** @type {import("./team-parts.js").Tab} */
export function skills({ into, state, choose }) {
  /** @type {(skill: Skill, team: any) => import("./dom.js").Child[][]} */
  function skillRow({ skillId, owner, versions }, team) {
    const [newest, held] = [versions[0], versions.filter((v) => v.machines > 0)];
    const spread = held.map((v) => pill(v.revokedBy ? "bad" : v === newest ? "info" : "warn", `${count(v.machines, "machine")} at ${v.revokedBy ? "revoked " : ""}version ${v.version}`));
    return [
      [link(skillId, { tab: "skills", skill: skillId }), h("small", {}, newest.curated ? `curated by ${newest.by}` : `belongs to ${owner}`)],
      [String(newest.version)], [statePill(newest, team)],
      ...(team.unreported === undefined ? [] : [[held.length > 0 ? h("div", "entries", spread) : h("span", "quiet", "none")]]),
    ];
  }

  /** @param {any} team */
  const all = (team) => [
    listed("The team's skills", team.skills, {
      about: team.unreported !== undefined && ownWord(team),
      columns: ["Skill", "Newest", "State", ...(team.unreported === undefined ? [] : ["Who has it"])], row: (skill) => skillRow(skill, team), choose,
      none: state.q ? empty("No skill matches", "The search reads ids and owners.") :
        empty("The team has no skill yet", "A publisher adds one with ", code("clawguard publish DIR"), ". An admin curates one that they have adopted in the same way."),
    }),
    team.you.role !== "admin" && needsAdmin("who has which version"),
  ];

  /** @param {any} team */
  function one(team) {
    const { skill, machines } = /** @type {{skill: Skill | undefined, machines: any}} */ (team);
    const back = h("div", "back", link("← All the team's skills", { tab: "skills" }));
    if (!skill) return [back, h("section", "panel", empty("The team has no such skill", code(state.skill)))];
    const { skillId, versions, mayRevoke } = skill;
    /** @type {(name: string, version: Version, all: boolean) => HTMLElement} */
    const revoke = (name, version, all) => button(name, () => askToRevoke({ into, team, skill, version, all, done: () => choose({}) }),
      { class: "small danger", "data-key": `revoke ${all || version.version}`, "aria-label": !all && `Revoke version ${version.version}` });
    const row = (/** @type {Version} */ v) => [
      [String(v.version), h("small", {}, code(v.manifestHash.slice(0, 10)))], [`${v.curated ? "Curated" : "Published"} by ${v.by}`, h("small", {}, time(v.time))],
      [statePill(v, team), h("small", {}, v.revokedBy && `by ${v.revokedBy}`)],
      ...(machines ? [v.machines ? link(count(v.machines, "machine"), { tab: "skills", skill: skillId, version: String(v.version) }) : "none"] : []),
      ...(mayRevoke ? [!v.revokedBy && revoke("Revoke…", v, false)] : []),
    ];
    const holding = (/** @type {any} */ { has }) => has.skills.filter((/** @type {any} */ held) => held.skill === skillId)
      .map((/** @type {any} */ { version, installed }) => h("div", {}, `${version}, ${installed ? "installed" : "in force"}`));
    return [
      back,
      h("section", { class: "panel flush", "aria-label": "Versions" }, h("h2", {}, `${skillId}.team`),
        table(["Version", "From", "State", ...(machines ? ["Who has it"] : []), ...(mayRevoke ? ["Action"] : [])], versions.map(row)),
        h("footer", "pager", h("span", {}, mayRevoke ? "A revocation is signed with your own key, and is for good." : `To revoke it takes an admin, or its owner ${skill.owner} as a publisher.`),
          mayRevoke && versions.some((v) => !v.revokedBy) && revoke("Revoke every version…", versions[0], true))),
      machines && listed(state.version ? `Machines with version ${state.version}` : "Machines that have it", machines, {
        about: `A version that is in force but not installed is active in a chat there, or has run by its name. ${ownWord(team)}`,
        columns: ["Machine", "Member", "Version", "Last heard"], row: (machine) => [machineName(machine), machine.member, holding(machine), lastHeard(machine)], choose,
        none: empty("No machine says that it has it", "A member installs it with ", code(`clawguard add ${skillId}`), "."),
      }),
      team.you.role !== "admin" && needsAdmin("who has which version"),
    ];
  }
  return steady(into, (team) => (team.skills ? all(team) : one(team)));
}
