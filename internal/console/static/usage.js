// What each skill has really used, beside what it was granted, and dropping the rest.
import { get, post } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { button, code, count, empty, facts, heading, messageOf, notify, panel, pill, problem, sentence, table, time } from "./parts.js";
import { reading } from "./reading.js";

/** @typedef {{entry?: string, target?: string, first: string, last: string}} Use */
/** @typedef {{entry: string, source: string, state: string, uses: Use[], since?: string, last?: string, stays?: string, blockable?: boolean}} Entry */
/** @typedef {{skillId: string, folder: string, digest: string, since?: string, ran?: string, doubt?: string, entries: Entry[], other: Use[], droppable: string[]}} Usage */

// Reading hashes each skill's files, and last times move only once an hour.
const rest = 60000;
const shownTargets = 3;

/** @type {Record<string, string>} */
const sources = { user: "You granted it, or said yes", adopted: "Adopted with the skill", declared: "The skill declares it", project: "For every skill in the project" };

/** @type {Record<string, [import("./parts.js").Tone, string, string?]>} */
const states = {
  used: ["info", "Used"],
  unused: ["warn", "Unused"],
  unknown: ["plain", "Not known", "No use was seen, but one may have been missed."],
  untried: ["plain", "Not tried", "The skill has not been seen to run with it."],
  unwatched: ["plain", "Not watched", "A closed list's commands are not noted."],
  blocked: ["bad", "Blocked"],
};

/** @type {(at: string, key: string) => HTMLElement} */
const day = (at, key) => time(at, { month: "short", day: "numeric" }, key);

/** @type {(use: Use, key: string) => HTMLElement} */
function target({ target: name = "", first, last }, key) {
  const times = first === last ? [day(last, `${key} ${name}`)] : [day(first, `${key} ${name} first`), " to ", day(last, `${key} ${name}`)];
  return h("div", "used", name === "…" ? "Others" : code(name), h("small", {}, times));
}

/** @param {Entry} e */
function targets({ entry, source, uses }) {
  const named = uses.filter((use) => use.target).map((use) => target(use, `${source} ${entry}`));
  const more = named.splice(shownTargets);
  return [
    ...named, more.length > 0 && h("details", {}, h("summary", {}, `${more.length} more`), more),
    uses.length > 0 && entry.startsWith("Env(") && h("small", {}, "It was handed to the code or named in a command. Whether it was read cannot be known."),
  ];
}

/** @param {Usage} u */
function summary({ ran, doubt, entries, droppable }) {
  if (!ran) return pill("plain", "Not seen to run");
  if (doubt) return [pill("plain", "Not known"), h("small", {}, sentence(doubt))];
  const kept = entries.filter((e) => e.state === "unused" && e.source !== "project").length;
  return droppable.length > 0 ? pill("warn", `${droppable.length} to drop`) : kept > 0 ? pill("plain", `${kept} unused`) : h("span", "quiet", "Nothing to drop");
}

/** @param {{skills: Usage[], problem: string}} reply */
function everySkill({ skills, problem: unread }) {
  const row = (/** @type {Usage} */ u) => {
    const own = u.entries.filter((e) => e.source !== "project");
    return [
      [h("a", { href: `#/usage?${new URLSearchParams({ folder: u.folder })}`, "data-key": u.folder }, u.skillId), h("small", {}, code(u.folder))],
      u.ran ? day(u.ran, `${u.folder} ran`) : "Never seen",
      own.length > 0 ? `${own.filter((e) => e.state === "used").length} of ${own.length}` : "It has none",
      summary(u),
    ];
  };
  return [
    problem(unread && `Some skills may be missing: ${unread}`),
    h("section", "panel flush", skills.length > 0 ? table(["Skill", "Last seen to run", "Grants used", "Unused"], skills.map(row), "usages")
      : empty("No skill has run yet", "Run ", code("clawguard setup"), ", and use a skill in your agent. The hosts, secrets and outside files that it uses then appear here.")),
  ];
}

/**
 * @param {{skill: Usage, project: string}} reply
 * @param {(change: {drop: string[]} | {block: string}, done: string) => void} change
 */
