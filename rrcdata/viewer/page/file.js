// The data of a single file. It answers as `server.js` does.

import { choose, folded, trimmed } from "./choosing.js";
import { uprightCrop } from "./crops.js";
import { CANNOT_SHOW } from "./images.js";
import { recordAt } from "./records.js";

const nulls = (...names) => Object.fromEntries(names.map((name) => [name, null]));
const NO_PICTURE = nulls("file", "split", "score", "cost", "trouble", "remark");
const NO_WORD = nulls("region", "level", "confidence", "text", "note", "other", "otherNote", "marks");

export function fileSource(data) {
  const list = new EmbeddedList(data);
  return { overview: data.overview, list: () => list };
}

/** A large table is compressed. */
async function unpacked(table) {
  if (typeof table !== "string") return table;
  const text = atob(table);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** A filter for the rows whose pixels are in the file, if only some are. */
function addPixelsFacet(table, pictureOf, pixels) {
  table.layout.facets = table.layout.facets.filter(({ key }) => key !== "pixels"); // the server's is about files
  const codes = Array.from({ length: table.length }, (_, row) => (pictureOf(row) in pixels ? 0 : 1));
  if (!codes.includes(0) || !codes.includes(1)) return;
  const choices = [
    ["yes", "In this file"],
    ["no", "Not in this file"],
  ];
  table.layout.facets.push({ key: "pixels", name: "Pixels", choices });
  table.facets.pixels = codes;
}

class EmbeddedList {
  #data;
  #loading;
  #pictures;
  #words;
  #starts = [0]; // each picture's first word
  #folded;

  constructor(data) {
    this.#data = data;
  }

  summary = async () => this.#data.summary;
  slowSummary = async () => [];
  pictureUrl = (picture) => this.#data.pixels[picture];
  thumbnailUrl = this.pictureUrl;
  maskUrl = (picture) => this.#data.masks[picture];
  whyNot = async () => CANNOT_SHOW;
  cropUrl = (word) => uprightCrop(this.pictureUrl(word.picture), this.#picture(word.picture), word, this.#words.angles);

  async pictures(query, start, count) {
    const chosen = await this.#choosePictures(query);
    const shown = chosen.slice(start, start + count);
    return {
      legend: this.#data.legend,
      layout: this.#pictures.layout,
      total: chosen.length,
      pictures: shown.map((picture) => this.#picture(picture)),
      outlines: shown.flatMap((picture) => this.#wordsIn(picture)),
    };
  }

  async ids(query, start, count) {
    const chosen = await this.#choosePictures(query);
    const ids = this.#pictures.columns.id;
    return { total: chosen.length, ids: chosen.slice(start, start + count).map((picture) => ids[picture]) };
  }

  async words(query, start, count) {
    await this.#load();
    const { layout, columns } = this.#words;
    const found = this.#search(query);
    const isFound = (row) => {
      const picture = columns.picture[row];
      const isPartnerFound = (place) => found.word(this.#starts[picture] + place);
      return found.name(picture) || found.word(row) || columns.partners[row].some(isPartnerFound);
    };
    const chosen = choose(this.#words, query, (row) => (query.side || columns.leading[row]) && isFound(row));
    const words = chosen.slice(start, start + count).map((row) => this.#word(row));
    return { legend: this.#data.legend, layout, total: chosen.length, words };
  }

  async picture(query, id) {
    await this.#load();
    const ids = this.#pictures.columns.id ?? [];
    const picture = ids.indexOf(id);
    if (picture < 0) return null;
    const chosen = await this.#choosePictures(query);
    const place = chosen.includes(picture) ? chosen.indexOf(picture) : null;
    const neighbour = (step) => (place === null ? null : (ids[chosen[place + step]] ?? null));
    return {
      legend: this.#data.legend,
      picture: this.#picture(picture),
      words: this.#wordsIn(picture),
      texts: this.#words.texts[picture] ?? null,
      total: chosen.length,
      place,
      previous: neighbour(-1),
      next: neighbour(1),
    };
  }

  #load() {
    this.#loading ??= this.#unpack();
    return this.#loading;
  }

  async #unpack() {
    const [pictures, words] = await Promise.all([unpacked(this.#data.pictures), unpacked(this.#data.words)]);
    const { pixels } = this.#data;
    this.#pictures = pictures;
    this.#words = words;
    for (const count of pictures.columns.rows ?? []) this.#starts.push(this.#starts.at(-1) + count);
    addPixelsFacet(pictures, (picture) => picture, pixels);
    addPixelsFacet(words, (row) => words.columns.picture[row], pixels);
  }

  async #choosePictures(query) {
    await this.#load();
    const found = this.#search(query);
    return choose(this.#pictures, query, (picture) => found.name(picture) || this.#rowsIn(picture).some(found.word));
  }

  /** Tests of a picture's name and of a word's text. Without a search, all pass. */
  #search(query) {
    const wanted = folded(trimmed(query.search));
    if (!wanted) return { name: () => true, word: () => true };
    const { id, file } = this.#pictures.columns;
    this.#folded ??= [id, file, this.#words.columns.text].map((texts) => (texts ?? []).map(folded));
    const [ids, files, texts] = this.#folded;
    return {
      name: (picture) => ids[picture].includes(wanted) || files[picture]?.includes(wanted),
      word: (row) => texts[row]?.includes(wanted),
    };
  }

  #picture(picture) {
    return recordAt(this.#pictures.columns, picture, NO_PICTURE);
  }

  #rowsIn(picture) {
    const first = this.#starts[picture];
    return Array.from({ length: this.#starts[picture + 1] - first }, (_, place) => first + place);
  }

  #wordsIn(picture) {
    return this.#rowsIn(picture).map((row) => this.#word(row));
  }

  #word(row) {
    const word = recordAt(this.#words.columns, row, NO_WORD);
    const { id, trouble } = this.#picture(word.picture);
    return { ...word, row, image: id, trouble, place: row - this.#starts[word.picture] };
  }
}
