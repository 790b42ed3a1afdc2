// The labels on a drawing. One is shown only where it hides no other label and no other word; zooming makes room.

import { h } from "./dom.js";
import { overlap, widened } from "./geometry.js";
import { sidesOf } from "./records.js";
import { sign } from "./signs.js";
import { visible } from "./texts.js";

// These sizes are those of .caption in picture.css.
const FONT = "13px system-ui, sans-serif";
const HEIGHT = 20;
const SIGN_WIDTH = 20;
const PADDING = 8;

const GAP = 3;
const LONGEST = 40; // characters of one text
const CROWD = 40; // regions in sight
const MOST_TRIED = 300;
const ruler = Object.assign(h("canvas").getContext("2d"), { font: FONT });

/**
 * `regions` are { word, cause, box } on the screen, the most important first, and `chosen` is the one word whose label
 * is shown even without room.
 */
export function captions(regions, screen, chosen) {
  const inSight = regions.filter(({ box }) => overlap(widened(box, 1), screen));
  const taken = [];
  const isClear = (spot) => isInside(spot, screen) && !taken.some((other) => overlap(spot, other));
  // What lies on or round a word, such as its line, is no neighbour.
  const hidesNeighbour = (spot, box) =>
    inSight.some((other) => overlap(spot, other.box) && !holdsCentre(other.box, box));

  function place({ word, box }, label) {
    const spots = spotsRound(box, widthOf(label), screen);
    const free = spots.find((spot) => isClear(spot) && !hidesNeighbour(spot, box));
    const spot = word === chosen ? (free ?? spots.find(isClear) ?? { ...spots[0], y: 0 }) : free;
    if (spot) taken.push(widened(spot, 1));
    return spot && element(label, spot);
  }

  function firstThatFits(region) {
    for (const label of labelsOf(region)) {
      const placed = place(region, label);
      if (placed) return placed;
    }
    return null;
  }
  // On a page of a book, labels that are larger than their words would be all that one sees.
  const isWorthALabel = ({ word, cause, box }) =>
    inSight.length <= CROWD ||
    word === chosen ||
    cause.outcome === "error" ||
    Math.min(box.width, box.height) >= HEIGHT;
  return inSight.filter(isWorthALabel).slice(0, MOST_TRIED).map(firstThatFits);
}

/** The fullest first. Where its text finds no room, an error may still get its sign. */
function labelsOf({ word, cause }) {
  const isError = cause.outcome === "error";
  const text = captionText(word, cause);
  const key = (isError || word.partners.length > 0) && cause.key;
  return [text && { text, key }, isError && { text: "", key }].filter(Boolean);
}

function widthOf({ text, key }) {
  return (key ? SIGN_WIDTH : 0) + (text ? ruler.measureText(text).width + PADDING : 0);
}

function captionText(word, cause) {
  if (cause.outcome === "ignored") return "";
  const [first, second] = sidesOf(word).map(({ text }) => text && shortened(text));
  const differ = first && second && first !== second && cause.outcome === "error";
  return differ ? `\u2068${first}\u2069 → \u2068${second}\u2069` : first || second || "";
}

function shortened(text) {
  const characters = Array.from(text.slice(0, 2 * LONGEST + 1));
  return visible(characters.slice(0, LONGEST).join("")) + (characters.length > LONGEST ? "…" : "");
}

/** Above, below, to the right and to the left. */
function spotsRound(box, width, screen) {
  const x = Math.max(0, Math.min(box.x, screen.width - width));
  const middle = box.y + (box.height - HEIGHT) / 2;
  const corners = [
    [x, box.y - HEIGHT - GAP],
    [x, box.y + box.height + GAP],
    [box.x + box.width + GAP, middle],
    [box.x - width - GAP, middle],
  ];
  return corners.map(([left, top]) => ({ x: left, y: top, width, height: HEIGHT }));
}

function isInside(spot, screen) {
  return spot.x >= 0 && spot.y >= 0 && spot.x + spot.width <= screen.width && spot.y + spot.height <= screen.height;
}

function holdsCentre(outer, box) {
  return overlap(outer, { x: box.x + box.width / 2, y: box.y + box.height / 2, width: 0, height: 0 });
}

function element({ text, key }, spot) {
  const caption = h("span", { class: "caption" }, key && sign(key), text);
  Object.assign(caption.style, { left: `${spot.x}px`, top: `${spot.y}px`, width: `${spot.width}px` });
  return caption;
}
