// Filtering and sorting within a single file, by the rules of the server's lists/searching.py.

export function folded(text) {
  return (text ?? "").normalize("NFKC").toLowerCase().replaceAll("ς", "σ");
}

/** Unlike `trim`, it keeps a byte order mark, which someone may be looking for. */
export function trimmed(text) {
  return (text ?? "").replace(/^\p{White_Space}+|\p{White_Space}+$/gu, "");
}

/** The positions of a table's rows that pass `test` and the query's filters, in the query's order. */
export function choose(table, query, test) {
  const tests = [...facetTests(table, query), ...boundTests(table, query), test];
  return orderOf(table, query.sort).filter((row) => tests.every((passes) => passes(row)));
}

function facetTests(table, query) {
  const asked = table.layout.facets.filter(({ key }) => query[key]);
  return asked.map(({ key, choices }) => {
    const code = choices.findIndex(([value]) => value === query[key]);
    const codes = table.facets[key];
    if (code < 0) return () => false;
    return codes ? (row) => codes[row] === code : (row) => table.numbers[`count-${query[key]}`][row] > 0;
  });
}

function boundTests(table, { least, most }) {
  if (!table.layout.bounded || !(least || most)) return [];
  const values = table.numbers[table.layout.bounded[0]];
  const lowest = Number(least || Number.NEGATIVE_INFINITY);
  const highest = Number(most || Number.POSITIVE_INFINITY);
  return [(row) => values[row] !== null && values[row] >= lowest && values[row] <= highest];
}

function orderOf(table, wanted) {
  const sorts = table.layout.sorts.map(([key]) => key);
  const sort = sorts.includes(wanted) ? wanted : sorts[0];
  table.orders ??= {};
  table.orders[sort] ??= sorted(table, sort);
  return table.orders[sort];
}

/** The rows that have no value come last in either direction. */
function sorted(table, sort) {
  const rows = Array.from({ length: table.length }, (_, row) => row);
  if (sort === "listed") return rows;
  const sign = sort.startsWith("-") ? -1 : 1;
  const keys = table.numbers[sort.replace(/^-/, "")].map((value) => (value === null ? Number.MAX_VALUE : sign * value));
  return rows.sort((a, b) => keys[a] - keys[b]);
}
