// Showing a label: in its own direction, with its differences marked, and with nothing in it invisible.

import { h } from "./dom.js";
import { sidesOf } from "./records.js";

// Controls, direction overrides and zero-width spaces. The joiners are left alone, since many scripts need them.
const INVISIBLE = /[\p{Cc}\u00ad\u200b\u2028-\u202e\u2060\u2066-\u2069\ufeff]/gu;
const LONGEST = 2000; // characters
const graphemes = new Intl.Segmenter();

export function visible(text) {
  return text.replace(INVISIBLE, (found) => `‹U+${found.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}

export function plainText(text) {
  return h("bdi", {}, visible(text));
}

/** What each side says of a word, in the order of the sides. A text longer than `room` is shortened. */
export function sideTexts(word, legend, room = LONGEST) {
  // Where masks or whole texts are compared, no region has a partner to lack.
  const lacking = legend.masks || legend.causes[word.cause].key === "compared" ? "" : "nothing";
  const sides = sidesOf(word).slice(0, legend.sides.length);
  return sides.map((side) => (side.present ? sideText(side, word, legend, room) : absent(lacking)));
}

function sideText({ text, marks, note }, word, legend, room) {
  const aside = note && !legend.ofCases && h("small", {}, plainText(note));
  if (text) return [h("bdi", { class: "text" }, marked(text, new Set(marks), room)), aside && " ", aside];
  const textless = word.points.length ? "outline only" : "no text";
  return aside || absent(text === null ? textless : "empty");
}

function absent(words) {
  return h("span", { class: "absent" }, words);
}

/** What there is to say of a finding, a suspect or a change. */
export function caseNote(word, legend) {
  const note = word.note ?? word.otherNote;
  return legend.ofCases && note ? h("small", { class: "case-note" }, plainText(note)) : null;
}

/** `positions` count code points. */
function marked(text, positions, room) {
  const letters = lettersOf(text, positions);
  const firstMark = letters.findIndex((letter) => letter.differs);
  // What is kept of a long text must show its first difference.
  const start = Math.max(0, Math.min(firstMark - Math.floor(room / 3), letters.length - room));
  const runs = [];
  for (const { differs, segment } of letters.slice(start, start + room)) {
    if (runs.at(-1)?.differs === differs) runs.at(-1).text += segment;
    else runs.push({ differs, text: segment });
  }
  const pieces = runs.map((run) => (run.differs ? h("mark", {}, visible(run.text)) : visible(run.text)));
  return [start > 0 && "…", pieces, start + room < letters.length && "…"];
}

/** A letter is marked together with its accents, or they would come apart. */
function lettersOf(text, positions) {
  let position = 0;
  return Array.from(graphemes.segment(text), ({ segment }) => {
    const codePoints = Array.from(segment, () => position++);
    return { segment, differs: codePoints.some((at) => positions.has(at)) };
  });
}
