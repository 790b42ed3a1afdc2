// What the grids of pictures and of words share: filters, a count, pages, and downloads.

import { addressWith, go, goInPlace, without } from "./address.js";
import { followArrows } from "./card-keys.js";
import { fill, h, notice } from "./dom.js";
import { filterBar } from "./filters.js";
import { number, plural } from "./wording.js";

export const PAGE_SIZES = { pictures: 48, words: 60 };

/** The parameters that choose and sort. */
export function queryOf(params) {
  return without(params, ["list", "page"]);
}

/**
 * `load(query, start, count)` asks for a page, and `cards(answer, params, start)` draws it. `unit(legend)` names what is
 * counted, and `tools` stand beside the count.
 */
export function gridView({ unit, pageSize, load, cards, tools }) {
  let filters = null;
  let pages = 1;
  let page = 1;
  let searched = ""; // the search whose answer is shown
  let awaited = null;
  const top = h("div", { onkeydown: leaveSearch });
  const count = h("p", { class: "count", role: "status" });
  const body = h("div", { onkeydown: followArrows });
  const pagers = [pager("Pages, above the grid"), pager("Pages, below the grid")];
  const toolbar = h("div", { class: "toolbar" }, count, tools, pagers[0].element);
  const element = h("div", {}, top, toolbar, body, pagers[1].element);

  async function prepare(params) {
    const wanted = Math.min(Math.max(1, Number.parseInt(params.page, 10) || 1), 1e9);
    const answer = await load(queryOf(params), (wanted - 1) * pageSize, pageSize);
    return () => draw(answer, params, wanted);
  }

  function draw(answer, params, wanted) {
    pages = Math.max(1, Math.ceil(answer.total / pageSize));
    page = wanted;
    if (page > pages) return goInPlace(pageAddress(pages));
    if (!filters) {
      filters = filterBar(answer.layout);
      fill(top, filters.element);
    }
    filters.follow(params);
    count.textContent = plural(answer.total, unit(answer.legend));
    for (const each of pagers) each.follow(page, pages);
    fill(body, answer.total ? cards(answer, params, (page - 1) * pageSize) : emptiness(unit(answer.legend), params));
    toolbar.classList.toggle("empty", !answer.total);
    searched = params.search ?? "";
    goToAwaited();
  }

  /** Enter goes on to the first card, once the search has its answer. Escape in an empty field just leaves it. */
  function leaveSearch({ key, target }) {
    if (target.name !== "search") return;
    if (key === "Escape" && !target.value) target.closest("main").focus({ preventScroll: true });
    awaited = key === "Enter" ? target.value : null;
    goToAwaited();
  }

  function goToAwaited() {
    if (awaited !== searched) return;
    awaited = null;
    body.querySelector(".card a")?.focus();
  }

  const turn = (step) => page + step >= 1 && page + step <= pages && go(pageAddress(page + step));
  const keys = { n: () => turn(1), p: () => turn(-1), "/": () => top.querySelector("input").focus() };
  return { element, prepare, keys };
}

function emptiness(unit, params) {
  const isFiltered = Object.keys(without(queryOf(params), ["sort"])).length > 0;
  return notice(isFiltered ? `No ${unit} matches.` : `This list has no ${unit}s.`);
}

function pageAddress(page) {
  return addressWith({ page: page > 1 ? page : "" });
}

function pager(label) {
  const previous = h("a", { class: "button", rel: "prev" }, "Previous");
  const next = h("a", { class: "button", rel: "next" }, "Next");
  const input = h("input", { type: "number", min: 1, onchange: () => go(pageAddress(Number(input.value))) });
  const total = h("span");
  const element = h(
    "nav",
    { class: "pager", "aria-label": label },
    previous,
    h("label", {}, "Page", input, total),
    next,
  );

  function follow(page, pages) {
    element.hidden = pages === 1;
    input.max = pages;
    input.value = page;
    total.textContent = `of ${number(pages)}`;
    pointAt(previous, page > 1 && pageAddress(page - 1));
    pointAt(next, page < pages && pageAddress(page + 1));
  }
  return { element, follow };
}

/** A link that leads nowhere keeps its place and the focus. */
export function pointAt(link, address) {
  link.setAttribute("aria-disabled", String(!address));
  link.tabIndex = 0;
  if (address) link.href = address;
  else link.removeAttribute("href");
}
