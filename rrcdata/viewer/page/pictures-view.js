// The grid of pictures.

import { addressOf, readAddress, without } from "./address.js";
import { h, svg } from "./dom.js";
import { downloadButton, everyChunk, idLines } from "./downloads.js";
import { gridView, PAGE_SIZES, queryOf } from "./grid.js";
import { placeholder, sharedTrouble, shownImage } from "./images.js";
import { badge, outlineClasses } from "./signs.js";
import { plainText } from "./texts.js";
import { factsOf } from "./wording.js";

export function picturesView({ list }) {
  function ids(progress) {
    const query = queryOf(readAddress().params);
    const load = (start, count) => list.ids(query, start, count);
    return everyChunk(load, (answer) => idLines(answer.ids), progress);
  }

  function cards({ pictures, outlines, legend }, params) {
    const byPicture = Map.groupBy(outlines, (outline) => outline.picture);
    const trouble = sharedTrouble(pictures);
    const areCrops = !outlines.some((outline) => outline.points.length) && pictures.every(isLikeACrop);
    const items = pictures.map((picture) => {
      const own = byPicture.get(picture.picture) ?? [];
      const href = addressOf("picture", { ...without(params, ["page"]), id: picture.id });
      const frame = h("div", { class: "frame" }, backdrop(picture, !trouble), drawing(picture, own, legend));
      return h("li", { class: "card" }, h("a", { href }, frame, caption(picture, own, legend)));
    });
    return [trouble, h("ul", { class: areCrops ? "grid words" : "grid pictures" }, items)];
  }

  function backdrop(picture, tellsReason) {
    if (picture.trouble) return tellsReason && placeholder(picture.trouble);
    return shownImage(list, list.thumbnailUrl(picture.picture));
  }

  const tools = h("div", { class: "tools" }, "Download their", downloadButton("ids", "ids.txt", ids));
  return gridView({
    unit: () => "picture",
    pageSize: PAGE_SIZES.pictures,
    load: (...span) => list.pictures(...span),
    cards,
    tools,
  });
}

function isLikeACrop(picture) {
  return picture.height < 200;
}

/** One path for all the outlines of a look, since a page of a book has thousands. */
function drawing(picture, outlines, legend) {
  const placed = outlines.filter((outline) => outline.points.length);
  const paths = Array.from(
    Map.groupBy(placed, (outline) => outlineClasses(outline, legend)),
    ([look, own]) => svg("path", { class: look, d: own.map(({ points }) => `M${points.join(" ")}Z`).join("") }),
  );
  return svg("svg", { viewBox: `0 0 ${picture.width} ${picture.height}`, "aria-hidden": "true" }, paths);
}

function caption(picture, outlines, legend) {
  const name = h("b", { class: "name" }, plainText(picture.id));
  const line = h("small", {}, factsOf(picture, legend));
  return h("div", { class: "about" }, name, line, h("div", { class: "badges" }, errorBadges(outlines, legend)));
}

function errorBadges(outlines, legend) {
  const cases = outlines.filter((outline) => outline.leading);
  const byCause = Map.groupBy(cases, (outline) => legend.causes[outline.cause]);
  const errors = legend.causes.filter((cause) => cause.outcome === "error" && byCause.has(cause));
  return errors.map((cause) => badge(cause, `${cause.name} ${byCause.get(cause).length}`));
}
