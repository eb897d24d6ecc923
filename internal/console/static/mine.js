// My skills: every skill and plugin on this machine, as `clawguard list` gives them, and what the projects remember.
import { BadRequest, get } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { mySkill } from "./myskill.js";
import { button, code, empty, field, heading, number, pages, problem, select, sentence, table } from "./parts.js";
import { focusPanel, grantList, kindOf, linkTo, sourceOf, statePill } from "./present.js";
import { reading } from "./reading.js";
import { adoptAll } from "./review.js";
import { rest } from "./skills.js";

/** @typedef {import("./present.js").Present} Present */
/** @typedef {{items: Present[], canAdopt: boolean, notes: string[], project: string, projects: import("./present.js").Granted[], asOf: string, problem: string}} Reply */

const pageSize = 25;

/** The filters. A skill is listed by the first that it passes, so what needs a look comes first. @type {[string, (skill: Present) => boolean][]} */
const kinds = [
  ["changed", ({ state }) => state === "changed"], ["revoked", ({ state }) => state === "revoked"], ["update waiting", ({ waiting }) => Boolean(waiting)],
  ["unpinned", ({ state, bundled }) => state === "unpinned" && !bundled], ["pinned", ({ state }) => state === "pinned"], ["linked", ({ state }) => state === "linked"],
  ["shipped with a host", ({ state, bundled }) => state === "unpinned" && Boolean(bundled)],
];
const rank = (/** @type {Present} */ skill) => kinds.findIndex(([, passes]) => passes(skill));

/** @param {Present} skill */
const textOf = (skill) => [skill.skillId, skill.folder, sourceOf(skill), skill.state, kindOf(skill), ...skill.hosts, ...skill.reach, ...(skill.requests ?? [])].join("\n").toLowerCase();

/** @param {Present} skill */
const row = (skill) => [
  [h("a", { href: linkTo("mine", skill.folder), "data-key": skill.folder }, skill.skillId), h("span", "quiet", " ", [skill.skillVersion?.slice(0, 20), kindOf(skill)].filter(Boolean).join(" · ")),
    h("small", {}, code(skill.folder))],
  [statePill(skill), h("small", "waits", skill.waiting && `version ${skill.waiting.version} waits`, skill.lockMoved && " its lock file has another version"),
    h("small", "cause", skill.state === "changed" ? "open it to see how" : sentence(skill.problem ?? ""))],
  [h("span", { class: skill.source ? undefined : "quiet" }, sourceOf(skill))],
  [...skill.reach.map((text) => h("div", {}, text)), h("small", {}, skill.requests && skill.requests.length > 0 && `It asks to ${skill.requests.join("; ")}`),
    h("small", {}, h("a", { href: linkTo("usage", skill.folder), "data-key": `usage ${skill.folder}`, "aria-label": `What ${skill.skillId} did` }, "What it did"))],
];

/** @type {import("./main.js").View} */
export function mine(page) {
  if (page.state.folder) return mySkill(page);
  if (page.state.adopt) return adoptAll(page);
  const { root, signal, state, keep } = page;
  const [filter, action, fault, notes, projects] = [h("div"), h("div"), h("div"), h("div", "stack"), h("div")];
  const results = h("section", { class: "panel flush", "aria-label": "Skills" });
  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", placeholder: "Name, folder, source or reach", value: state.q, input: () => choose({ q: search.value }) });
  /** @type {Reply | undefined} */
  let last;

  /** @param {Record<string, string>} change */
  function choose(change) {
    Object.assign(state, { page: "" }, change);
    keep();
    if (last) draw(last);
  }
  const drawFilter = drawer(filter, (/** @type {{options: [string, string][], state: object}} */ { options }) =>
    field("State", select(options, state.state ?? "", (state) => choose({ state }), "state")));
  const drawAction = drawer(action, (/** @type {boolean} */ canAdopt) => canAdopt && h("a", { class: "button", href: "#/mine?adopt=all" }, "Review and adopt all"));
  const drawFault = drawer(fault, (/** @type {string} */ why) => problem(why && `Some of this is as it was last known: ${why}`));
  const drawNotes = drawer(notes, (/** @type {string[]} */ texts) => texts.map((note) => h("p", "quiet", sentence(note))));
  const drawProjects = drawer(projects, (/** @type {Pick<Reply, "project" | "projects">} */ { project, projects }) => focusPanel("Granted to any skill in a project", h("div", "stack",
    projects.length === 0 && h("p", "quiet", "Nothing yet. When you say yes to a question in a chat, or run ", code("clawguard grant ENTRY"), ", it is listed here."),
    projects.toSorted((a, b) => Number(b.project === project) - Number(a.project === project)).map((granted) =>
      h("div", {}, h("p", "quiet", granted.project === project ? "This project, " : "The project ", code(granted.project ?? "")), grantList(granted, () => reload()))))));
  const drawResults = drawer(results, (/** @type {{shown: Present[], first: number, total: number, any: boolean}} */ { shown, first, total, any }) => {
    if (!any) return empty("No skill is on this machine", "Install one with ", code("clawguard add SOURCE"), ". For a project's own skills, start the console in its folder.");
    if (total === 0) return empty("No skill matches", button("Show all", showAll));
    return [table(["Skill", "State", "Source", "May"], shown.map(row), "mine"), pages({ first, pageSize, total }, (page) => choose({ page }))];
  });
  function showAll() {
    search.value = "";
    search.focus();
    choose({ q: "", state: "" });
  }

  /** @param {Reply} reply */
  function draw({ items, canAdopt, notes, project, projects, problem }) {
    const [sought, passes] = [(state.q ?? "").trim().toLowerCase(), state.state ? kinds.find(([name]) => name === state.state)?.[1] : () => true];
    const matches = items.filter((skill) => passes?.(skill) && textOf(skill).includes(sought)).sort((a, b) => rank(a) - rank(b));
    const first = Math.min(Number(state.page || 1) - 1, Math.floor((matches.length - 1) / pageSize)) * pageSize;
    const counts = kinds.map(([name, passes]) => /** @type {const} */ ([name, items.filter(passes).length])).filter(([name, n]) => n > 0 || name === state.state);
    drawResults({ shown: matches.slice(first, first + pageSize), first, total: matches.length, any: items.length > 0 });
    drawFilter({ options: [["", `all (${number(items.length)})`], ...counts.map(([name, n]) => /** @type {[string, string]} */ ([name, `${name} (${number(n)})`]))], state });
    drawAction(canAdopt);
    drawFault(problem);
    drawNotes(notes);
    drawProjects({ project, projects });
  }
  const { stamp, notice, reload } = reading({ root, signal }, "your skills", async (signal) => {
    if (!/^([1-9]\d*)?$/.test(state.page ?? "")) throw new BadRequest(`"${state.page.slice(0, 40)}" is not a page's number; the first is 1`);
    if (state.state && !kinds.some(([name]) => name === state.state)) throw new BadRequest(`"${state.state.slice(0, 40)}" is not a state of a skill`);
    last = /** @type {Reply} */ (await get("mine", {}, signal));
    draw(last);
    return last.asOf;
  }, { rest });
  fill(root, heading("My skills", "Every skill and plugin on this machine, and in the folder where the console was started.", stamp), notice, fault,
    h("div", "filters", field("Find a skill", search), filter, action), results, notes, projects);
}
