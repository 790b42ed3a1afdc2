// The table of one picture's regions, and its two whole texts where a protocol compares those.

import { h, headingRow } from "./dom.js";
import { badge, colourOf, URGENCY } from "./signs.js";
import { caseNote, sideTexts, visible } from "./texts.js";
import { decimal, plural } from "./wording.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** Each case has one row, those that were `found` first and then the errors. `onChoose` and `onPoint` get a word. */
export function regionTable({ words, legend, found }, { onChoose, onPoint }) {
  const urgency = (word) => (found.has(word) ? -1 : URGENCY[legend.causes[word.cause].outcome]);
  const listed = words.filter((word) => word.leading).sort((a, b) => urgency(a) - urgency(b));
  const hasConfidences = listed.some((word) => word.confidence !== null);
  const rows = new Map(listed.map((word) => [word, rowOf(word)]));
  const headings = ["#", legend.causeName, ...legend.sides, hasConfidences && legend.confidence].filter(Boolean);
  const head = headingRow(headings);
  const body = listed.map((word) => [rows.get(word), noteRowOf(word)]);
  const table = h("table", { class: "regions", onkeydown }, h("thead", {}, head), h("tbody", {}, body));
  const element = h("div", { class: "region-list" }, listed.length ? table : h("p", {}, "It has no regions."));
  let chosen;

  function listeners(word) {
    function onclick() {
      rows.get(word).querySelector("button").focus({ preventScroll: true }); // so that the arrow keys go on from here
      onChoose(word);
    }
    return { onclick, onpointerenter: () => onPoint(word), onpointerleave: () => onPoint() };
  }

  function rowOf(word) {
    const cause = legend.causes[word.cause];
    const name = cause.key === "label" ? (word.level ?? cause.name) : cause.name;
    return h(
      "tr",
      { class: found.has(word) && "found", ...listeners(word) },
      h("td", { class: "figure" }, word.region),
      h("td", {}, h("button", { tabindex: -1 }, badge(cause, name))),
      sideTexts(word, legend).map((said) => h("td", { class: "said" }, said)),
      hasConfidences && h("td", { class: "figure" }, word.confidence !== null && decimal(word.confidence)),
    );
  }

  function noteRowOf(word) {
    const note = caseNote(word, legend);
    return (
      note && h("tr", { class: "noted", ...listeners(word) }, h("td"), h("td", { colspan: headings.length - 1 }, note))
    );
  }

  /** A detection that is listed with its word has no row of its own. */
  function listedAs(word) {
    if (!word || rows.has(word)) return word;
    return word.partners.map((place) => words[place]).find((partner) => partner.cause === word.cause);
  }

  function step(by) {
    const from = listed.indexOf(listedAs(chosen));
    const next = listed[from < 0 ? 0 : from + by];
    if (next) onChoose(next);
  }

  function onkeydown(event) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    step(STEPS[event.key]);
  }

  /** The table is one stop for Tab: the chosen row, or the first. */
  function choose(word) {
    chosen = word;
    const current = rows.get(listedAs(word));
    const stop = current ?? rows.get(listed[0]);
    table.querySelector("[aria-current]")?.removeAttribute("aria-current");
    for (const row of rows.values()) row.querySelector("button").tabIndex = row === stop ? 0 : -1;
    if (!current) return;
    current.setAttribute("aria-current", "true");
    if (table.contains(document.activeElement)) current.querySelector("button").focus({ preventScroll: true });
    reveal(current, element, head.offsetHeight);
  }

  function point(word) {
    table.querySelector(".pointed")?.classList.remove("pointed");
    rows.get(listedAs(word))?.classList.add("pointed");
  }

  return { element, choose, point, step };
}

/** Only the list scrolls, so that the picture stays in sight. */
function reveal(row, list, covered) {
  const { top, bottom } = row.getBoundingClientRect();
  const sight = list.getBoundingClientRect();
  if (top < sight.top + covered) list.scrollTop += top - sight.top - covered;
  else if (bottom > sight.bottom) list.scrollTop += bottom - sight.bottom;
}

export function wholeTexts({ rows, left_off: leftOff }) {
  const piece = ([text, cause]) =>
    cause ? h("mark", { class: colourOf(cause), title: cause }, visible(text)) : visible(text);
  const row = (sides) =>
    h(
      "tr",
      {},
      sides.map((pieces) => h("td", { dir: "auto" }, pieces.map(piece))),
    );
  const head = headingRow(["Truth, as compared", "Predicted"]);
  const table = h("table", { class: "texts" }, h("thead", {}, head), h("tbody", {}, rows.map(row)));
  const note =
    leftOff > 0 && h("p", {}, `The text is long, so it lacks ${plural(leftOff, "row")}, those without errors first.`);
  return h("div", { class: "whole-texts", tabindex: 0 }, table, note);
}
