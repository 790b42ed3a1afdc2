// All that a view shows is in the address, as in #/words?cause=wrong&page=2.

export function readAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function addressOf(view, params) {
  const given = Object.entries(params).filter(([, value]) => value !== "" && value !== null && value !== undefined);
  const query = new URLSearchParams(given).toString().replaceAll("%2C", ",");
  return query ? `#/${view}?${query}` : `#/${view}`;
}

/** The present address, with some parameters changed. An empty one is taken out. */
export function addressWith(changes) {
  const { view, params } = readAddress();
  return addressOf(view, { ...params, ...changes });
}

export function go(address) {
  location.hash = address;
}

/** Goes there without a further step for Back. */
export function goInPlace(address) {
  location.replace(address);
}

/** A function that notes changes which the view already shows. Once the address has moved on, it does nothing. */
export function noteTaker() {
  let noted = location.hash;
  return (changes) => {
    if (location.hash !== noted) return;
    history.replaceState(null, "", addressWith(changes));
    noted = location.hash;
  };
}

export function without(params, names) {
  return Object.fromEntries(Object.entries(params).filter(([name]) => !names.includes(name)));
}
