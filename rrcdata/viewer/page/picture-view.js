// One picture, in one list or in two side by side.

import { addressWith, go, noteTaker, readAddress } from "./address.js";
import { Camera } from "./camera.js";
import { dropDown, fill, h, notice } from "./dom.js";
import { pointAt } from "./grid.js";
import { layerSwitches } from "./layers.js";
import { pane } from "./pane.js";
import { plainText } from "./texts.js";
import { CHOSEN, gridAddress, neighbourAddress, pictureAndWalk } from "./walking.js";
import { number } from "./wording.js";

const ALONE = "-";
const ZOOM_STEP = 1.5;
const PAN_STEP = 0.12;
const NOTING_PAUSE = 200; // in milliseconds; browsers limit how often the address may change

export function pictureView({ entries, entry }) {
  let shown = null; // the camera, the panes and the layers
  let walk = {};
  const back = h("a", { class: "button" }, "← Back");
  const title = h("h2");
  const previous = h("a", { class: "button", rel: "prev" }, "Previous");
  const next = h("a", { class: "button", rel: "next" }, "Next");
  const place = h("span", { class: "place" });
  const others = entries.filter((other) => other !== entry);
  const choices = [[ALONE, "Nothing"], ...others.map(({ key, name }) => [key, name])];
  const beside = dropDown("Beside it", "beside", choices, (key) => go(addressWith({ beside: key, other: "" })));
  const switches = h("div");
  const body = h("div");
  const zoom = zoomButtons(() => shown);
  const pager = h("nav", { class: "pager", "aria-label": "Pictures" }, previous, place, next);
  const element = h(
    "div",
    { class: "picture-view" },
    h("div", { class: "toolbar" }, back, title, pager),
    h("div", { class: "toolbar" }, zoom, switches, others.length > 0 && beside.element),
    body,
  );

  /** Unless the address says otherwise, a method stands beside the next one. */
  function partner(params) {
    if (params.beside) return others.find(({ key }) => key === params.beside);
    return entry.headline ? others.find(({ headline }) => headline) : undefined;
  }

  async function prepare(params) {
    const other = partner(params);
    const asked = [pictureAndWalk(entry.list, params), other?.list.picture({}, params.id ?? "")];
    const [[answer, ownWalk], otherAnswer] = await Promise.all(asked);
    const parts = answer ? [{ ...entry, answer }] : [];
    if (answer && otherAnswer) parts.push({ ...other, answer: otherAnswer });
    return () => {
      walk = ownWalk;
      back.href = gridAddress(params, walk);
      beside.select.value = other?.key ?? ALONE;
      fill(title, plainText(params.id ?? ""));
      const unit = walk.grid === "words" ? "Word " : "";
      place.textContent = walk.place === null ? "" : `${unit}${number(walk.place + 1)} of ${number(walk.total)}`;
      refresh();
      draw(parts, params);
    };
  }

  /** The neighbours' addresses keep the layers, which may have been switched since. */
  function refresh() {
    const { params } = readAddress();
    pointAt(previous, neighbourAddress(params, walk.previous));
    pointAt(next, neighbourAddress(params, walk.next));
  }

  function draw(parts, params) {
    if (!parts.length) {
      shown = null;
      fill(switches);
      fill(body, notice("No picture has this name."));
      return;
    }
    const answers = parts.map((part) => part.answer);
    const camera = new Camera(answers[0].picture);
    const note = noteTaker();
    const panes = linkedPanes(parts, camera, params.search, note);
    const hidden = new Set(params.hide?.split(","));
    const hideLayers = () => {
      for (const { hide } of panes) hide(hidden);
    };
    const layers = layerSwitches(answers, hidden, () => {
      hideLayers();
      note({ hide: [...hidden].join(",") });
      refresh();
    });
    const hadFocus = body.contains(document.activeElement) || switches.contains(document.activeElement);
    fill(switches, layers.element);
    const elements = panes.map(({ element }) => element);
    fill(body, h("div", { class: `panes of-${panes.length}` }, elements));
    if (hadFocus) body.querySelector(".stage").focus({ preventScroll: true });
    hideLayers();
    restoreView(panes, camera, params);
    shown = { camera, panes, layers };
    noteMoves(camera, note);
  }

  const keys = {
    n: () => next.click(),
    p: () => previous.click(),
    Escape: () => back.click(),
    ...drawingKeys(() => shown),
  };
  return { element, prepare, keys };
}

/** `shown()` gives the camera, the panes and the layers, or null where no picture is shown. */
function zoomButtons(shown) {
  return h(
    "div",
    { class: "zoom", role: "group", "aria-label": "Zoom" },
    h("button", { "aria-label": "Zoom out", onclick: () => shown()?.camera.zoom(1 / ZOOM_STEP) }, "−"),
    h("button", { "aria-label": "Zoom in", onclick: () => shown()?.camera.zoom(ZOOM_STEP) }, "+"),
    h("button", { onclick: () => shown()?.camera.showAll() }, "Fit"),
  );
}

function drawingKeys(shown) {
  return {
    j: () => shown()?.panes[0].step(1),
    k: () => shown()?.panes[0].step(-1),
    "+": () => shown()?.camera.zoom(ZOOM_STEP),
    "=": () => shown()?.camera.zoom(ZOOM_STEP),
    "-": () => shown()?.camera.zoom(1 / ZOOM_STEP),
    0: () => shown()?.camera.showAll(),
    ArrowLeft: () => shown()?.camera.step(-PAN_STEP, 0),
    ArrowRight: () => shown()?.camera.step(PAN_STEP, 0),
    ArrowUp: () => shown()?.camera.step(0, -PAN_STEP),
    ArrowDown: () => shown()?.camera.step(0, PAN_STEP),
    1: () => shown()?.layers.toggle("side-0"),
    2: () => shown()?.layers.toggle("side-1"),
    l: () => shown()?.layers.toggle("labels"),
  };
}

/** A word of the truth is the same word in both panes, so choosing it in one marks it in the other. */
function linkedPanes(parts, camera, search, note) {
  const panes = parts.map((part, i) => pane(part, camera, search, (word) => choose(i, word)));

  function choose(chooser, word) {
    const choice = {};
    for (const [i, { markLike }] of panes.entries()) {
      const place = i === chooser ? word?.place : markLike(word);
      choice[CHOSEN[i]] = place?.toString();
    }
    note({ ...choice, zoom: zoomOf(camera, { ...readAddress().params, ...choice }) });
  }
  return panes;
}

/** The zoom and the chosen words, as the address has them. */
function restoreView(panes, camera, params) {
  const isZoomed = camera.showSpelled(params.zoom);
  const zoomsToWord = !isZoomed && params.zoom !== "all";
  const [first, second] = panes.map(({ restore }, i) => restore(params[CHOSEN[i]], zoomsToWord));
  if (!second) panes[1]?.markLike(first);
}

function noteMoves(camera, note) {
  let timer = null;
  camera.onMove(() => {
    clearTimeout(timer);
    timer = setTimeout(() => note({ zoom: zoomOf(camera, readAddress().params) }), NOTING_PAUSE);
  });
}

/** Without a zoom, an address with a chosen word would open on that word. */
function zoomOf(camera, params) {
  return camera.spelled() || (CHOSEN.some((name) => params[name]) ? "all" : "");
}
