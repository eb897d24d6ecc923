// One skill on this machine: its state, what the user has granted it, and any change that waits for a yes.
import { get, post } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { button, code, facts, heading, notify, panel, problem, sentence } from "./parts.js";
import { back, focusPanel, grantList, kindOf, linkTo, sourceOf, statePill } from "./present.js";
import { reading } from "./reading.js";
import { adopt, ask } from "./review.js";
import { rest } from "./skills.js";

/**
 * @typedef {{skill: import("./present.js").Present, grants: import("./present.js").Granted | null, canAdopt: boolean, hasSource: boolean,
 *   nextStep: string, notes: string[], problem: string}} Reply
 */

/** @param {Reply} reply */
function about({ skill, canAdopt, nextStep, notes }) {
  const { name = "", version, waiting } = skill;
  return [facts([
    ["State", [statePill(skill), h("small", {}, sentence(skill.problem ?? ""))]],
    ["Next step", !canAdopt && nextStep && sentence(nextStep)],
    ["May", skill.reach.join("; ")], ["Asks to", skill.requests?.join("; ")],
    ["Source", [sourceOf(skill), skill.upstream && h("small", {}, `from ${skill.upstream}`)]], ["Kind", kindOf(skill)],
    ["Plugin", skill.inPlugin && h("a", { href: linkTo("mine", skill.inPlugin) }, skill.inPlugin)],
    ["Pinned as", version && [h("a", { href: `#/skill?${new URLSearchParams({ name, version: String(version) })}` }, `${name}@${version}`),
      h("small", {}, skill.curated && "by the team ", waiting && `Version ${waiting.version} waits for update.`)]],
    ["Its own version", skill.skillVersion], ["Hosts", skill.hosts.join(", ") || "none loads it in this folder"],
    ["Lock file", skill.lock && [code(skill.lock), skill.lockMoved && h("small", {}, "It has another version; ", code("clawguard add"), " beside it shows the difference, and installs it.")]],
  ]), ...notes.map((note) => h("p", "quiet", note))];
}

/** @type {import("./main.js").View} */
export function mySkill({ root, signal, state: { folder } }) {
  const [title, body, change, outcome] = [h("span", {}, "Skill"), h("div", "view"), h("div"), h("div")];

  function accepted() {
    root.querySelector("h1")?.focus();
    reviewed = "";
    reload();
  }
  /** @param {import("./review.js").Review} review */
  async function update({ manifestHash }) {
    const { notes } = await post("mine/update", { folder, manifestHash });
    notify("Updated.", "good");
    fill(outcome, notes.length > 0 && panel("After the update", h("div", "stack", notes.map((/** @type {string} */ note) => h("p", {}, sentence(note))))));
    accepted();
  }
  /** A review stays as it is while it is read, whatever the files do: a yes to an old one is refused. @param {Reply} reply */
  function review({ skill, canAdopt, hasSource }) {
    const shown = h("div");
    const load = () => get("mine/review", { folder }, signal);
    const askToUpdate = () => ask(shown, { load: () => post("mine/preview", { folder }), none: "Nothing is newer", verb: "Accept the update", agree: update });
    const changed = skill.state === "changed";
    if (canAdopt) {
      ask(shown, { load, none: "There is nothing to adopt", verb: changed ? "Accept the change" : "Adopt", agree: (_, chosen) => adopt(chosen).then(accepted) });
      return focusPanel(changed ? "Review the change" : "Adopt it", shown);
    }
    if (changed) {
      ask(shown, { load, none: "" });
      return focusPanel("What has changed", shown);
    }
    if (skill.waiting) {
      askToUpdate();
      return focusPanel(`Version ${skill.waiting.version} waits`, shown);
    }
    fill(shown, button("Check its source", () => {
      change.querySelector("h2")?.focus();
      askToUpdate();
    }));
    return hasSource && focusPanel("Updates", shown);
  }
  let reviewed = "";
  const draw = drawer(body, (/** @type {Reply} */ reply) => [problem(reply.problem), h("div", "split even", panel("About", h("div", "stack", about(reply))),
    focusPanel("Your grants", reply.grants && grantList(reply.grants, () => reload()) ||
      h("p", "quiet", reply.grants ? "You have granted it nothing more. A yes that is remembered for it will be listed here." : "They cannot be read.")))]);

  const { stamp, notice, reload } = reading({ root, signal }, "this skill", async (signal) => {
    const { asOf, ...reply } = await get("mine/skill", { folder }, signal);
    fill(title, reply.skill.skillId);
    draw(reply);
    const stage = JSON.stringify([reply.skill.state, reply.skill.version, Boolean(reply.skill.waiting)]);
    if (stage !== reviewed) fill(change, review(reply));
    reviewed = stage;
    return asOf;
  }, { rest });
  fill(root, back(), heading(title, code(folder), h("a", { class: "button", href: linkTo("usage", folder) }, "What it did"), stamp), notice, outcome, body, change);
}
