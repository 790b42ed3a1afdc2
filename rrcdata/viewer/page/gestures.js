// Moving the camera by wheel, drag and pinch.

import { projection } from "./camera.js";

const CLICK_REACH = 4; // pixels that the pointer may move in a click
const PIXELS_PER_STEP = [1, 16, 400]; // by a wheel's deltaMode

/** `onClick` gets the element under a press that did not become a drag. */
export function followGestures(element, camera, onClick) {
  const pointers = new Map();
  let pressed = null;
  let travelled = 0;

  const projected = () => projection(camera.box, element.clientWidth, element.clientHeight);

  function pointAt({ clientX, clientY }) {
    const { scale, left, top } = projected();
    const edge = element.getBoundingClientRect();
    return { x: (clientX - edge.left - left) / scale, y: (clientY - edge.top - top) / scale };
  }

  function wheel(event) {
    event.preventDefault();
    const pace = event.ctrlKey ? 0.01 : 0.002; // a touchpad's pinch comes as small steps with Ctrl
    const pixels = Math.max(-150, Math.min(150, event.deltaY * PIXELS_PER_STEP[event.deltaMode]));
    camera.zoom(Math.exp(-pixels * pace), pointAt(event));
  }

  function press(event) {
    if (event.button !== 0) return;
    if (!pointers.size) travelled = 0;
    pressed = event.target;
    pointers.set(event.pointerId, event);
    element.setPointerCapture(event.pointerId);
  }

  function move(event) {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const other = [...pointers.values()].find((each) => each !== before);
    pointers.set(event.pointerId, event);
    travelled += distance(before, event);
    if (travelled <= CLICK_REACH) return;
    if (other) return camera.zoom(distance(other, event) / Math.max(1, distance(other, before)), pointAt(other));
    const { scale } = projected();
    camera.pan((before.clientX - event.clientX) / scale, (before.clientY - event.clientY) / scale);
  }

  function release(event) {
    const wasDown = pointers.delete(event.pointerId);
    if (wasDown && event.type === "pointerup" && travelled <= CLICK_REACH) onClick(pressed);
  }

  element.addEventListener("wheel", wheel, { passive: false });
  element.addEventListener("pointerdown", press);
  element.addEventListener("pointermove", move);
  element.addEventListener("pointerup", release);
  element.addEventListener("pointercancel", release);
  element.addEventListener("dblclick", (event) => camera.zoom(2, pointAt(event)));
}

function distance(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
