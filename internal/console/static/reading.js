// The one way in which a view says that it is loading, that it has failed, and how old its data is.
import { again, BadRequest, poll } from "./api.js";
import { drawer, fill, h } from "./dom.js";
import { button, empty, messageOf, sentence, time } from "./parts.js";

// After this many milliseconds without an answer, what is on the page is no longer confirmed.
const slowAfter = 4000;

/**
 * Keeps a view's data fresh, as poll does. Put stamp ("As of", and Refresh) in the heading, and notice below it:
 * that says "Reading…" until the first answer, and then why a load failed, with a way to try again. While the data
 * is not confirmed, root has the attribute data-stale, under which nothing is green.
 *
 *   const { stamp, notice, reload } = reading({ root, signal }, "the sessions", async (signal, fresh) => draw(await get("sessions", fresh, signal)));
 *
 * @param {{root: HTMLElement, signal: AbortSignal}} page
 * @param {string} what
 * @param {(signal: AbortSignal, fresh: Record<string, string>) => Promise<number | string | void>} load Draws the data. It returns when that was read, if that was not just now.
 * @param {{rest?: number, sparing?: boolean}} [options]
 */
export function reading({ root, signal }, what, load, options) {
  /** @type {number | string} */
  let asOf = 0;
  let [failed, troubled] = [false, false];
  const [age, notice] = [h("span", "stamp"), h("div")];
  const draw = drawer(notice, (/** @type {{text?: string, cause?: string, badAddress?: boolean}} */ { text, cause, badAddress }) => {
    if (!cause) return text && h("div", { class: "panel", role: "status" }, empty(text));
    const way = badAddress ? h("a", { class: "button", href: location.hash.split("?")[0] }, "Reset the address") : button("Try again", () => reload(true));
    return h("div", { class: "problem failure", role: "alert" }, h("div", {}, h("strong", {}, text), h("p", {}, sentence(cause))), way);
  });
  const drawAge = (note = "") => fill(age, asOf ? ["As of ", time(asOf, { second: "2-digit" }, "as of"), note] : []);

  /** Has the status beside the menu ask its servers again when a fault comes or goes, so that the two agree. */
  function tellStatus() {
    const now = "stale" in root.dataset || root.querySelector("[role=alert]") !== null;
    if (now !== troubled) dispatchEvent(new Event("recheck"));
    troubled = now;
  }
  function slow() {
    root.dataset.stale = "";
    tellStatus();
    drawAge(", still reading…");
    if (!asOf && !failed) draw({ text: `Still reading ${what}…` });
  }
  /** @param {unknown} error */
  function fail(error) {
    failed = true;
    root.dataset.stale = "";
    drawAge();
    const badAddress = error instanceof BadRequest && /\?./.test(location.hash);
    draw({ text: `Cannot read ${what}.${asOf ? " What is shown is from before." : ""}`, cause: messageOf(error), badAddress });
  }
  draw({ text: `Reading ${what}…` });
  const reload = poll(signal, async (signal, fresh) => {
    const timer = setTimeout(slow, slowAfter);
    try {
      await undefined; // so that load runs after the view has what this function returns
      asOf = (await load(signal, fresh)) || Date.now();
      failed = false;
      delete root.dataset.stale;
      drawAge();
      if (notice.contains(document.activeElement)) root.querySelector("h1")?.focus();
      draw({});
    } catch (error) {
      if (signal.aborted) return;
      fail(error);
    } finally {
      clearTimeout(timer);
    }
    root.ariaBusy = null;
    tellStatus();
    return failed && again;
  }, options);
  return { stamp: h("span", "tools", age, button("Refresh", () => reload(true))), notice, reload };
}
