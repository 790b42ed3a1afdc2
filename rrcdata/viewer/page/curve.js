// The precision-recall curve, with a slider that walks along it.

import { fill, h, svg } from "./dom.js";

const PLOT = { left: 48, top: 10, width: 340, height: 220 };
const TICKS = [0, 0.2, 0.4, 0.6, 0.8, 1];

export function curve({ points, best, code }) {
  const widest = Math.max(1, Math.ceil(Math.max(...points.map((point) => point.recall)))); // rctw's recall can pass 1
  const across = (recall) => PLOT.left + (PLOT.width * recall) / widest;
  const up = (precision) => PLOT.top + PLOT.height * (1 - precision);
  const spot = (point) => ({ cx: across(point.recall), cy: up(point.precision) });
  const walked = [...points.filter((point) => point.threshold !== best.threshold), best];
  walked.sort((a, b) => Number(a.threshold) - Number(b.threshold));

  const line = svg("polyline", {
    class: "line",
    points: walked.flatMap((point) => Object.values(spot(point))).join(" "),
  });
  const cursor = svg("circle", { class: "cursor", r: 7 });
  const label = `Precision against recall. The best H-mean is ${best.hmean.toFixed(4)}.`;
  const marks = [axes(across, up, widest), line, svg("circle", { class: "best", r: 4, ...spot(best) }), cursor];
  const plot = svg("svg", { class: "plot", viewBox: "0 0 400 275", role: "img", "aria-label": label }, marks);

  const reading = h("output");
  const slider = h("input", {
    type: "range",
    min: 0,
    max: walked.length - 1,
    value: walked.indexOf(best),
    oninput: walk,
  });
  function walk() {
    const point = walked[slider.value];
    for (const [name, value] of Object.entries(spot(point))) cursor.setAttribute(name, value);
    fill(reading, `From ${point.threshold} on: ${figures(point)}.`);
  }
  walk();
  const advice = h("p", {}, "The best threshold is ", h("code", {}, code), `, which gives ${figures(best)}.`);
  return [plot, walked.length > 1 && h("label", { class: "slider" }, "Confidence", slider, reading), advice];
}

function figures({ precision, recall, hmean }) {
  return `precision ${precision.toFixed(4)}, recall ${recall.toFixed(4)} and H-mean ${hmean.toFixed(4)}`;
}

function axes(across, up, widest) {
  const text = (words, x, y, anchor, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, words);
  const grid = TICKS.map((tick) => [
    svg("line", { x1: across(0), x2: across(widest), y1: up(tick), y2: up(tick) }),
    svg("line", { x1: across(tick * widest), x2: across(tick * widest), y1: up(0), y2: up(1) }),
    text(tick.toFixed(1), across(0) - 8, up(tick) + 4, "end"),
    text((tick * widest).toFixed(1), across(tick * widest), up(0) + 17, "middle"),
  ]);
  const recall = text("Recall", across(widest / 2), up(0) + 38, "middle", { class: "axis" });
  const precision = text("Precision", -up(0.5), 13, "middle", { class: "axis", transform: "rotate(-90)" });
  return [grid, recall, precision];
}
