// What `adopt` and `update` show before their question, and the question. A yes names the manifests that were shown.
import { get, post } from "./api.js";
import { difference } from "./difference.js";
import { fill, h } from "./dom.js";
import { button, code, count, empty, facts, heading, messageOf, notify, pill, problem, sentence } from "./parts.js";
import { back } from "./present.js";

/** @typedef {import("./difference.js").Difference} Difference */
/**
 * @typedef {{skillId: string, folder: string, source?: string, commit?: string, plugin?: string, signer?: string, manifestHash: string,
 *   grants: string[], reach: string[], requested: boolean, risks: string[], difference?: Difference}} Adoption
 */
/** @typedef {{rows: Adoption[][], differences: Difference[], manifestHash?: string, failures: string[], notes: string[]}} Review */

/** One skill, with its copies. @type {(copies: Adoption[], box: HTMLElement | false) => HTMLElement} */
function offer(copies, box) {
  const [{ skillId, source, commit, plugin, signer, grants, reach, requested, risks }] = copies;
  const changed = copies.find((copy) => copy.difference)?.difference;
  return h("article", { class: "offer stack", "aria-label": skillId },
    h(box ? "label" : "div", "title", box, h("strong", {}, skillId), plugin && pill("plain", "plugin"), changed && pill("warn", "changed since you adopted it")),
    facts([
      ["Would be allowed to", [reach.join("; "), requested && h("small", {}, "This is its author's own request.")]],
      ["Look twice", risks.length > 0 && h("ul", "risks", risks.map((risk) => h("li", {}, risk)))],
      ["Grants", grants.length > 0 && h("div", "entries plain", grants.map(code))],
      ["Source", source && [code(source), commit && h("small", {}, "at ", code(commit))]], ["Signed as", signer],
      [copies.length > 1 ? "Folders" : "Folder", copies.map((copy) => h("div", {}, code(copy.folder)))],
    ]),
    changed ? difference(changed) : []);
}

/**
 * Loads a review into parent, and asks. With no agree, it only shows.
 * @param {HTMLElement} parent
 * @param {{load: () => Promise<Review>, none: string, verb?: string, agree?: (review: Review, chosen: Adoption[]) => Promise<unknown>}} how
 */
export async function ask(parent, how) {
  const [body, fault] = [h("div", "stack", h("p", "quiet", "Reading the files…")), h("div", "stack")];
  fill(parent, body);
  /** @param {unknown} error */
  const failed = (error) => [problem(messageOf(error)), h("div", "tools", button("Review again", () => {
    parent.closest("section")?.querySelector("h2")?.focus();
    ask(parent, how);
  }))];
  /** @type {Review} */
  let review;
  try {
    review = await how.load();
  } catch (error) {
    return fill(body, failed(error));
  }
  const { rows, differences, failures, notes } = review;
  const boxes = rows.map(() => h("input", { type: "checkbox", checked: true, change: relabel }));
  const chosen = () => rows.filter((_, i) => boxes[i].checked);
  const yes = button(how.verb ?? "", async () => {
    yes.ariaDisabled = "true";
    fill(fault, h("p", "quiet", "Checking that nothing has changed, and pinning…"));
    for (const box of boxes) box.disabled = true;
    await how.agree?.(review, chosen().flat()).then(() => fill(fault), (error) => fill(fault, failed(error)));
  }, { class: "primary" });
  function relabel() {
    if (rows.length > 1) fill(yes, `${how.verb} ${chosen().length} of ${rows.length}`);
    yes.ariaDisabled = String(rows.length > 0 && chosen().length === 0);
  }
  relabel();
  const offered = rows.length + differences.length > 0;
  fill(body, !offered && empty(how.none), rows.map((copies, i) => offer(copies, rows.length > 1 && boxes[i])),
    differences.flatMap((d) => [h("p", "quiet", "From ", code(d.from), " to ", code(d.to)), ...difference(d)]),
    failures.map((failure) => h("p", "problem", sentence(failure))), notes.map((note) => h("p", "quiet", sentence(note))),
    offered && how.agree && h("footer", "question stack", fault, h("div", "tools", yes, rows.length > 0 && h("span", "quiet", "A yes pins these very files, and allows only what is listed."))));
}

/** @param {Adoption[]} chosen */
export async function adopt(chosen) {
  const { pinned, problem } = await post("mine/adopt", { shown: Object.fromEntries(chosen.map(({ folder, manifestHash }) => [folder, manifestHash])) });
  if (problem) throw new Error(`Pinned ${pinned} of ${chosen.length}. ${problem}`);
  notify(`Pinned ${count(pinned, "folder")}.`, "good");
}

/** @type {import("./main.js").View} */
export function adoptAll({ root, signal }) {
  const body = h("div");
  fill(root, back(), heading("Adopt your skills", "Pin each as it is now, so that it stops if a file changes. No file is touched, and none leaves this machine."), h("section", "panel", body));
  ask(body, {
    load: () => get("mine/review", {}, signal), none: "There is nothing to adopt", verb: "Adopt",
    agree: (_, chosen) => adopt(chosen).then(() => signal.aborted || (location.hash = "#/mine")),
  });
}
