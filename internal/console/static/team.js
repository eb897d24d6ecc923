// The team of this home, within its member's role. Each tab is drawn by a file of its own.
import { get } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { code, empty, heading, pill, segments, time } from "./parts.js";
import { reading } from "./reading.js";
import { history, members } from "./team-members.js";
import { ago, warning } from "./team-parts.js";
import { policy } from "./team-policy.js";
import { skills } from "./team-skills.js";
import { violations } from "./team-violations.js";

/** @type {Map<string, {title: string, find?: string, tab: import("./team-parts.js").Tab}>} */
const tabs = new Map([
  ["members", { title: "Members", find: "Find a member or machine", tab: members }],
  ["skills", { title: "Skills", find: "Find a skill", tab: skills }],
  ["policy", { title: "Policy", tab: policy }],
  ["violations", { title: "Violations", find: "Find a member", tab: violations }],
  ["history", { title: "History", find: "Find a change", tab: history }],
]);

const noTeam = () =>
  h("div", "split even",
    h("section", "panel", empty("Join a team", "This home is in no team. Ask one of your team's admins for a link, and run ", code("clawguard join"), ".")),
    h("section", "panel", empty("Or start one", "Run ", code("clawguard hub serve --listen :8443"), ", which makes this home its admin. Then ", code("clawguard hub invite NAME"), " makes each member's link.")));

/** Says whether the hub has just confirmed what is shown, and if not, why, and how old that is. @param {any} team */
function standing({ team, url, you, confirmed, unconfirmed, unlisted, listed, warnings = [] }) {
  const age = Date.parse(confirmed) > 0 ? ["last confirmed ", ago(confirmed), " ago, at ", time(confirmed, undefined, "confirmed")] : ["which the hub has never confirmed"];
  const list = listed ? [" The machines are as the hub listed them at ", time(listed, undefined, "listed"), "."] : [];
  return [
    h("p", "standing", pill(unconfirmed ? "bad" : "good", unconfirmed ? "Not confirmed" : "Confirmed by the hub"),
      h("span", {}, h("strong", {}, team), " at ", code(url), ". You are ", h("strong", {}, you.name), `, with the role ${you.role}.`)),
    unconfirmed && warning("bad", ["This is the home's own copy, ", ...age, ".", ...list], unconfirmed),
    !unconfirmed && unlisted && warning("bad", ["The team's machines cannot be listed.", ...list], unlisted),
    warnings.length > 0 && warning("warn", ["Warnings about the team's machines"], ...warnings.slice(0, 5), warnings.length > 5 && `And ${warnings.length - 5} more, which \`clawguard hub status\` lists.`),
  ];
}

/** @type {import("./main.js").View} */
export function team({ root, signal, state, keep }) {
  const [top, menu, body] = [h("div", "stack"), h("div"), h("div")];
  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", value: state.q, input: () => choose({ q: search.value, page: "", second: "", third: "" }) });
  const bar = h("div", { class: "team-bar", hidden: true }, menu, search);
  /** @type {(team: any, fresh?: boolean) => void} */
  let drawTab = () => {};
  let tabLife = new AbortController();

  const drawTop = drawer(top, (/** @type {any} */ team) => (team.joined ? standing(team) : noTeam()));
  const { stamp, notice, reload } = reading({ root, signal }, "the team", async (signal, fresh) => {
    const team = await get("team", { ...state, ...fresh }, signal);
    drawTop({ ...team, age: team.unconfirmed && ago(team.confirmed) });
    bar.hidden = body.hidden = !team.joined;
    if (team.joined) drawTab(team, "fresh" in fresh);
    return team.unconfirmed && Date.parse(team.confirmed) > 0 ? team.confirmed : undefined;
  }, { rest: 3000 });

  /** @param {Record<string, string>} change */
  function choose(change) {
    Object.assign(state, change);
    keep();
    reload();
  }
  function openTab() {
    const name = state.tab || "members";
    const { find = "", tab } = tabs.get(name) ?? { tab: members }; // the server refuses a name that is none
    fill(menu, segments("Part of the team", [...tabs].map(([value, { title }]) => [value, title]), name, (tab) => {
      for (const key of Object.keys(state)) state[key] = "";
      choose({ tab });
      openTab();
    }));
    Object.assign(search, { value: state.q ?? "", placeholder: find, ariaLabel: find, hidden: !find || Boolean(state.skill) });
    tabLife.abort();
    tabLife = new AbortController();
    const into = h("div", "view", h("div", { class: "panel", role: "status" }, empty("Reading…")));
    fill(body, into);
    drawTab = tab({ into, state, choose, signal: AbortSignal.any([signal, tabLife.signal]) });
  }
  bar.hidden = body.hidden = true;
  root.classList.add("team");
  fill(root, heading("Team", "Who is in it, what they have, and what binds them.", stamp), notice, top, bar, body);
  openTab();
}
