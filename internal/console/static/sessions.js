import { get, poll, post } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { button, code, count, empty, heading, messageOf, notify, number, pill, problem, table, when } from "./parts.js";

/** @typedef {{id: string, stopped?: string, skills?: string[], principal?: string, skill?: string, allowed: number, refused: number, last?: string}} Activity */
/** @typedef {{host: string, id: string, workspace: string, last: string, skills: {id: string, state: string}[]}} HostSession */

/**
 * Returns a function that keeps rows in their places while the pointer is on a table. The focus follows its row.
 * @template T
 * @param {HTMLElement} root
 * @param {(row: T) => string} key
 */
function steady(root, key) {
  /** @type {Map<string, T>} */
  let rows = new Map();
  return (/** @type {T[]} */ next, held = root.querySelector("table:hover") !== null) => {
    const now = new Map(next.map((row) => [key(row), row]));
    rows = held && rows.size > 0 ? new Map([...rows].map(([id, row]) => [id, now.get(id) ?? row])) : now;
    return [...rows.values()];
  };
}

/** @type {import("./main.js").View} */
export function sessions({ root, signal, state, keep }) {
  const [fault, own, hosted, replicas] = [h("div"), h("div", {}, empty("Loading…")), h("div"), h("span", "stamp")];
  const search = h("input", { type: "search", placeholder: "Find a session", "aria-label": "Find a session", value: state.q });
  fill(root, heading("Sessions", "Who is calling, and which skills are in force for them.", replicas, search), fault,
    h("section", "panel flush", h("h2", {}, "Through the sidecar"), own), h("section", "panel flush", h("h2", {}, "In agent hosts on this machine"), hosted));

  // The second half of a double click would land on whatever the first put there.
  root.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });

  /** @type {(path: string, body: object, done: string) => Promise<void>} */
  const act = (path, body, done) => post(`sessions/${path}`, body).then(() => (notify(done), void reload(true)), (error) => notify(messageOf(error), "bad"));

  /** @type {(host: string, session: string, skill: string, pinState?: string) => HTMLElement} */
  const active = (host, session, skill, pinState) =>
    h("div", "active", h("span", {}, skill), pinState && pill(pinState === "pinned" ? "good" : "plain", pinState),
      button("Release", () => act("release", { host, session, skill }, `Released ${skill}.`), { class: "small", "aria-label": `Release ${skill}`, "data-key": `${host} ${session} ${skill}` }));
  const none = () => h("span", "quiet", "none");
  const noMatch = () => empty("No session matches", "Try a shorter search.");

  const drawOwn = drawer(own, (/** @type {[Activity[], string]} */ [list]) => list.length === 0
    ? state.q ? noMatch() : empty("No agent has called yet", "A session appears with its first call to ", code("/v1/check"), ".")
    : table(["Session", "State", "Active skills", "Calls", "Last call", "Control"], list.map(({ id, stopped, skills, principal, skill, allowed, refused, last }) => [
      [id ? code(id) : h("span", "quiet", "calls that name none"), h("small", {}, [principal, skill].filter(Boolean).join(" · "))],
      [pill(stopped ? "bad" : "good", stopped ? "stopped" : "open"), h("small", {}, stopped && `as ${stopped}`)],
      skills?.map((name) => active("", id, name)) ?? none(),
      [`${number(allowed)} allowed`, h("small", {}, `${number(refused)} refused`)],
      last ? when(last) : "–",
      id && button(stopped ? "Resume" : "Stop", () => act("stop", { session: id, resume: !!stopped }, stopped ? "The session is open again." : "The session's calls are now denied."),
        { class: stopped ? "" : "danger", "data-key": id }),
    ]), "sessions"));
  const drawHosted = drawer(hosted, (/** @type {[HostSession[], number, string]} */ [list, unlisted]) => list.length === 0
    ? state.q ? noMatch() : empty("No guarded host has a session", "Guard those on this machine with ", code("clawguard setup"), ".")
    : [table(["Session", "Host", "Active skills", "Last used"], list.map(({ host, id, workspace, last, skills }) => [
      [code(id), h("small", {}, workspace)], host, skills.length > 0 ? skills.map((skill) => active(host, id, skill.id, skill.state)) : none(), when(last),
    ]), "sessions"), unlisted > 0 && h("footer", "pager", h("span", {}, "For ", count(unlisted, "older session"), ", see ", code("clawguard session list")))]);
  const drawFault = drawer(fault, problem);

  const steadyOwn = steady(root, (/** @type {Activity} */ row) => row.id);
  const steadyHosted = steady(root, (/** @type {HostSession} */ row) => `${row.host} ${row.id}`);
  let searched = false;
  const reload = poll(signal, async (signal, fresh) => {
    /** @type {{list: Activity[], replicas: number, problem: string, hosts: {list: HostSession[], total: number, problem: string}}} */
    const { list, hosts, ...rest } = await get("sessions", fresh, signal);
    const matches = (/** @type {object} */ row) => JSON.stringify(Object.values(row)).toLowerCase().includes((state.q ?? "").toLowerCase());
    const held = searched ? false : undefined;
    searched = false;
    drawFault([rest.problem, hosts.problem].filter(Boolean).join("; "));
    fill(replicas, rest.replicas > 0 && count(rest.replicas, "replica"));
    drawOwn([steadyOwn(list.filter(matches), held), state.q]);
    drawHosted([steadyHosted(hosts.list.filter(matches), held), hosts.total - hosts.list.length, state.q]);
  }, { failed: drawFault });
  search.addEventListener("input", () => {
    state.q = search.value.trim();
    searched = true;
    keep();
    reload();
  });
}
