// The summary. Its sections are described in summary/sections.py.

import { addressOf } from "./address.js";
import { curve } from "./curve.js";
import { fill, h, headingRow, notice } from "./dom.js";
import { sign } from "./signs.js";
import { plainText, visible } from "./texts.js";
import { plural } from "./wording.js";

const KINDS = { figures, table, bars, counted, curve };

export function summaryView({ list, entries, overview }) {
  const element = h("div", { class: "summary" });

  async function prepare(params) {
    // A page that holds only a summary has no cases to lead to.
    const linked = (link, ...content) => {
      if (!link || !entries.length) return content;
      const { view, ...filters } = link;
      return h("a", { href: addressOf(view, { list: params.list, ...filters }) }, content);
    };
    const panel = (section) =>
      h(
        "section",
        { class: `panel ${section.kind}` },
        h("h2", {}, section.title),
        KINDS[section.kind](section, linked),
        section.note && h("p", { class: "note" }, section.note),
      );
    const sections = await list.summary();
    return () => {
      const waiting = h("p", { class: "note pending" }, "Working out the rest…");
      const leading = sections.filter((section) => section.kind === "figures");
      const others = sections.filter((section) => section.kind !== "figures");
      const columns = h("div", { class: "panels" }, others.map(panel), waiting);
      fill(element, leading.map(panel), warnings(overview.warnings), columns);
      list.slowSummary().then(
        (more) => waiting.replaceWith(...more.map(panel)),
        (error) => waiting.replaceWith(notice(error.message)),
      );
    };
  }
  return { element, prepare, keys: {} };
}

function warnings(messages) {
  if (!messages.length) return null;
  const items = messages.map((message) => h("li", {}, plainText(message)));
  return h(
    "details",
    { class: "panel warnings" },
    h("summary", {}, plural(items.length, "warning")),
    h("ul", {}, items),
  );
}

function figures(section) {
  const figure = ({ name, value, key, meaning, size }) =>
    h(
      "div",
      { class: `figure ${size}` },
      h("dt", {}, name, " ", key && h("code", {}, key)),
      h("dd", { class: "value" }, value),
      meaning && h("dd", { class: "meaning" }, meaning),
    );
  const list = (chosen) => chosen.length > 0 && h("dl", {}, chosen.map(figure));
  const large = section.figures.filter(({ size }) => size !== "small");
  const small = section.figures.filter(({ size }) => size === "small");
  return [list(large), list(small), section.code && h("p", {}, h("code", {}, section.code))];
}

function table({ headings, rows, totals }, linked) {
  const cell = ({ text, link, cause, detail }, i) =>
    h(
      i ? "td" : "th",
      { scope: !i && "row" },
      cause && sign(cause),
      linked(link, plainText(text)),
      detail && h("small", {}, plainText(detail)),
    );
  const row = (cells) => h("tr", {}, cells.map(cell));
  const parts = [h("thead", {}, headingRow(headings)), h("tbody", {}, rows.map(row)), h("tfoot", {}, totals.map(row))];
  return h("div", { class: "scrolling" }, h("table", {}, parts));
}

function bars(section, linked) {
  const row = ({ label, length, text, link }) => {
    const bar = h("div", { class: "bar" });
    bar.style.width = length ? `max(2px, ${100 * length}%)` : "0";
    const name = h("th", { scope: "row" }, linked(link, plainText(label)));
    return h("tr", {}, name, h("td", { class: "track" }, h("div", {}, bar)), h("td", {}, text));
  };
  return h("table", {}, h("tbody", {}, section.bars.map(row)));
}

function counted({ items }, linked) {
  const item = ({ text, link, detail }) =>
    h("li", {}, linked(link, h("bdi", { dir: "ltr" }, visible(text))), " ", h("small", {}, `×${detail}`));
  return h("ul", {}, items.map(item));
}
