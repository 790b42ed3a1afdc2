"""Replacing predicted texts by their nearest lexicon entries."""

import numpy as np

from rrcdata.core.arrays import objects
from rrcdata.core.findings import Log, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.names import choose
from rrcdata.tools.word_lists import Entries, Lexicon


def correct(
    labels: Labels, lexicon: Lexicon, max_distance: int | None, unmatched: str, log: Log
) -> tuple[Labels, dict[str, int]]:
    """The corrected labels, and how many texts were `replaced` and how many stayed `unmatched`."""
    drop = choose(unmatched, ("keep", "drop"), "choice") == "drop"
    if drop and max_distance is None:
        raise misuse(
            "without a maximum distance every text finds an entry, and none is dropped", "Give --max-distance."
        )
    texts = labels.regions.text
    if len(texts) and not any(texts):
        raise refusal("cannot-score", cause="no prediction has a text to correct", cure="Leave the lexicon out.")
    lists = lexicon.for_pictures(labels.pictures.id.tolist())
    labels.flag_pictures(log, "no-lexicon", np.array([not entries for entries in lists], bool) & (labels.counts > 0))
    runs = (
        zip(lists, labels.grouped(texts.tolist()), strict=True)
        if lexicon.by_picture
        else [(lexicon.shared, texts.tolist())]
    )
    nearest: list[str | None] = []
    for entries, group in runs:
        found = _nearest({text.upper() for text in group if text}, entries, max_distance) if entries else {}
        nearest += [found.get(text.upper(), text) if text else text for text in group]
    far = np.array([bool(old) and new is None for old, new in zip(texts, nearest, strict=True)], bool)
    corrected = np.where(far, texts, objects(nearest))
    changed = corrected != texts
    labels.flag_regions(log, "lexicon-applied", changed, lambda i: f"{texts[i]} became {corrected[i]}")
    cause = f"no entry is within {max_distance} edits, so it was {'dropped' if drop else 'kept as it is'}"
    labels.flag_regions(log, "lexicon-applied", far, texts.item, cause=cause)
    labels = labels.with_regions(text=corrected)
    return labels.keep_regions(~far) if drop else labels, {"replaced": int(changed.sum()), "unmatched": int(far.sum())}


def _nearest(texts: set[str], entries: Entries, max_distance: int | None) -> dict[str, str | None]:
    """For each text, the first of the entries at the least edit distance."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    found: dict[str, str | None] = {text: entries[text] for text in texts if text in entries}
    keys, pending = list(entries), sorted(texts - found.keys(), key=len)
    step = max((1 << 24) // len(keys), 1)  # bounds the matrix of distances
    for start in range(0, len(pending), step):
        batch = pending[start : start + step]
        distances = process.cdist(batch, keys, scorer=Levenshtein.distance, workers=-1 if len(keys) > 5000 else 1)
        for text, best, distance in zip(batch, distances.argmin(axis=1), distances.min(axis=1), strict=True):
            found[text] = entries[keys[best]] if max_distance is None or distance <= max_distance else None
    return found