function oneSkill({ skill: u, project }, change) {
  const state = (/** @type {Entry} */ e) => {
    const [tone, name, note] = states[e.state];
    const key = `${e.source} ${e.entry}`;
    return [
      pill(tone, name), note && h("small", {}, note),
      e.last && h("small", {}, "Last on ", day(e.last, `${key} last`)),
      e.state === "unused" && e.since && h("small", {}, "Since ", day(e.since, `${key} since`), e.stays && `. It stays: ${e.stays}.`),
      e.blockable && button("Block", () => change({ block: e.entry }, `Blocked ${e.entry}.`), { class: "small danger", "aria-label": `Block ${e.entry}`, "data-key": `block ${e.entry}` }),
    ];
  };
  const row = (/** @type {Entry} */ e) => [[code(e.entry), h("small", {}, sources[e.source], " ", e.source === "project" && code(project))], state(e), targets(e)];
  const unused = count(u.droppable.length, "unused grant");
  return [
    h("section", "panel", facts([
      ["Folder", code(u.folder)],
      ["Watched since", u.since ? day(u.since, "since") : "Watching starts when it first runs"],
      ["Last seen to run", u.ran ? day(u.ran, "ran") : "Never seen"],
    ])),
    u.doubt && h("div", "verdict plain", h("b", {}, "Nothing can be called unused"), h("p", {}, sentence(u.doubt))),
    u.droppable.length > 0 && panel("Never used", h("div", "dropping",
      h("div", "entries warn", u.droppable.map(code)),
      h("p", "quiet", "The skill has run with these, and has not used them. If it needs one later, you are asked, or told how to grant it."),
      button(`Drop ${unused}`, () => change({ drop: u.droppable }, `Dropped ${unused}.`), { class: "primary", "data-key": "drop" }))),
    h("section", "panel flush", h("h2", {}, "Granted beyond the project"), u.entries.length > 0 ? table(["Entry", "Use", "Used on"], u.entries.map(row), "usage")
      : empty("It has no grants beyond the project", "You are asked when it reaches further, or you can answer ahead with ", code("clawguard grant"), ".")),
    u.other.length > 0 && h("section", "panel flush", h("h2", {}, "Also used"),
      table(["Allowed by", "Used on"], u.other.map((use) => [
        use.entry ? [code(use.entry), h("small", {}, "Granted in another project or by its plugin, or since taken back")] : "A yes, the mode, or a list with no scope for it",
        use.target ? target(use, `other ${use.entry}`) : day(use.last, `other ${use.entry}`),
      ]), "usage")),
    h("p", "quiet", "Last times are right to about an hour. This record stays on this machine, and starts afresh when the skill's files change."),
  ];
}

/** @type {import("./main.js").View} */
export function usage({ root, signal, state: { folder } }) {
  const [title, body] = [h("span", {}, "What a skill did"), h("div", "view")];
  let changing = false;

  /** @type {(u: Usage, what: object, done: string) => Promise<void>} */
  async function change(u, what, done) {
    if (changing) return;
    changing = true;
    await post("usage/drop", { folder: u.folder, digest: u.digest, ...what }).then(() => notify(done, "good"), (error) => notify(messageOf(error), "bad"));
    changing = false;
    root.querySelector("h1")?.focus();
    reload(true);
  }
  const draw = drawer(body, (/** @type {any} */ reply) => (folder ? oneSkill(reply, (what, done) => change(reply.skill, what, done)) : everySkill(reply)));
  const { stamp, notice, reload } = reading({ root, signal }, folder ? "what this skill has used" : "what the skills have used", async (signal) => {
    const reply = await get("usage", folder ? { folder } : {}, signal);
    if (folder) fill(title, `What ${reply.skill.skillId} did`);
    draw(reply);
  }, { rest });
  fill(root, folder && h("a", { href: "#/usage", class: "back" }, "← All skills"),
    heading(title, "The hosts, secrets and outside files that it really used, beside what it was granted.", stamp), notice, body);
}
