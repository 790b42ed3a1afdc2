// The data of `rrcdata view`, asked of its server. `file.js` has the same methods.

import { CANNOT_SHOW } from "./images.js";
import { records } from "./records.js";

let viewer = null;

async function get(path, params = {}) {
  const response = await fetch(`${path}?${new URLSearchParams(withPlainBounds(params))}`).catch(() => {
    throw new Error("The viewer has stopped. Start it again with rrcdata view, and reload this page.");
  });
  // Another viewer on the same port has other pictures under the same numbers.
  viewer ??= response.headers.get("X-Viewer");
  if (viewer !== response.headers.get("X-Viewer")) location.reload();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** A field for numbers also takes ".5" and "007", and the server does not. */
function withPlainBounds(params) {
  const bounds = ["least", "most"].filter((name) => params[name]).map((name) => [name, Number(params[name])]);
  return { ...params, ...Object.fromEntries(bounds) };
}

async function getJson(path, params) {
  return (await get(path, params)).json();
}

export async function serverSource() {
  const overview = await getJson("overview");
  return { overview, list: (position) => listAt(`lists/${position}`) };
}

function listAt(root) {
  return {
    summary: () => getJson(`${root}/summary`),
    slowSummary: () => getJson(`${root}/slow-summary`),
    ids: (query, start, count) => getJson(`${root}/ids`, { ...query, start, count }),

    async pictures(query, start, count) {
      const answer = await getJson(`${root}/pictures`, { ...query, start, count });
      return { ...answer, pictures: records(answer.pictures), outlines: records(answer.outlines) };
    },

    async words(query, start, count) {
      const answer = await getJson(`${root}/words`, { ...query, start, count });
      return { ...answer, words: records(answer.words) };
    },

    async picture(query, id) {
      const answer = await getJson(`${root}/picture`, { ...query, id });
      return answer && { ...answer, picture: records(answer.pictures)[0], words: records(answer.words) };
    },

    pictureUrl: (picture) => `${root}/pictures/${picture}`,
    thumbnailUrl: (picture) => `${root}/thumbnails/${picture}`,
    maskUrl: (picture) => `${root}/masks/${picture}`,
    cropUrl: async (word) => `${root}/crops/${word.row}`,

    /** An image element does not tell why it failed, so the server is asked once more. */
    whyNot: (url) =>
      get(url).then(
        () => CANNOT_SHOW,
        (error) => error.message,
      ),
  };
}
