// One picture with its outlines, as the camera sees it.

import { projection } from "./camera.js";
import { captions } from "./captions.js";
import { fill, h, svg } from "./dom.js";
import { boundsOf, overlap, widened } from "./geometry.js";
import { followGestures } from "./gestures.js";
import { placeholder } from "./images.js";
import { LEVELS, levelOf } from "./layers.js";
import { outlineClasses, URGENCY } from "./signs.js";

const BLOCKY_FROM = 6; // the magnification from which single pixels are shown as such
// Among more regions than this, outlines are drawn sparely until the text is this high on the screen.
const CROWD = 150;
const LEGIBLE = 20;
const THRONG = 300; // regions, from which those out of sight are left out, since even they slow a browser down

/** `onChoose` and `onPoint` get the word under a click and under the pointer, or undefined. */
export function stage(list, { picture, words, legend, found }, camera, { onChoose, onPoint }) {
  const regions = words.filter((word) => word.points.length).map((word) => regionOf(word, legend, found.has(word)));
  const wordOf = new Map(regions.map((region) => [region.element, region.word]));
  const wordAt = (target) => wordOf.get(target.closest(".outline"));
  // Small ones lie on top, so that each can be clicked.
  const bySize = regions.toSorted((a, b) => b.bounds.width * b.bounds.height - a.bounds.width * a.bounds.height);
  const middle = bySize[Math.floor(bySize.length / 2)]?.bounds;
  const usualHeight = middle ? Math.min(middle.width, middle.height) : 0;
  const reason = h("div", { class: "reason" }, picture.trouble && placeholder(picture.trouble));
  const drawing = svg(
    "svg",
    { "aria-hidden": "true" },
    backdrop(list, picture, legend, (text) => fill(reason, placeholder(text))),
    bySize.map((region) => region.element),
  );
  const labels = h("div", { class: "captions", "aria-hidden": "true" });
  const magnification = h("span", { class: "magnification" });
  const about = "The picture. Plus and minus zoom, and the arrow keys move it. The table lists its regions.";
  const attributes = { class: "stage", tabindex: 0, role: "img", "aria-label": about };
  const element = h("div", attributes, drawing, labels, reason, magnification);
  let hidden = new Set();
  let chosen;
  let isDue = false;

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  function draw() {
    isDue = false;
    const screen = { x: 0, y: 0, width: element.clientWidth, height: element.clientHeight };
    const seen = projection(camera.box, screen.width, screen.height);
    const { x, y, width, height } = camera.box;
    drawing.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    drawing.classList.toggle("blocky", seen.scale >= BLOCKY_FROM && regions.length > 0);
    drawing.classList.toggle("crowded", regions.length > CROWD && seen.scale * usualHeight < LEGIBLE);
    if (regions.length > THRONG) leaveOutUnseen(seen, screen);
    magnification.textContent = `${Math.round(100 * seen.scale)}%`;
    fill(labels, hidden.has("labels") ? [] : captions(captioned(seen), screen, chosen));
  }

  function leaveOutUnseen({ scale, left, top }, screen) {
    const sight = { x: -left / scale, y: -top / scale, width: screen.width / scale, height: screen.height / scale };
    const wider = widened(sight, 4 / scale);
    for (const region of regions) region.element.classList.toggle("unseen", !overlap(region.bounds, wider));
  }

  /** The regions that may get a label, with their places on the screen. */
  function captioned({ scale, left, top }) {
    const urgency = ({ word, cause }) => (word === chosen || found.has(word) ? -1 : URGENCY[cause.outcome]);
    const drawn = regions.filter((region) => !region.element.matches(".off, .unseen"));
    const level = LEVELS.find((name) => drawn.some(({ word }) => levelOf(word) === name));
    const speaks = (word) => levelOf(word) === level && (word.leading || hidden.has("side-0"));
    const wanted = drawn.filter(
      ({ word, cause }) => word === chosen || speaks(word) || (word.leading && cause.outcome === "error"),
    );
    return wanted
      .sort((a, b) => urgency(a) - urgency(b))
      .map(({ word, cause, bounds: { x, y, width, height } }) => {
        const box = { x: left + scale * x, y: top + scale * y, width: scale * width, height: scale * height };
        return { word, cause, box };
      });
  }

  function isDrawn({ word, cause }) {
    return ![`side-${word.side}`, cause.outcome, levelOf(word)].some((layer) => hidden.has(layer));
  }

  function mark(name, word) {
    for (const region of regions) {
      const belongs = region.word === word || Boolean(word?.partners.includes(region.word.place));
      region.element.classList.toggle(name, belongs);
    }
  }

  camera.onMove(redraw);
  new ResizeObserver(draw).observe(element);
  followGestures(element, camera, (target) => onChoose(wordAt(target)));
  element.addEventListener("pointerover", (event) => onPoint(wordAt(event.target)));
  element.addEventListener("pointerleave", () => onPoint(undefined));
  return {
    element,
    point: (word) => mark("pointed", word),
    choose(word) {
      chosen = word;
      mark("chosen", word);
      redraw();
    },
    hide(layers) {
      hidden = layers;
      element.dataset.hidden = [...layers].join(" ");
      for (const region of regions) region.element.classList.toggle("off", !isDrawn(region));
      redraw();
    },
  };
}

function backdrop(list, { picture, width, height, trouble }, legend, onFailure) {
  const blank = svg("rect", { class: "blank", width, height });
  if (trouble) return blank;
  const image = (href, layer) => {
    const onerror = () => list.whyNot(href).then(onFailure);
    return href && svg("image", { class: layer, href, width, height, preserveAspectRatio: "none", onerror });
  };
  return [
    blank,
    image(list.pictureUrl(picture), "pixels"),
    legend.masks && image(list.maskUrl(picture), "mask side-1"),
  ];
}

/** A dark line under each outline keeps it visible on any picture. */
function regionOf(word, legend, isFound) {
  const cause = legend.causes[word.cause];
  const points = word.points.join(" ");
  const lines = [svg("polygon", { class: "under", points }), svg("polygon", { points })];
  const title = svg("title", {}, [cause.name, word.text?.slice(0, 200)].filter(Boolean).join(": "));
  const start = legend.sides.length === 1 && startMarks(word.points);
  const element = svg("g", { class: outlineClasses(word, legend) }, title, lines, start);
  element.classList.toggle("found", isFound);
  return { word, cause, element, bounds: boundsOf(word.points) };
}

/** A dot on the first corner and a thicker first edge show where an outline starts, and which way it runs. */
function startMarks(points) {
  const edge = svg("polyline", { class: "first-edge", points: points.slice(0, 4).join(" ") });
  return [edge, svg("path", { class: "first-corner", d: `M${points[0]} ${points[1]}h0` })];
}
