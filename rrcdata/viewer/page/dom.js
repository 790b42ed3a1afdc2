// Building elements. A string always becomes a text node, so that no label is ever read as markup.

/** An HTML element. `on…` attributes are listeners, and attributes and children that are null or false are left out. */
export function h(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces what an element holds. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Number.POSITIVE_INFINITY)) {
    if (isGiven(child)) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return children.length ? fill(element, children) : element;
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}

/** A labelled drop-down list of [value, name] pairs. */
export function dropDown(label, name, choices, onchange) {
  const options = choices.map(([value, text]) => h("option", { value }, text));
  const select = h("select", { name, onchange: () => onchange(select.value) }, options);
  return { select, element: h("label", { class: "field" }, h("span", {}, label), select) };
}

export function headingRow(names) {
  const cells = names.map((name) => h("th", { scope: "col" }, name));
  return h("tr", {}, cells);
}

export function notice(text) {
  return h("p", { class: "notice" }, text);
}
