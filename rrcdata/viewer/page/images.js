// A picture, or in its place the reason why it cannot be shown.

import { h, notice } from "./dom.js";

export const CANNOT_SHOW = "This browser cannot show the picture.";

export function placeholder(reason) {
  return h("p", { class: "placeholder" }, reason);
}

/** `url` may be a promise, whose failure gives the reason. */
export function shownImage(list, url) {
  const fail = (reason) => image.replaceWith(placeholder(reason));
  const image = h("img", { alt: "", onerror: () => list.whyNot(image.getAttribute("src")).then(fail) });
  Promise.resolve(url).then(
    (address) => image.setAttribute("src", address),
    (error) => fail(error.message),
  );
  return image;
}

/** A reason that holds for a whole page of cards is said once. */
export function sharedTrouble(records) {
  const [{ trouble }] = records;
  const isShared = records.length > 1 && trouble && records.every((record) => record.trouble === trouble);
  return isShared ? notice(`For all on this page: ${trouble}`) : null;
}
