"""Pictures and words as the page gets them: a list of values under each name."""

from itertools import pairwise
from typing import Any

import numpy as np

from rrcdata.core.arrays import Floats, Ints, offsets_of, ranges
from rrcdata.core.columns import Texts
from rrcdata.core.shapes import Shapes
from rrcdata.scoring.edits import levenshtein
from rrcdata.viewer.album import NOT_FOUND, Frames, NoPixels, blank_sizes
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.searching import Finder, file_names
from rrcdata.viewer.marked_texts import MarkedTexts

Columns = dict[str, list[Any]]
NOT_EMBEDDED = "The pixels are not in this file. To see every picture, use rrcdata view."


def legend(listing: Listing) -> dict[str, Any]:
    """What the numbers in the columns stand for."""
    return {
        "sides": listing.sides,
        "causes": [cause._asdict() for cause in listing.causes],
        "metric": listing.ranking and listing.ranking.metric,
        "masks": listing.masks is not None,
        "ofCases": listing.of_cases,
        "causeName": listing.cause_name,
        "confidence": listing.confidence_name,
    }


def picture_columns(finder: Finder, index: Ints, frames: Frames) -> Columns:
    """`frames` has those of the pictures whose pixels the page is to get."""
    listing = finder.listing
    rows = listing.rows.take(index)
    pictures = rows.pictures
    numbers = finder.pictures_table.numbers
    widths, heights = blank_sizes(rows).T.tolist()
    troubles = [NOT_EMBEDDED if found else NOT_FOUND for found in pictures.picture.present.tolist()]
    columns: Columns = {
        "picture": index.tolist(),
        "id": pictures.id.tolist(),
        "file": file_names(pictures).tolist(),
        "split": pictures.split.tolist(),
        "rows": rows.counts.tolist(),
        "regions": numbers["regions"]()[index].tolist(),
        "errors": numbers["errors"]()[index].tolist(),
        "score": with_nulls(listing.ranking.scores[index]) if listing.ranking else [None] * len(index),
        "cost": listing.ranking.costs[index].round(2).tolist() if listing.ranking else [None] * len(index),
        "width": widths,
        "height": heights,
        "trouble": troubles,
        "remark": [None] * len(index),
    }
    for i, picture in enumerate(columns["picture"]):
        frame = frames.get(picture)
        if isinstance(frame, NoPixels):
            columns["trouble"][i] = str(frame)
        elif frame:
            columns["width"][i] = frame.width
            columns["height"][i] = frame.height
            columns["remark"][i] = frame.remark
            columns["trouble"][i] = None
    return columns


def outline_columns(listing: Listing, rows: Ints) -> Columns:
    """Enough to draw them."""
    return {
        "picture": listing.rows.owner[rows].tolist(),
        "side": listing.side[rows].tolist(),
        "cause": listing.cause[rows].tolist(),
        "leading": listing.leading[rows].astype(int).tolist(),
        "points": _points(listing.rows.regions.shapes.take(rows)),
    }


def word_columns(listing: Listing, rows: Ints) -> Columns:
    labels = listing.rows
    regions = labels.regions
    owner = labels.owner[rows]
    counts = listing.partner_counts[rows]
    offsets = offsets_of(counts)
    links = ranges(listing.partner_offsets[rows], counts)
    partners = listing.pairs[1][links]
    texts = regions.text[rows].tolist()
    others = _joined(regions.text[partners], offsets, " + ")
    relative = listing.partners[links].tolist()
    marks = (
        _marks(text, other, listing.ignores_case) if count == 1 else None
        for text, other, count in zip(texts, others, counts.tolist(), strict=True)
    )
    return outline_columns(listing, rows) | {
        "row": rows.tolist(),
        "image": labels.pictures.id[owner].tolist(),
        "trouble": [None if found else NOT_FOUND for found in labels.pictures.picture[owner].present.tolist()],
        "place": (rows - labels.offsets[owner]).tolist(),
        "region": [None if position < 0 else position for position in listing.positions[rows].tolist()],
        "level": regions.level[rows].tolist(),
        "confidence": with_nulls(listing.confidence[rows]),
        "text": texts,
        "note": listing.notes[rows].tolist(),
        "partners": [relative[start:stop] for start, stop in pairwise(offsets.tolist())],
        "other": others,
        "otherNote": _joined(listing.notes[partners], offsets, ", "),
        "marks": list(marks),
    }


def whole_texts(listing: Listing, picture: int) -> MarkedTexts | None:
    return listing.texts(picture) if listing.texts else None


def with_nulls(values: Floats | Ints) -> list[Any]:
    """JSON has no NaN."""
    return list(np.where(np.isnan(values), np.array(None), values).tolist())


def _points(shapes: Shapes) -> list[list[float]]:
    return shapes.moved(shapes.xy.round(2)).flat()


def _joined(texts: Texts, offsets: Ints, separator: str) -> list[str | None]:
    """For each run of texts; None where it has none."""
    known = offsets_of(texts.present)[offsets]
    joined = texts[texts.present].joined(known, separator)
    return joined.replaced(np.diff(known) == 0, None).tolist()


def _marks(text: str | None, other: str | None, ignores_case: bool) -> tuple[list[int], list[int]] | None:
    """The positions of the characters that differ, in each of the two."""
    if text is None or other is None or text == other:
        return None
    steps = list(levenshtein(_caseless(text), _caseless(other)) if ignores_case else levenshtein(text, other))
    in_text = [i for step, i, _ in steps if step != "insert"]
    in_other = [j for step, _, j in steps if step != "delete"]
    return in_text, in_other


def _caseless(text: str) -> list[str]:
    """Each character keeps its position, even if it folds to several."""
    return [character.casefold() for character in text]
