import { get, post } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { button, code, count, empty, heading, ignoreDoubleClicks, messageOf, notify, number, pill, problem, table, time } from "./parts.js";
import { reading } from "./reading.js";

/**
 * A row that is gone is no longer listed, and only keeps its place under the pointer.
 * @typedef {{id: string, stopped?: string, skills?: string[]}} State
 * @typedef {State & {inherited?: State, principal?: string, skill?: string, waiting?: number, allowed: number, refused: number, last?: string, gone?: true}} OwnSession
 * @typedef {{host: string, id: string, workspace: string, last: string, skills: {id: string, state: string}[], gone?: true}} HostSession
 * @typedef {{list: OwnSession[], more: number, partial: boolean, replicas: number}} Listing
 * @typedef {{sidecar?: Listing, problem?: string, hosts: {list: HostSession[], more: number, problem: string}}} Reply
 */

// The sessions that were changed last stay listed, although they may match the search no longer.
const maxChanged = 4;

/**
 * Returns a function that keeps rows in their places while the pointer is on a table. New ones then go
 * at the end, unless they would move the table that it is on. The focus follows its row.
 * @template T
 * @param {HTMLElement} root
 * @param {(row: T) => string} key
 * @param {HTMLElement} [below] what these rows would push down
 */
function keptInPlace(root, key, below) {
  /** @type {Map<string, T>} */
  let rows = new Map();
  return (/** @type {T[]} */ next, /** @type {boolean} */ anew) => {
    const now = new Map(next.map((row) => [key(row), row]));
    if (anew || !root.querySelector("table:hover")) rows = new Map();
    const grows = rows.size === 0 || !below?.querySelector("table:hover");
    for (const [id, row] of rows) rows.set(id, { ...row, gone: true });
    for (const [id, row] of now) if (grows || rows.has(id)) rows.set(id, row);
    return [...rows.values()];
  };
}

/**
 * Holds buttons, and takes the focus from one that is pressed. So a second Enter presses nothing, and Tab goes on to the new buttons.
 * @type {(key: string, ...children: (import("./dom.js").Child | import("./dom.js").Child[])[]) => HTMLElement}
 */
function controls(key, ...children) {
  const element = h("div", { class: "controls", tabindex: "-1", "data-key": `controls ${key}` }, ...children);
  element.addEventListener("click", () => element.focus({ preventScroll: true }));
  return element;
}

const none = () => h("span", "quiet", "none");
const unlisted = () => pill("plain", "no longer listed");

/** @param {OwnSession} session */
function stateOf({ stopped, inherited, waiting }) {
  if (stopped) return [pill("bad", "stopped"), h("small", {}, `as ${stopped}`)];
  if (inherited?.stopped) return [pill("bad", "stopped"), h("small", {}, "with the session ", code(inherited.id))];
  return waiting ? [pill("warn", "waiting"), h("small", {}, h("a", { href: "#/approvals" }, count(waiting, "question")))] : [pill("good", "open"), h("small")];
}

/** @type {(more: number, partial?: boolean) => import("./dom.js").Child} */
const leftOut = (more, partial) =>
  (more > 0 || partial) && h("footer", "pager", h("span", {}, more > 0 && `${count(more, "older session")} not shown. Search to find one. `,
    partial && "Too many are stopped or have active skills to read them all. A search for a whole id finds any of those."));

