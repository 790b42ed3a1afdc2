// The bar at the top: what is shown, the views, the choice of a list, and the help on keys.

import { addressOf, go, readAddress, without } from "./address.js";
import { dropDown, h } from "./dom.js";
import { plainText } from "./texts.js";

const VIEWS = { summary: "Summary", pictures: "Pictures", words: "Words" };
const RIVAL = /^-?against-/;
const KEYS = [
  ["Tab, Enter", "Move between the controls and the cards, and open one"],
  ["/", "Search; Enter then goes to the first card"],
  ["n, p", "The next or the previous page, picture or word"],
  ["+, −, 0", "Zoom in, zoom out, and fit the picture"],
  ["Arrow keys", "Move between the cards, move the picture or, in its table, choose a region"],
  ["j, k", "Choose the next or the previous region"],
  ["1, 2, l", "Switch the truth, the predictions and the labels"],
  ["Esc", "Leave the picture"],
  ["?", "This help"],
];

export function header(overview, main) {
  const { lists } = overview;
  const tabs = lists.length ? Object.entries(VIEWS).map(([view, name]) => [view, h("a", {}, name)]) : [];
  const choices = lists.map(({ key, name, headline }) => [key, headline ? `${name} (${headline})` : name]);
  const isMethod = (key) => lists.some((list) => list.key === key && list.headline);
  let shown;
  const chooser = dropDown("Show", "list", choices, (key) => chooseList(key, isMethod(key) && isMethod(shown)));
  const help = helpDialog(overview.version);
  const element = h(
    "header",
    {},
    h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the content"),
    h("div", { class: "title" }, h("h1", {}, plainText(overview.title)), h("p", {}, plainText(overview.subtitle))),
    h(
      "nav",
      { class: "tabs", "aria-label": "Views" },
      tabs.map(([, tab]) => tab),
    ),
    lists.length > 1 && chooser.element,
    lists.length > 0 && h("button", { class: "help", onclick: () => help.showModal() }, "Keys"),
    overview.holds && h("p", { class: "holds" }, overview.holds),
    help,
  );

  function follow(view, entry, params) {
    for (const [name, tab] of tabs) {
      const isCurrent = name === view || (name === "pictures" && view === "picture");
      tab.href = addressOf(name, { list: params.list, search: name === "summary" ? "" : params.search });
      tab.ariaCurrent = isCurrent ? "page" : null;
    }
    shown = entry?.key;
    chooser.select.value = shown;
  }
  return { element, follow, showHelp: () => help.showModal() };
}

/** Two methods have the same filters, but for those against each other. Other lists share only the search. */
function chooseList(list, areMethods) {
  const { view, params } = readAddress();
  const isPortable = ([name, value]) => !RIVAL.test(name) && !(name === "sort" && RIVAL.test(value));
  const portable = Object.fromEntries(Object.entries(params).filter(isPortable));
  // A word's place among one method's words says nothing of the other's, so a walk through them ends here.
  const keepsFilters = areMethods && !params.nth;
  const kept = keepsFilters ? without(portable, ["page", "region", "other", "beside"]) : { search: params.search };
  go(addressOf(view, { ...kept, list, id: params.id, zoom: params.zoom }));
}

function helpDialog(version) {
  const rows = KEYS.map(([keys, effect]) => h("tr", {}, h("th", { scope: "row" }, keys), h("td", {}, effect)));
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const foot = h("p", {}, close, h("small", {}, `rrcdata ${version}`));
  const dialog = h("dialog", { "aria-label": "Keys" }, h("h2", {}, "Keys"), h("table", {}, rows), foot);
  return dialog;
}
