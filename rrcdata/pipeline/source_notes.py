"""How a file keeps the name of the dataset that each picture came from: as a field among those of its `extra`."""

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels, Pictures
from rrcdata.formats.contract import Holds
from rrcdata.pipeline.crop_sources import OWNER as CROP

FIELD = "source_dataset"  # a plain `source` is often a picture's address on the web
_OWNERS = ("merge", "coco", "hf", CROP)  # every `Holds.source_under`, and the manifest of crops


def storable_sources(pictures: Pictures, holds: Holds) -> Mask:
    """Where there is a source and a place for it. A crop that knows its scene has one in its manifest."""
    known = pictures.source.present
    return known if holds.source_under else known & pictures.extra.contains(f'"{CROP}":')


def with_source_notes(labels: Labels, holds: Holds) -> Labels:
    """For a writer, which sees only `extra`."""
    pictures = labels.pictures
    stored = storable_sources(pictures, holds)
    if not stored.any():
        return labels
    kept = pictures.extra[stored]
    names = pictures.source[stored]
    # Millions of pictures may share one pair, which is then encoded once.
    pairs = names.numbered() * (len(kept) + 1) + kept.numbered()
    _, first, pair_of = np.unique(pairs, return_index=True, return_inverse=True)
    owner = holds.source_under or CROP
    notes = Texts.of(
        extra.amend(owner, own, {FIELD: name}) for own, name in zip(kept[first], names[first], strict=True)
    )
    return labels.with_pictures(extra=pictures.extra.changed(stored, notes[pair_of]))


def with_noted_sources(labels: Labels) -> Labels:
    """What a reader gave, with each note moved from `extra` to its column."""
    pictures = labels.pictures
    noted = pictures.extra.contains(f'"{FIELD}"')
    if not noted.any():
        return labels
    kept = pictures.extra[noted]
    rests, names = zip(*map(_without_note, kept.distinct()), strict=True)
    rows = kept.numbered()
    return labels.with_pictures(
        extra=pictures.extra.changed(noted, Texts.of(rests)[rows]),
        source=pictures.source.changed(noted, Texts.of(names)[rows]),
    )


def _without_note(kept: str) -> tuple[str | None, str | None]:
    """The rest of an `extra` value, and the name that it had."""
    whole = extra.decode(kept)
    for owner in _OWNERS:
        fields = whole.get(owner)
        if isinstance(fields, dict) and isinstance(fields.get(FIELD), str) and fields[FIELD]:
            name = fields.pop(FIELD)
            if not fields:
                del whole[owner]
            return extra.encode(whole) if whole else None, name
    return kept, None
