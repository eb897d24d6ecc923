// The status beside the menu. It is green only while the policy loads, is strict, and every server answers.
import { hasSidecar } from "./api.js";
import { h } from "./dom.js";
import { pill, sentence } from "./parts.js";

/** @typedef {{name: string, state: "ok" | "checking" | "slow" | "failing", problem: string, denies: boolean}} Check */
/** @typedef {{network?: string, mode?: string, checks?: Check[], unreachable?: string}} Status */

/** @type {Record<Check["state"], [import("./parts.js").Tone, string]>} */
const states = { ok: ["good", "OK"], checking: ["plain", "checking…"], slow: ["warn", "slow"], failing: ["bad", "failing"] };

/** @param {Status} status */
function headline({ mode, checks = [], unreachable }) {
  const first = (/** @type {Check["state"]} */ state) => checks.find((check) => check.state === state);
  const [failing, slow] = [first("failing"), first("slow")];
  if (unreachable) return pill("bad", "Unreachable");
  if (checks.some((check) => check.denies && check.state === "failing")) return pill("bad", "Denying calls");
  if (failing) return pill("bad", `${failing.name} is failing`);
  if (slow) return pill("warn", `${slow.name} is slow`);
  if (!mode || first("checking")) return pill("plain", "Checking…");
  if (mode !== "strict") return pill("warn", "Not blocking");
  // With no sidecar, the hosts' hooks do the enforcing, and this page has not seen them do it.
  return hasSidecar ? pill("good", "Enforcing") : pill("info", "Strict policy");
}

/** @param {Status} status */
export const health = (status) => [
  h("div", { class: "headline", role: "status" }, headline(status)),
  h("ul", "checks",
    (status.checks ?? []).map(({ name, state, problem }) =>
      h("li", { class: states[state][0], "data-state": state }, h("span", {}, name), " ", h("b", {}, states[state][1]), problem && h("small", {}, sentence(problem)))),
    status.unreachable && h("li", "bad", h("small", {}, sentence(status.unreachable))),
    status.network && h("li", "where", [status.network, status.mode && `${status.mode} mode`].filter(Boolean).join(" · "))),
];
