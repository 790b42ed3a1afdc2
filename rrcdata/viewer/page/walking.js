// The way through a grid's selection from within the picture view: back to the grid, and on to the neighbours.
//
// A picture that was opened from the words has `nth` in its address, which is that word's place in their selection.

import { addressOf, without } from "./address.js";
import { PAGE_SIZES } from "./grid.js";

export const CHOSEN = ["region", "other"]; // the parameter for each pane's chosen word
const OF_THIS_PICTURE = ["id", "zoom", "nth", ...CHOSEN];
const OF_THIS_VIEW = [...OF_THIS_PICTURE, "beside", "hide"];

/** The picture in a list, and a walk: its `place` among a `total`, the `grid`, and the parameters of its neighbours. */
export async function pictureAndWalk(list, params) {
  const id = params.id ?? "";
  const query = without(params, ["list", ...OF_THIS_VIEW]);
  if (/^\d{1,12}$/.test(params.nth))
    return Promise.all([list.picture({}, id), walkOfWords(list, query, Number(params.nth))]);
  const answer = await list.picture(query, id);
  const { place = null, total, previous = null, next = null } = answer ?? {};
  const toPicture = (other) => other !== null && { id: other };
  return [answer, { grid: "pictures", place, total, previous: toPicture(previous), next: toPicture(next) }];
}

async function walkOfWords(list, query, place) {
  const start = Math.max(0, place - 1);
  const { words, total } = await list.words(query, start, 3);
  const toWord = (nth) => words[nth - start] && wordParams(words[nth - start], nth);
  return {
    grid: "words",
    place: place < total ? place : null,
    total,
    previous: toWord(place - 1),
    next: toWord(place + 1),
  };
}

export function wordParams(word, nth) {
  return { id: word.image, region: word.place, nth };
}

export function neighbourAddress(params, neighbour) {
  return neighbour && addressOf("picture", { ...without(params, OF_THIS_PICTURE), ...neighbour });
}

/** Of the page that has this picture or word. */
export function gridAddress(params, { grid, place }) {
  const page = Math.floor((place ?? 0) / PAGE_SIZES[grid]) + 1;
  return addressOf(grid, { ...without(params, OF_THIS_VIEW), page: page > 1 ? page : "" });
}
