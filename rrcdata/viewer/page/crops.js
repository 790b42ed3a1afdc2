// A single file has no server to cut its words out, so the page does it. It turns them level, and unrolls no curve.

import { h } from "./dom.js";
import { boundsOf, overlap, turned, widened } from "./geometry.js";
import { CANNOT_SHOW } from "./images.js";

const MARGIN = 0.15; // as a share of the word's height
const LARGEST = { width: 960, height: 240 };

export async function uprightCrop(url, picture, word, angles) {
  if (!word.points.length) return url;
  if (!overlap(widened(boundsOf(word.points), 1), { x: 0, y: 0, ...picture })) {
    throw new Error("The outline lies outside the picture.");
  }
  const image = await loaded(url);
  const angle = angles[word.row];
  const level = boundsOf(turned(word.points, -angle));
  const box = widened(level, Math.max(2, MARGIN * Math.min(level.width, level.height)));
  const scale = Math.min(1, LARGEST.width / box.width, LARGEST.height / box.height);
  const canvas = h("canvas", { width: Math.ceil(box.width * scale), height: Math.ceil(box.height * scale) });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  pen.translate(-box.x, -box.y);
  pen.rotate(-angle);
  pen.drawImage(image, 0, 0, picture.width, picture.height); // the embedded copy may be smaller
  return canvas.toDataURL();
}

function loaded(url) {
  return new Promise((resolve, reject) => {
    const image = h("img", {
      src: url,
      onload: () => resolve(image),
      onerror: () => reject(new Error(CANNOT_SHOW)),
    });
  });
}
