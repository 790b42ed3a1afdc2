// One picture, in one list or in two side by side.

import { addressOf, addressWith, go, noteTaker, readAddress, without } from "./address.js";
import { Camera } from "./camera.js";
import { dropDown, fill, h, notice } from "./dom.js";
import { pointAt } from "./grid.js";
import { layerSwitches } from "./layers.js";
import { pane } from "./pane.js";
import { plainText } from "./texts.js";
import { number } from "./wording.js";

const CHOSEN = ["region", "other"]; // the parameter for each pane's chosen word
const OF_THIS_PICTURE = ["id", "zoom", ...CHOSEN];
const OF_THIS_VIEW = [...OF_THIS_PICTURE, "beside", "hide"];
const ALONE = "-";
const ZOOM_STEP = 1.5;
const PAN_STEP = 0.12;
const NOTING_PAUSE = 200; // in milliseconds; browsers limit how often the address may change

export function pictureView({ entries, entry, lastGrid }) {
  let shown = null; // the camera, the panes and the layers
  let neighbours = {};
  const back = h("a", { class: "button" }, "← Back");
  const title = h("h2");
  const previous = h("a", { class: "button", rel: "prev" }, "Previous");
  const next = h("a", { class: "button", rel: "next" }, "Next");
  const place = h("span", { class: "place" });
  const others = entries.filter((each) => each !== entry);
  const choices = [[ALONE, "Nothing"], ...others.map((each) => [each.key, each.name])];
  const beside = dropDown("Beside it", "beside", choices, (key) => go(addressWith({ beside: key, other: "" })));
  const switches = h("div");
  const body = h("div");
  const zoomButtons = h(
    "div",
    { class: "zoom", role: "group", "aria-label": "Zoom" },
    h("button", { "aria-label": "Zoom out", onclick: () => shown?.camera.zoom(1 / ZOOM_STEP) }, "−"),
    h("button", { "aria-label": "Zoom in", onclick: () => shown?.camera.zoom(ZOOM_STEP) }, "+"),
    h("button", { onclick: () => shown?.camera.showAll() }, "Fit"),
  );
  const pager = h("nav", { class: "pager", "aria-label": "Pictures" }, previous, place, next);
  const element = h(
    "div",
    { class: "picture-view" },
    h("div", { class: "toolbar" }, back, title, pager),
    h("div", { class: "toolbar" }, zoomButtons, switches, others.length > 0 && beside.element),
    body,
  );

  /** Unless the address says otherwise, a method stands beside the next one. */
  function partner(params) {
    if (params.beside) return others.find((each) => each.key === params.beside);
    return entry.headline ? others.find((each) => each.headline) : undefined;
  }

  async function prepare(params) {
    const query = without(params, ["list", ...OF_THIS_VIEW]);
    const wanted = [entry, partner(params)].filter(Boolean);
    const answers = await Promise.all(wanted.map(({ list }, i) => list.picture(i ? {} : query, params.id ?? "")));
    const parts = wanted.map(({ list, name }, i) => ({ list, name, answer: answers[i] }));
    return () => {
      back.href = lastGrid() ?? addressOf("pictures", without(params, OF_THIS_VIEW));
      beside.select.value = wanted[1]?.key ?? ALONE;
      fill(title, plainText(params.id ?? ""));
      neighbours = answers[0] ?? {};
      place.textContent = Number.isInteger(neighbours.place)
        ? `${number(neighbours.place + 1)} of ${number(neighbours.total)}`
        : "";
      refresh();
      draw(answers[0] ? parts.filter((part) => part.answer) : [], params);
    };
  }

  /** The neighbours' addresses keep the layers, which may have been switched since. */
  function refresh() {
    const kept = without(readAddress().params, OF_THIS_PICTURE);
    const to = (id) => typeof id === "string" && addressOf("picture", { ...kept, id });
    pointAt(previous, to(neighbours.previous));
    pointAt(next, to(neighbours.next));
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
    const onChoose = (i) => (place) => noteChoice({ [CHOSEN[i]]: place?.toString() }, camera, note);
    const panes = parts.map((part, i) => pane(part, camera, onChoose(i)));
    const hidden = new Set(params.hide?.split(","));
    const hide = () => {
      for (const each of panes) each.hide(hidden);
    };
    const layers = layerSwitches(answers, hidden, () => {
      hide();
      note({ hide: [...hidden].join(",") });
      refresh();
    });
    const hadFocus = body.contains(document.activeElement) || switches.contains(document.activeElement);
    fill(switches, layers.element);
    fill(
      body,
      h(
        "div",
        { class: `panes of-${panes.length}` },
        panes.map((each) => each.element),
      ),
    );
    if (hadFocus) body.querySelector(".stage").focus({ preventScroll: true });
    hide();
    const isZoomed = camera.showSpelled(params.zoom);
    for (const [i, each] of panes.entries()) each.restore(params[CHOSEN[i]], !isZoomed && params.zoom !== "all");
    shown = { camera, panes, layers };
    noteMoves(camera, note);
  }

  const keys = {
    n: () => next.click(),
    p: () => previous.click(),
    Escape: () => back.click(),
    j: () => shown?.panes[0].step(1),
    k: () => shown?.panes[0].step(-1),
    "+": () => shown?.camera.zoom(ZOOM_STEP),
    "=": () => shown?.camera.zoom(ZOOM_STEP),
    "-": () => shown?.camera.zoom(1 / ZOOM_STEP),
    0: () => shown?.camera.showAll(),
    ArrowLeft: () => shown?.camera.step(-PAN_STEP, 0),
    ArrowRight: () => shown?.camera.step(PAN_STEP, 0),
    ArrowUp: () => shown?.camera.step(0, -PAN_STEP),
    ArrowDown: () => shown?.camera.step(0, PAN_STEP),
    1: () => shown?.layers.toggle("side-0"),
    2: () => shown?.layers.toggle("side-1"),
    l: () => shown?.layers.toggle("labels"),
  };
  return { element, prepare, keys };
}

function noteMoves(camera, note) {
  let timer = null;
  camera.onMove(() => {
    clearTimeout(timer);
    timer = setTimeout(() => note({ zoom: zoomOf(camera, readAddress().params) }), NOTING_PAUSE);
  });
}

function noteChoice(choice, camera, note) {
  note({ ...choice, zoom: zoomOf(camera, { ...readAddress().params, ...choice }) });
}

/** Without a zoom, an address with a chosen word would open on that word. */
function zoomOf(camera, params) {
  return camera.spelled() || (CHOSEN.some((name) => params[name]) ? "all" : "");
}
