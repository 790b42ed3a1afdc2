// The switches for what a drawing shows.

import { h } from "./dom.js";

// Of those that are drawn, the first gets the labels.
export const LEVELS = ["word", "line", "paragraph", "char"];
const LEVEL_NAMES = { word: "Words", line: "Lines", paragraph: "Paragraphs", char: "Characters" };
const WITH_SAMPLE = ["side-0", "side-1", "ignored"];

export function levelOf(word) {
  return word.level ?? "word";
}

/** `answers` are those of the drawings, and `onChange` gets the set of hidden layers. */
export function layerSwitches(answers, hidden, onChange) {
  const layers = layersIn(answers);
  const boxes = new Map();

  function toggle(layer) {
    if (!boxes.has(layer)) return;
    if (!hidden.delete(layer)) hidden.add(layer);
    boxes.get(layer).checked = !hidden.has(layer);
    onChange(hidden);
  }

  const switches = layers.map(([layer, name]) => {
    const box = h("input", {
      type: "checkbox",
      name: layer,
      checked: !hidden.has(layer),
      onchange: () => toggle(layer),
    });
    boxes.set(layer, box);
    const sample = WITH_SAMPLE.includes(layer) && h("span", { class: `sample ${layer}` });
    return h("label", {}, box, sample, name);
  });
  return { element: h("div", { class: "layers", role: "group", "aria-label": "Layers" }, switches), toggle };
}

function layersIn(answers) {
  const [{ legend }] = answers;
  const drawn = answers.flatMap((answer) => {
    const placed = answer.words.filter((word) => word.points.length);
    return placed.map((word) => answer.legend.causes[word.cause]);
  });
  if (!drawn.length && !legend.masks) return [];
  const sides = legend.sides.length > 1 ? legend.sides : ["Outlines"];
  const nameOf = (outcome) => drawn.find((cause) => cause.outcome === outcome)?.name;
  const levels = LEVELS.filter((level) => answers[0].words.some((word) => levelOf(word) === level));
  const layers = [
    ...sides.map((name, side) => [`side-${side}`, name]),
    ["correct", sides.length > 1 && nameOf("correct")],
    ["ignored", nameOf("ignored")],
    ...levels.map((level) => [level, levels.length > 1 && LEVEL_NAMES[level]]),
    ["labels", "Labels"],
  ];
  return layers.filter(([, name]) => name);
}