/** @type {import("./main.js").View} */
export function sessions({ root, signal, state, keep }) {
  const [fault, own, hosted, replicas] = [h("div"), h("div"), h("div"), h("span", "stamp")];
  const { stamp, notice, reload } = reading({ root, signal }, "the sessions", load, { sparing: true });
  const ownPanel = h("section", { class: "panel flush", hidden: true }, h("h2", {}, "Through the sidecar"), own);
  const hostedPanel = h("section", { class: "panel flush", hidden: true }, h("h2", {}, "In agent hosts on this machine"), hosted);
  const search = h("input", { type: "search", placeholder: "Find a session", "aria-label": "Find a session", maxlength: "2100", value: state.q });
  fill(root, heading("Sessions", "Who is calling, and which skills are in force for them.", replicas, stamp, search), notice, fault, ownPanel, hostedPanel);

  ignoreDoubleClicks(root);

  /** @type {Reply} */
  let reply = { hosts: { list: [], more: 0, problem: "" } };
  /** The search that the rows are for. @type {string | undefined} */
  let searched;
  /** @type {string[][]} */
  let changed = [];

  /**
   * Changes a session, and shows the change without waiting for the list.
   * @param {string} path
   * @param {{host?: string, session: string, skill?: string, resume?: boolean}} body
   * @param {string} done
   * @param {() => unknown} show
   */
  async function act(path, body, done, show) {
    try {
      await post(`sessions/${path}`, body);
      notify(done);
      show();
      draw(false);
    } catch (error) {
      notify(messageOf(error), "bad");
    }
    changed = [...changed.slice(1 - maxChanged), [body.host ? "alsoHosted" : "also", body.session]];
    reload();
  }
  /** @type {(id: string, change: (row: OwnSession) => unknown) => void} */
  const changeOwn = (id, change) => reply.sidecar?.list.filter((row) => row.id === id).forEach(change);
  /** @type {(session: string, resume: boolean) => Promise<void>} */
  const stop = (session, resume) =>
    act("stop", { session, resume }, resume ? "The session's stop is lifted." : "The session's calls are now denied.",
      () => changeOwn(session, (row) => (row.stopped = resume ? "" : "the operator asked")));
  /** @type {(host: string, session: string, skill: string) => Promise<void>} */
  const release = (host, session, skill) =>
    act("release", { host, session, skill }, `Released ${skill}.`, () => {
      if (!host) changeOwn(session, (row) => (row.skills = row.skills?.filter((name) => name !== skill)));
      for (const row of reply.hosts.list) if (row.host === host && row.id === session) row.skills = row.skills.filter(({ id }) => id !== skill);
    });

  /** @type {(host: string, session: string, skill: string, pinState?: string) => HTMLElement} */
  const active = (host, session, skill, pinState) =>
    h("div", "active", h("span", {}, skill), pinState && pill(pinState === "pinned" ? "good" : "plain", pinState),
      button("Release", () => release(host, session, skill), { class: "small", "aria-label": `Release ${skill}`, "data-key": `release ${host} ${session} ${skill}` }));

  /** @param {OwnSession} session */
  function ownRow(session) {
    const { id, stopped, skills = [], inherited, principal, skill, allowed, refused, last, gone } = session;
    const name = [id ? code(id) : h("span", "quiet", "calls that name none"), h("small", {}, [principal, skill].filter(Boolean).join(" · "))];
    if (gone) return [name, unlisted(), "", "", "", ""];
    const inForce = [...skills.map((each) => active("", id, each)),
      ...(inherited?.skills ?? []).map((each) => h("div", "active", h("span", {}, each), h("small", {}, "from the session ", code(inherited?.id ?? ""))))];
    const verb = stopped ? "Resume" : "Stop";
    return [name, stateOf(session), controls(`skills ${id}`, inForce.length > 0 ? inForce : none()),
      last ? [`${number(allowed)} allowed`, h("small", {}, `${number(refused)} refused`)] : "–", last ? time(last, undefined, `last ${id}`) : "–",
      id && controls(`stop ${id}`, (stopped || !inherited?.stopped) && button(verb, () => stop(id, !!stopped), { class: stopped ? "" : "danger", "data-key": `${verb} ${id}` }))];
  }
  /** A session that has called can be forgotten, and still be stopped by its id. @param {string} id */
  const noOwnMatch = (id) => [empty("No session matches", "Try a shorter search. A sidecar forgets who has called when it restarts, or after about 50,000 later sessions."),
    h("footer", "pager", h("span", {}, "If ", code(id), " is a session's whole id, you can still stop it."), button("Stop this id", () => stop(id, false), { class: "danger" }))];

  const drawOwn = drawer(own, (/** @type {[OwnSession[], number, boolean, string, boolean]} */ [list, more, partial, q, unread]) => {
    if (list.length > 0) return [table(["Session", "State", "Active skills", "Calls", "Last call", "Control"], list.map(ownRow), "sessions"), leftOut(more, partial)];
    if (unread) return empty("Not known", "The sidecar's sessions appear when the fault above is mended.");
    return q ? [...noOwnMatch(q), leftOut(more, partial)] : empty("No agent has called yet", "A session appears with its first call to ", code("/v1/check"), ".");
  });
  const drawHosted = drawer(hosted, (/** @type {[HostSession[], number, string]} */ [list, more, q]) => {
    if (list.length === 0) return q ? empty("No session matches", "Try a shorter search.") : empty("No guarded host has a session", "Guard those on this machine with ", code("clawguard setup"), ".");
    return [table(["Session", "Host", "Active skills", "Last used"], list.map(({ host, id, workspace, last, skills, gone }) => [
      [code(id), h("small", {}, workspace)], host,
      gone ? unlisted() : controls(`${host} ${id}`, skills.length > 0 ? skills.map((skill) => active(host, id, skill.id, skill.state)) : none()),
      time(last, undefined, `used ${host} ${id}`),
    ]), "sessions"), leftOut(more)];
  });
  const drawFault = drawer(fault, problem);

  const steadyOwn = keptInPlace(root, (/** @type {OwnSession} */ row) => row.id, hosted);
  const steadyHosted = keptInPlace(root, (/** @type {HostSession} */ row) => `${row.host} ${row.id}`);
  /** @param {boolean} anew */
  function draw(anew) {
    const { sidecar, hosts } = reply;
    ownPanel.hidden = !sidecar;
    hostedPanel.hidden = false;
    if (sidecar) drawOwn([steadyOwn(sidecar.list, anew), sidecar.more, sidecar.partial, searched ?? "", !!reply.problem]);
    drawHosted([steadyHosted(hosts.list, anew), hosts.more, searched ?? ""]);
  }

  /** @type {(signal: AbortSignal) => Promise<void>} */
  async function load(signal) {
    const q = state.q ?? "";
    /** @type {Reply} */
    const next = await get("sessions", [["q", q], ...changed], signal);
    const anew = q !== searched;
    if (next.problem && !anew) next.sidecar = reply.sidecar;
    [reply, searched] = [next, q];
    drawFault(next.hosts.problem);
    fill(replicas, !next.problem && next.sidecar && count(next.sidecar.replicas, "replica"));
    draw(anew);
    if (next.problem) throw new Error(next.problem);
  }
  let typing = 0;
  search.addEventListener("input", () => {
    state.q = search.value.trim();
    changed = [];
    keep();
    clearTimeout(typing);
    typing = setTimeout(reload, 150);
  });
}
