// Showing the view that the address names.
//
// A view is { element, prepare, keys }. `prepare(params)` fetches what it needs and returns a function that draws it,
// so that an answer which comes late never replaces a newer one.

import { addressOf, readAddress } from "./address.js";
import { fill, notice } from "./dom.js";
import { pictureView } from "./picture-view.js";
import { picturesView } from "./pictures-view.js";
import { summaryView } from "./summary-view.js";
import { wordsView } from "./words-view.js";

const VIEWS = new Map([
  ["summary", summaryView],
  ["pictures", picturesView],
  ["words", wordsView],
  ["picture", pictureView],
]);
const PATIENCE = 400; // milliseconds, after which the page says that it is working

export function router(source, main, bar) {
  const { overview } = source;
  const entries = overview.lists.map((entry, i) => ({ ...entry, list: source.list(i), kept: {} }));
  const spots = new Map(); // where the user was in each grid: how far down, and on which link
  let current = null;
  let turn = 0; // counts the addresses followed, to know an answer that has been overtaken

  /** An address that names no view becomes that of the first. */
  function knownAddress() {
    const { view } = readAddress();
    const isKnown = entries.length ? VIEWS.has(view) : view === "summary";
    if (!isKnown) history.replaceState(null, "", addressOf(overview.start, {}));
    return readAddress();
  }

  async function follow() {
    const { view: name, params } = knownAddress();
    const entry = entries.find(({ key }) => key === params.list) ?? entries[0];
    turn += 1;
    const ownTurn = turn;
    const address = location.hash;
    const isSame = current?.name === name && current.entry === entry;
    const view = isSame ? current.view : create(name, entry);
    rememberSpot();
    bar.follow(name, entry, params);
    delete main.dataset.ready;
    const timer = setTimeout(() => ownTurn === turn && main.setAttribute("aria-busy", "true"), PATIENCE);
    const draw = await prepared(view, params, entry);
    clearTimeout(timer);
    if (ownTurn !== turn) return;
    if (location.hash !== address) return follow(); // it changes a moment before its event comes
    show({ name, entry, view, params }, draw);
  }

  function create(name, entry) {
    const list = entry?.list ?? source.list(0);
    return VIEWS.get(name)({ overview, entries, entry, list, kept: entry?.kept });
  }

  /** The function that draws, or else the reason why there is nothing to draw. */
  async function prepared(view, params, entry) {
    if (params.list && params.list !== entry?.key) return `This page has no list called ${params.list}.`;
    return view.prepare(params).catch((error) => error.message);
  }

  function show(next, draw) {
    main.removeAttribute("aria-busy");
    document.title = [next.params.id, overview.title, "rrcdata"].filter(Boolean).join(" · ");
    if (typeof draw === "string") {
      current = null;
      fill(main, notice(draw));
    } else {
      enter(next, draw);
    }
    main.dataset.ready = next.name;
  }

  function enter(next, draw) {
    const before = current;
    const isNew = before?.view !== next.view;
    current = next;
    if (isNew) fill(main, next.view.element);
    draw();
    if (isNew) settle(before);
    else if (before.params.page !== next.params.page) scrollTo(0, 0);
  }

  function rememberSpot() {
    if (!current || current.name === "picture") return;
    spots.set(spotKey(current), { top: scrollY, link: document.activeElement.closest("main a")?.getAttribute("href") });
  }

  /** Back in a grid, the user is where they left it. Anything new starts at the top. */
  function settle(before) {
    const spot = before?.name === current.name ? undefined : spots.get(spotKey(current));
    const link = [...main.querySelectorAll("a[href]")].find((anchor) => anchor.getAttribute("href") === spot?.link);
    const hasLostFocus = before && [document.body, main].includes(document.activeElement);
    if (hasLostFocus) (link ?? main).focus({ preventScroll: true });
    scrollTo(0, spot?.top ?? 0);
  }

  return { follow, keys: () => current?.view.keys ?? {} };
}

/** The same for two addresses that differ only in the order of their parameters. */
function spotKey({ name, params }) {
  return JSON.stringify([name, Object.entries(params).sort()]);
}
