// A drawing and its table, each following the other.

import { folded, trimmed } from "./choosing.js";
import { h, notice } from "./dom.js";
import { boundsOf } from "./geometry.js";
import { regionTable, wholeTexts } from "./region-table.js";
import { stage } from "./stage.js";
import { plainText } from "./texts.js";
import { factsOf } from "./wording.js";

/** The words that `search` finds stand out. `onChoose` gets the chosen word, or undefined. */
export function pane({ list, name, answer }, camera, search, onChoose) {
  const { picture, words, legend, texts } = answer;

  const found = foundIn(words, search);

  function point(word) {
    drawing.point(word);
    table.point(word);
  }

  function mark(word) {
    drawing.choose(word);
    table.choose(word);
  }

  function zoomTo(word) {
    const points = [word, ...word.partners.map((place) => words[place])].flatMap((each) => each.points);
    if (points.length) camera.showRegion(boundsOf(points));
  }

  function choose(word, zooms) {
    mark(word);
    if (zooms) zoomTo(word);
    onChoose(word);
  }

  // A click on the drawing does not zoom, since the picture would jump away under the pointer.
  const drawing = stage(list, { ...answer, found }, camera, {
    onChoose: (word) => choose(word, false),
    onPoint: point,
  });
  const table = regionTable({ ...answer, found }, { onChoose: (word) => choose(word, true), onPoint: point });
  const size = !picture.trouble && `${picture.width} × ${picture.height} · `;
  const heading = h("h3", {}, plainText(name), " ", h("small", {}, size, factsOf(picture, legend)));
  const top = h("div", { class: "heading" }, heading, picture.remark && notice(picture.remark));
  const lists = h("div", { class: "lists" }, texts && wholeTexts(texts), table.element);
  const element = h("section", { class: texts ? "pane with-texts" : "pane" }, top, drawing.element, lists);

  /** As the address says. */
  function restore(place, zooms) {
    const word = /^\d+$/.test(place) ? words[place] : undefined;
    mark(word);
    if (word && zooms) zoomTo(word);
    return word;
  }

  /** Marks its own copy of another pane's word of the truth, and returns that copy's place. */
  function markLike(other) {
    const isSame = (word) => word.side === 0 && word.region === other.region;
    const word = other?.side === 0 && other.region !== null ? words.find(isSame) : undefined;
    mark(word);
    return word?.place;
  }

  return { element, restore, markLike, step: table.step, hide: drawing.hide };
}

function foundIn(words, search) {
  const wanted = folded(trimmed(search));
  const holds = (text) => folded(text).includes(wanted);
  return new Set(wanted ? words.filter((word) => holds(word.text) || holds(word.other)) : []);
}
