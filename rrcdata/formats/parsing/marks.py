"""Do-not-care marks that stand in the place of a text."""

import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import DONT_CARE, is_quoted, padded_marks

# On a text whose reader has removed the file's quotes and that still has its own, which scoring must then leave.
UNQUOTED = extra.pack("ic13", {"spelling": "unquoted"})
YES = frozenset({"true", "1", "1.0", "yes"})  # how files spell a flag that is set, in lower case


def with_marks(labels: Labels, log: Log, marks: tuple[str, ...] = (DONT_CARE,)) -> Labels:
    """Store do-not-care marks as the flag and no text."""
    text = labels.regions.text
    marked = np.zeros(len(text), bool)
    for mark in marks:
        marked |= text == mark
    # These stay texts in the table, because the official scripts score them as words. No export trains on them.
    labels.flag_regions(log, "padded-mark", padded_marks(text))
    if not marked.any():
        return labels
    return labels.with_regions(text=text.replaced(marked, None), ignore=labels.regions.ignore | marked)


def with_own_quotes_noted(labels: Labels) -> Labels:
    """Note the texts that still stand in quotes after their reader has removed the file's."""
    texts = labels.regions.text
    still_quoted = texts.where(is_quoted, among=texts.contains('"'))
    return labels.with_regions(extra=labels.regions.extra.replaced(still_quoted, UNQUOTED))


def with_hashes_as_texts(format: str, labels: Labels) -> Labels:
    """For a format in which ### is no mark. Without the note, a copy in Parquet would take it for do-not-care."""
    kept = labels.regions.extra
    hashes = labels.regions.text == DONT_CARE
    noted = (extra.amend(format, own, {"spelling": extra.NO_MARK}) for own in kept[hashes])
    return labels.with_regions(extra=kept.changed(hashes, noted))
