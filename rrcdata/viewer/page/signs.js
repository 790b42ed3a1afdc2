// Each cause has a sign as well as a colour, so that nobody needs to tell colours apart.

import { h } from "./dom.js";

// The sign, and the name of its colour in signs.css.
const LOOKS = new Map([
  ["ok", ["✓", "green"]],
  ["unchanged", ["=", "green"]],
  ["compared", ["=", "sky"]],
  ["label", ["•", "yellow"]],
  ["ignored", ["#", "grey"]],
  ["missed", ["✕", "red"]],
  ["removed", ["−", "red"]],
  ["deletions", ["−", "red"]],
  ["false", ["+", "pink"]],
  ["added", ["+", "pink"]],
  ["insertions", ["+", "pink"]],
  ["unlabelled", ["+", "pink"]],
  ["duplicate", ["2", "violet"]],
  ["switch", ["⇄", "violet"]],
  ["reflagged", ["#", "violet"]],
  ["loose", ["≈", "orange"]],
  ["partial", ["½", "orange"]],
  ["moved", ["↔", "orange"]],
  ["outline", ["↔", "orange"]],
  ["split", ["÷", "sky"]],
  ["merged", ["∪", "blue"]],
  ["wrong", ["≠", "yellow"]],
  ["substitutions", ["≠", "yellow"]],
  ["retexted", ["≠", "yellow"]],
  ["text", ["≠", "yellow"]],
]);
const OTHER = ["!", "orange"];

// The order in which outcomes are listed and labelled.
export const URGENCY = { error: 0, correct: 1, ignored: 2 };

export function colourOf(key) {
  return (LOOKS.get(key) ?? OTHER)[1];
}

export function sign(key) {
  const [glyph, colour] = LOOKS.get(key) ?? OTHER;
  return h("span", { class: `sign ${colour}`, "aria-hidden": "true", "data-sign": glyph });
}

/** A cause's sign and name. */
export function badge(cause, name = cause.name) {
  return h("span", { class: "badge", title: cause.meaning }, sign(cause.key), name);
}

/** The classes by which an outline is drawn. */
export function outlineClasses(word, legend) {
  const { key, outcome } = legend.causes[word.cause];
  return `outline side-${word.side} ${outcome} ${colourOf(key)}`;
}
