// Outlines are flat lists, [x1, y1, x2, y2, …], and boxes are { x, y, width, height }.

export function boundsOf(points) {
  const xs = points.filter((_, i) => i % 2 === 0);
  const ys = points.filter((_, i) => i % 2 === 1);
  const x = xs.reduce((a, b) => Math.min(a, b));
  const y = ys.reduce((a, b) => Math.min(a, b));
  return { x, y, width: xs.reduce((a, b) => Math.max(a, b)) - x, height: ys.reduce((a, b) => Math.max(a, b)) - y };
}

export function widened(box, margin) {
  return { x: box.x - margin, y: box.y - margin, width: box.width + 2 * margin, height: box.height + 2 * margin };
}

export function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Round the origin, by an angle in radians. */
export function turned(points, angle) {
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  return points.map((value, i) => (i % 2 ? value * cos + points[i - 1] * sin : value * cos - points[i + 1] * sin));
}
