// Saving a selection as picture ids or as CSV.

import { h } from "./dom.js";
import { sidesOf } from "./records.js";

const CHUNK = 20000; // the most rows that the server gives at once
const FORMULA = /^'* *[=+\-@\t\r]/; // as in core/spreadsheets.py

/** `parts(progress)` gives the file's text in pieces. */
export function downloadButton(label, fileName, parts) {
  const button = h("button", { onclick }, label);

  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      save(fileName, await parts((share) => (button.textContent = `${Math.floor(100 * share)}%`)));
      button.textContent = label;
    } catch (error) {
      button.textContent = `${label} failed: ${error.message}`;
    }
    button.ariaBusy = null;
  }
  return button;
}

function save(fileName, parts) {
  const url = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  h("a", { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

/** What `use` makes of each answer, until `load(start, count)` has given all there is. */
export async function everyChunk(load, use, progress) {
  const made = [];
  for (let start = 0, total = 1; start < total; start += CHUNK) {
    progress(start / total);
    const answer = await load(start, CHUNK);
    made.push(use(answer));
    total = answer.total;
  }
  return made;
}

export function idLines(ids) {
  return Array.from(ids, (id) => `${id}\n`).join("");
}

export function csvHeader({ sides, confidence }) {
  const texts = sides.map((name) => name.toLowerCase());
  return csvLine(["image", "region", "side", "cause", ...texts, confidence.toLowerCase(), "note", "points"]);
}

export function csvLines(words, legend) {
  const lines = words.map((word) => {
    const texts = sidesOf(word).map((side) => side.text);
    const what = [legend.sides[word.side].toLowerCase(), legend.causes[word.cause].key];
    const rest = [word.confidence, word.note ?? word.otherNote, word.points.join(" ")];
    return csvLine([word.image, word.region, ...what, ...texts.slice(0, legend.sides.length), ...rest]);
  });
  return lines.join("");
}

function csvLine(values) {
  return `${values.map(csvCell).join(",")}\r\n`;
}

/** No spreadsheet may take a text for a formula. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
