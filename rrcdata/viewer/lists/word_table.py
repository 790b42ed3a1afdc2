"""The filters and the sorts of a listing's words."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.heights import HEIGHTS, text_heights
from rrcdata.scoring.properties import LENGTHS, OF_REGIONS, range_names
from rrcdata.viewer.lists import rivals
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.tables import Facet, Numbers, Table, codes_of, facets_of_pictures
from rrcdata.viewer.summary.wording import range_label

_OUTCOMES = {"error": "Errors", "correct": "Correct", "ignored": "Not counted"}
_SIDES = ("truth", "predicted")


def word_table(listing: Listing) -> Table:
    length = len(listing.side)
    numbers: dict[str, Numbers] = {"listed": partial(np.arange, length), "outcome": partial(_urgency, listing)}
    numbers |= {f"count-{key}": partial(mask.astype, np.int8) for key, mask in listing.counted_under.items()}
    sorts = {}
    bounded = None
    rank = listing.rank
    if rank is not None:
        numbers["rank"] = lambda: rank
        sorts["rank"] = "Likeliest first"
    if len({cause.outcome for cause in listing.causes}) > 1:
        names = _outcome_names(listing)
        sorts["outcome"] = f"{names['error']} first" if names else "Do-not-care last"
    sorts["listed"] = "As listed"
    if len(listing.rows.regions.shapes.xy):
        numbers["height"] = partial(_heights, listing.rows.regions.shapes)
        sorts |= {"height": "Smallest text", "-height": "Largest text"}
    if not np.isnan(listing.confidence).all():
        name = listing.confidence_name
        numbers["confidence"] = lambda: listing.confidence
        sorts |= {"-confidence": f"Highest {name.lower()}", "confidence": f"Lowest {name.lower()}"}
        bounded = ("confidence", name)
    return Table(length, _facets(listing), numbers, sorts, bounded)


def _facets(listing: Listing) -> dict[str, Facet]:
    rows = listing.rows
    causes = {cause.key: cause.name for cause in listing.causes}
    return {
        "outcome": Facet("Outcome", _outcome_names(listing), partial(_outcomes, listing)),
        "cause": Facet(listing.cause_name, causes, None if listing.counted_under else lambda: listing.cause),
        **rivals.word_facets(listing),
        "side": Facet("Side", dict(zip(_SIDES, listing.sides, strict=False)), lambda: listing.side),
        "height": _ranges("Height (px)", "height", HEIGHTS, rows),
        "length": _ranges("Length", "length", LENGTHS, rows),
        "script": Facet.of("Script", _property("script", rows)),
        "level": Facet.of("Level", rows.regions.level),
        **{key: _by_picture(facet, rows) for key, facet in facets_of_pictures(rows.pictures).items()},
    }


def _outcome_names(listing: Listing) -> dict[str, str]:
    """Plain labels have none."""
    return _OUTCOMES if listing.ranking else listing.outcome_names


def _outcomes(listing: Listing) -> Ints:
    order = list(_outcome_names(listing) or _OUTCOMES)
    return np.array([order.index(cause.outcome) for cause in listing.causes], np.int64)[listing.cause]


def _urgency(listing: Listing) -> Ints:
    """Of one outcome, the words of the worst pictures come first. A report holds the pixels of just those."""
    outcomes = _outcomes(listing)
    if listing.ranking is None:
        return outcomes
    rank = listing.ranking.rank
    urgency: Ints = outcomes * (rank.max(initial=0) + 1) + rank[listing.rows.owner]
    return urgency


def _heights(shapes: Shapes) -> Floats:
    return np.where(shapes.counts > 0, text_heights(shapes).round(1), np.nan)


def _property(key: str, rows: Labels) -> Texts:
    return OF_REGIONS[key](rows, rows.regions.text.or_else(""))


def _ranges(name: str, key: str, starts: Sequence[int], rows: Labels) -> Facet:
    """Its choices are known beforehand, so that nine million crops are measured only if someone asks."""
    values = range_names(starts)
    choices = {value: range_label(value) for value in values}
    return Facet(name, choices, lambda: codes_of(_property(key, rows), values))


def _by_picture(facet: Facet, rows: Labels) -> Facet:
    codes = facet.codes
    return facet._replace(codes=codes and (lambda: codes()[rows.owner]))
