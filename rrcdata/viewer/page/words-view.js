// The grid of words, each cut out and upright.

import { addressOf, readAddress, without } from "./address.js";
import { h } from "./dom.js";
import { csvHeader, csvLines, downloadButton, everyChunk, idLines } from "./downloads.js";
import { gridView, PAGE_SIZES, queryOf } from "./grid.js";
import { placeholder, sharedTrouble, shownImage } from "./images.js";
import { badge } from "./signs.js";
import { caseNote, plainText, sideTexts } from "./texts.js";
import { wordParams } from "./walking.js";
import { decimal, number } from "./wording.js";

const BRIEF = 80; // characters of a text on a card

export function wordsView({ list, kept }) {
  kept.ticked ??= new Map();
  const { ticked } = kept; // words, by their row; it outlasts a visit to a picture
  let legend = null;
  const what = h("span");
  const untick = h("button", { onclick: untickAll }, "Untick all");

  function showTicked() {
    what.textContent = ticked.size ? `Download the ${number(ticked.size)} ticked as` : "Download them as";
    untick.hidden = !ticked.size;
  }

  function untickAll() {
    ticked.clear();
    for (const box of document.querySelectorAll(".card input")) box.checked = false;
    untick.previousElementSibling.focus();
    showTicked();
  }

  /** What `use` makes of the ticked words or, without any, of all that match. */
  function selection(use, progress) {
    if (ticked.size) return [use([...ticked.values()])];
    const query = queryOf(readAddress().params);
    const load = (start, count) => list.words(query, start, count);
    return everyChunk(load, (answer) => use(answer.words), progress);
  }

  async function csv(progress) {
    return [csvHeader(legend), ...(await selection((words) => csvLines(words, legend), progress))];
  }

  async function ids(progress) {
    const chunks = await selection((words) => words.map((word) => word.image), progress);
    return [idLines(new Set(chunks.flat()))];
  }

  function tickBox(word) {
    function onchange(event) {
      if (event.target.checked) ticked.set(word.row, word);
      else ticked.delete(word.row);
      showTicked();
    }
    const label = `Tick ${word.text?.slice(0, 40) ?? "the region"} in ${word.image}`;
    return h("input", { type: "checkbox", checked: ticked.has(word.row), "aria-label": label, onchange });
  }

  function cards(answer, params, start) {
    legend = answer.legend;
    const trouble = sharedTrouble(answer.words);
    const items = answer.words.map((word, i) => {
      const href = addressOf("picture", { ...without(params, ["page"]), ...wordParams(word, start + i) });
      const link = h("a", { href }, !trouble && h("div", { class: "frame" }, crop(word)), about(word, legend));
      return h("li", { class: "card" }, link, tickBox(word));
    });
    return [trouble, h("ul", { class: "grid words" }, items)];
  }

  function crop(word) {
    return word.trouble ? placeholder(word.trouble) : shownImage(list, list.cropUrl(word));
  }

  showTicked();
  const buttons = [downloadButton("CSV", "words.csv", csv), downloadButton("picture ids", "ids.txt", ids), untick];
  const tools = h("div", { class: "tools" }, what, buttons);
  return gridView({
    unit: ({ ofCases }) => (ofCases ? "case" : "word"),
    pageSize: PAGE_SIZES.words,
    load: (...span) => list.words(...span),
    cards,
    tools,
  });
}

function about(word, legend) {
  const sides = sideTexts(word, legend, BRIEF);
  const texts = legend.sides.map((name, i) => [h("dt", {}, name), h("dd", {}, sides[i])]);
  const cause = legend.causes[word.cause];
  const confidence = word.confidence !== null && h("small", { title: legend.confidence }, decimal(word.confidence));
  const verdict = h("div", { class: "verdict" }, cause.key !== "label" && badge(cause), confidence);
  const where = h("small", { class: "name" }, plainText(word.image), word.level && ` · ${word.level}`);
  return h(
    "div",
    { class: "about" },
    h("dl", { class: `sides-${texts.length}` }, texts),
    verdict,
    caseNote(word, legend),
    where,
  );
}
