// The part of a picture that is in sight. Drawings side by side share one camera, and so move together.

import { widened } from "./geometry.js";

const CLOSEST = 6; // pixels of the picture, across the view
const FARTHEST = 4; // times the picture

export class Camera {
  #whole;
  #listeners = [];

  constructor({ width, height }) {
    this.#whole = { x: 0, y: 0, width, height };
    this.box = this.#whole;
  }

  onMove(listener) {
    this.#listeners.push(listener);
  }

  show(box) {
    this.box = box;
    for (const listener of this.#listeners) listener();
  }

  showAll() {
    this.show(this.#whole);
  }

  /** With enough round it to see where it is. */
  showRegion(bounds) {
    const margin = Math.max(20, Math.min(bounds.width, bounds.height), 0.25 * Math.max(bounds.width, bounds.height));
    this.show(widened(bounds, margin));
  }

  /** The point, which is the centre by default, stays where it is. */
  zoom(factor, point = { x: this.box.x + this.box.width / 2, y: this.box.y + this.box.height / 2 }) {
    const { x, y, width, height } = this.box;
    const side = Math.max(width, height);
    const farthest = Math.max(side, FARTHEST * Math.max(this.#whole.width, this.#whole.height));
    const shrink = Math.min(Math.max(side / factor, CLOSEST), farthest) / side;
    const corner = { x: point.x - (point.x - x) * shrink, y: point.y - (point.y - y) * shrink };
    this.show({ ...corner, width: width * shrink, height: height * shrink });
  }

  pan(right, down) {
    this.show({ ...this.box, x: this.box.x + right, y: this.box.y + down });
  }

  /** By shares of what is in sight. */
  step(right, down) {
    const side = Math.max(this.box.width, this.box.height);
    this.pan(right * side, down * side);
  }

  /** For the address; empty if all is in sight. */
  spelled() {
    const { x, y, width, height } = this.box;
    return this.box === this.#whole ? "" : [x, y, width, height].map((value) => Number(value.toFixed(1))).join(",");
  }

  /** From the address. Returns whether it held a box. */
  showSpelled(text = "") {
    const [x, y, width, height] = text.split(",").map(Number);
    const isBox = [x, y, width, height].every(Number.isFinite) && width > 0 && height > 0;
    if (isBox) this.show({ x, y, width, height });
    return isBox;
  }
}

/** How a box lies in an element of this size: a point of the picture is at `left + scale * x`, `top + scale * y`. */
export function projection(box, width, height) {
  const scale = Math.min(width / box.width, height / box.height);
  const left = width / 2 - scale * (box.x + box.width / 2);
  return { scale, left, top: height / 2 - scale * (box.y + box.height / 2) };
}
