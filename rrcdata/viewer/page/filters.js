// The controls above a grid. They only change the address; the grid then follows it.

import { addressOf, addressWith, go, goInPlace, readAddress } from "./address.js";
import { dropDown, h } from "./dom.js";

const TYPING_PAUSE = 150; // in milliseconds

/** `layout` says what the list can be filtered and sorted by. */
export function filterBar(layout) {
  const search = typedField("Search", "search", { type: "search", placeholder: "Name or text", spellcheck: "false" });
  const facets = layout.facets.map(({ key, name, choices }) => chosenField(name, key, [["", "All"], ...choices]));
  const bounds = layout.bounded ? boundFields(layout.bounded[1]) : [];
  const [[, usual], ...others] = layout.sorts;
  const sort = chosenField("Sort", "sort", [["", usual], ...others]);
  const fields = [search, ...facets, ...bounds, sort];
  const clear = h("a", { class: "button" }, "Clear");
  const range = bounds.length > 0 && h("div", { class: "range" }, bounds[0].element, bounds[1].element);
  const controls = [facets.map((facet) => facet.element), range, sort.element, clear];
  const more = h("div", { class: "more" }, controls);
  const button = opener(more);
  const element = h("search", { class: "filters" }, search.element, button, more);

  function follow(params) {
    for (const field of fields) field.follow(params[field.name] ?? "");
    // With one value there is nothing to choose, unless a link has set it.
    for (const [i, { key, choices }] of layout.facets.entries())
      facets[i].element.hidden = choices.length < 2 && !params[key];
    const inUse = [...facets, ...bounds].filter((field) => params[field.name]).length;
    button.textContent = inUse ? `Filters (${inUse})` : "Filters";
    clear.href = addressOf(readAddress().view, { list: params.list });
    clear.hidden = !fields.some((field) => params[field.name]);
  }
  return { element, follow };
}

/** A narrow window shows the filters only when they are asked for. */
function opener(panel) {
  const onclick = () => button.setAttribute("aria-expanded", panel.classList.toggle("open"));
  const button = h("button", { class: "opener", "aria-expanded": "false", onclick }, "Filters");
  return button;
}

function boundFields(name) {
  const attributes = { type: "number", step: "any" };
  return [typedField(`${name} from`, "least", attributes), typedField("to", "most", attributes)];
}

function chosenField(label, name, choices) {
  const { select, element } = dropDown(label, name, choices, (value) => go(addressWith({ [name]: value, page: "" })));
  function follow(value) {
    select.value = value;
    select.classList.toggle("set", Boolean(value));
    if (select.selectedIndex < 0 && name === "sort") select.selectedIndex = 0;
  }
  return { name, element, follow };
}

/** One spell of typing is one step for Back. */
function typedField(label, name, attributes) {
  let timer = null;
  let isTyping = false;
  const input = h("input", { name, ...attributes, oninput, onblur: () => (isTyping = false) });

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE);
  }
  function apply() {
    timer = null;
    if (!input.isConnected) return;
    (isTyping ? goInPlace : go)(addressWith({ [name]: input.value, page: "" }));
    isTyping = document.activeElement === input;
  }
  function follow(value) {
    // What was typed since must not be overwritten by the answer to an earlier search.
    if (timer !== null || input.value === value) return;
    input.value = value;
    isTyping = false;
  }
  return { name, element: h("label", { class: `field ${name}` }, h("span", {}, label), input), follow };
}
