// Violations over time, as stacked bars that the pointer or the arrow keys can read.
import { fill, h } from "./dom.js";
import { number, when } from "./parts.js";

/** @typedef {{start: number, step: number, bars: {blocked: number, ran: number, damaged: number}[]}} Series */

/** Returns a round number, at least most, whose half is whole. @param {number} most */
function ceiling(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return unit * ([2, 4, 6, 8].find((n) => n * unit >= most) ?? 10);
}

export function chart() {
  /** @type {Series} */
  let series = { start: 0, step: 0, bars: [] };
  let picked = -1;
  const readout = h("span", { class: "readout", "aria-live": "polite" });
  const scale = h("div", "scale");
  const times = h("div", "times");
  const damaged = h("span", { hidden: true }, h("i", "damaged"), "Damaged");

  /** @param {number} index */
  function pick(index) {
    if (index === picked) return;
    picked = index;
    const bar = series.bars[index];
    const start = series.start + index * series.step;
    [...plot.children].forEach((column, i) => column.classList.toggle("picked", i === index));
    fill(readout, bar && `From ${when(start, { month: "short", day: "numeric" })}: ${number(bar.blocked)} blocked, ${number(bar.ran)} ran${bar.damaged ? `, ${number(bar.damaged)} damaged` : ""}`);
  }
  const plot = h("div", {
    class: "plot", tabindex: "0", role: "group", "aria-label": "Violations over time. The arrow keys read each bar.",
    focus: () => picked < 0 && pick(series.bars.length - 1), blur: () => pick(-1), pointerleave: () => pick(-1),
    keydown: (/** @type {KeyboardEvent} */ event) => {
      const next = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: Infinity }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      pick(Math.max(0, Math.min(next, series.bars.length - 1)));
    },
  });

  /** @param {Series} next */
  function draw(next) {
    series = next;
    const { start, step, bars } = series;
    const top = ceiling(Math.max(...bars.map((bar) => bar.blocked + bar.ran + bar.damaged)));
    damaged.hidden = !bars.some((bar) => bar.damaged > 0);
    const piece = (/** @type {string} */ kind, /** @type {number} */ n) => {
      const element = h("i", kind);
      element.style.height = `${(100 * n) / top}%`;
      return n > 0 && element;
    };
    fill(scale, [top, top / 2, 0].map((n) => h("span", {}, n.toLocaleString("en", { notation: "compact" }))));
    fill(plot, bars.map((bar, i) => h("div", { pointerenter: () => pick(i) }, piece("damaged", bar.damaged), piece("ran", bar.ran), piece("blocked", bar.blocked))));
    const days = (step * bars.length) / 86400e3;
    /** @type {Intl.DateTimeFormatOptions} */
    const date = days > 300 ? { year: "numeric", month: "short" } : { month: "short", day: "numeric" };
    const parts = days > 2 ? { ...date, hour: undefined, minute: undefined } : {};
    fill(times, [0, 1, 2, 3].map((quarter) => {
      const index = quarter * Math.round(bars.length / 4);
      const label = h("span", {}, when(start + index * step, parts));
      label.style.left = `${(100 * index) / bars.length}%`;
      return label;
    }), "now");
    const was = picked;
    picked = -1;
    pick(was);
  }

  const legend = h("div", "legend", h("span", {}, h("i", "blocked"), "Blocked"), h("span", {}, h("i", "ran"), "Ran"), damaged, readout);
  return { element: h("div", "chart", legend, scale, plot, times), draw };
}
