// Pictures and words arrive as columns, and are used as one object each.

/** The row at one position. A column that is left out is null throughout. */
export function recordAt(columns, index, absent = {}) {
  const record = { ...absent };
  for (const [name, values] of Object.entries(columns)) record[name] = values[index];
  return record;
}

export function records(columns) {
  return Object.values(columns)[0].map((_, index) => recordAt(columns, index));
}

/** A word's two texts in the order of the sides, whichever side the word itself is on. */
export function sidesOf(word) {
  const own = { text: word.text, note: word.note, marks: word.marks?.[0], present: true };
  const other = { text: word.other, note: word.otherNote, marks: word.marks?.[1], present: word.partners.length > 0 };
  return word.side === 0 ? [own, other] : [other, own];
}
