// Talks to the server. The token is in sessionStorage, as a cookie would be sent to every port of this host.
import { messageOf, notify } from "./parts.js";

/** Says whether a sidecar serves this page. Only then are there approvals, and sessions other than the agent hosts'. */
export const hasSidecar = "sidecar" in document.documentElement.dataset;
const command = hasSidecar ? "clawguard serve" : "clawguard console";

const tokenKey = "clawguard-token";

export const token = {
  get: () => sessionStorage.getItem(tokenKey),
  set: (/** @type {string} */ value) => sessionStorage.setItem(tokenKey, value),
  /** Signs out, and tells the page why. @param {string} why */
  drop(why) {
    sessionStorage.removeItem(tokenKey);
    dispatchEvent(new CustomEvent("signout", { detail: why }));
  },
};

/** The console cannot take what it was asked, so asking again would not help. */
export class BadRequest extends Error {}

/** What the request was about has ended, so nothing was done. */
export class Gone extends Error {}

// How many seconds a read and a change may take. A change may wait for a chain.
const patience = { GET: 30, POST: 180 };

/** @type {(method: "GET" | "POST", path: string, init: RequestInit) => Promise<{status: number, body: any}>} */
async function exchange(method, path, init) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * patience[method]);
  try {
    const reply = await fetch(path, { ...init, method, signal: AbortSignal.any([late.signal, init.signal ?? late.signal]) });
    return { status: reply.status, body: await reply.json().catch((error) => (error instanceof SyntaxError ? undefined : Promise.reject(error))) };
  } catch (cause) {
    const outcome = method === "POST" ? " It may still have been done, so look before you try again." : " The status beside the menu says what cannot be reached.";
    throw new Error(late.signal.aborted ? `There was no answer in ${patience[method]} seconds.${outcome}` : `The console does not answer. Check that \`${command}\` is still running.`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/** @param {{status: number, body: any}} reply */
function bodyOf({ status, body }) {
  if (body === undefined) throw new Error(`The console's reply (status ${status}) cannot be read.`);
  if (status >= 400) throw new (status === 400 ? BadRequest : status === 410 ? Gone : Error)(body.message);
  return body;
}

/** @type {(method: "GET" | "POST", path: string, init: RequestInit) => Promise<any>} */
async function send(method, path, init) {
  const bearer = token.get() ?? "";
  const refused = "That token was refused. A console that made its own prints a new link each time it starts.";
  const reply = /^[!-~]+$/.test(bearer) ? await exchange(method, `api/${path}`, { ...init, headers: { Authorization: `Bearer ${bearer}` } }) : null;
  if (!reply || reply.status === 401) {
    if (bearer === token.get()) token.drop(refused);
    throw new Error(refused);
  }
  return bodyOf(reply);
}

/** @type {(path: string, query: Record<string, string> | string[][], signal: AbortSignal) => Promise<any>} */
export const get = (path, query, signal) => send("GET", `${path}?${new URLSearchParams(query)}`, { signal });

/** @type {(path: string, body: object) => Promise<any>} */
export const post = (path, body) => send("POST", path, { body: JSON.stringify(body) });

/** Trades a link's code, which works once, for a token. @param {string} code */
export const redeem = async (code) => token.set(bodyOf(await exchange("POST", "signin", { body: code })).token);

/** What a load returns if it has shown a failure, so that it is tried again within two seconds, however long the rest. */
export const again = Symbol("again");

// A view that spares the server rests this many times as long as its load took, up to longestRest milliseconds.
const [restFactor, longestRest] = [20, 10000];

/**
 * Loads now, and again after each rest until the view ends. It returns a function
 * that starts over at once, and abandons the load under way.
 * @param {AbortSignal} view
 * @param {(signal: AbortSignal, fresh: Record<string, string>) => Promise<unknown>} load
 * @param {{rest?: number, failed?: (message: string) => void, unseen?: boolean, sparing?: boolean}} options unseen goes on in a hidden tab, and sparing rests longer after a dear load
 */
export function poll(view, load, { rest = 2000, failed = (message) => notify(message, "bad"), unseen = false, sparing = false } = {}) {
  let round = new AbortController();
  view.addEventListener("abort", () => round.abort());
  const restart = async (fresh = false) => {
    round.abort();
    const { signal } = (round = new AbortController());
    for (let first = true; !signal.aborted && !view.aborted; first = false) {
      let sooner = false;
      const started = performance.now();
      if (first || unseen || !document.hidden) {
        sooner = again === await load(signal, first && fresh ? { fresh: "1" } : {}).catch((error) => signal.aborted || failed(messageOf(error)));
      }
      const earned = sparing ? Math.min(restFactor * (performance.now() - started), longestRest) : 0;
      await new Promise((resolve) => setTimeout(resolve, sooner ? Math.min(rest, 2000) : Math.max(rest, earned)));
    }
  };
  document.addEventListener("visibilitychange", () => document.hidden || restart(), { signal: view });
  restart();
  return restart;
}
