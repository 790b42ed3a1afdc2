"""Where one method does better or worse than another that was scored on the same truth."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.viewer.lists.listing import Listing, Rival
from rrcdata.viewer.lists.tables import Facet
from rrcdata.viewer.summary.cells import count_cell
from rrcdata.viewer.summary.sections import Cell, Table

_TIE_BREAK = 1e-12  # of a cost; less than any difference of two scores


def lead_of(listing: Listing, rival: Rival) -> Floats:
    """For each picture, how much better it scores here. Where the scores do not tell, its errors' costs do."""
    ours = listing.ranking
    theirs = rival.listing().ranking
    if ours is None or theirs is None:
        return np.zeros(len(listing.rows.pictures))
    difference = np.nan_to_num(ours.scores - theirs.scores).round(9)
    lead = -difference if ours.lower_is_better else difference
    return np.where(lead != 0, lead, _TIE_BREAK * (theirs.costs - ours.costs))


def picture_facets(listing: Listing) -> dict[str, Facet]:
    def codes(rival: Rival) -> Ints:
        lead = lead_of(listing, rival)
        return np.select([lead > 0, lead < 0], [0, 1], 2)

    return {
        rival.key: _facet(rival, ["Better here", f"{rival.name} is better", "As good"], partial(codes, rival))
        for rival in listing.rivals
    }


def word_facets(listing: Listing) -> dict[str, Facet]:
    """There are none where the errors belong to whole texts, and not to words."""

    def codes(rival: Rival) -> Ints:
        other = rival.listing()
        wrong_here = listing.with_outcome("error")[listing.side == 0]
        wrong_there = other.with_outcome("error")[other.side == 0]
        of_words = np.select(
            [~wrong_here & wrong_there, wrong_here & ~wrong_there, wrong_here & wrong_there], [0, 1, 2], -1
        )
        return listing.by_row(of_words, -1)

    if any(cause.key == "compared" for cause in listing.causes):
        return {}
    return {
        rival.key: _facet(
            rival, ["Right only here", f"Right only in {rival.name}", "Wrong in both"], partial(codes, rival)
        )
        for rival in listing.rivals
        if rival.has_same_words
    }


def _facet(rival: Rival, names: list[str], codes: Callable[[], Ints]) -> Facet:
    return Facet(f"Against {rival.name}", dict(zip(("ahead", "behind", "level"), names, strict=True)), codes)


def rival_tables(listing: Listing) -> Iterator[Table]:
    """Each count is made by the filter that it leads to."""
    facets = {"pictures": picture_facets(listing), "words": word_facets(listing)}
    for rival in listing.rivals:
        rows = [
            [Cell(view.capitalize()), *_counts(view, rival.key, of_view[rival.key])]
            for view, of_view in facets.items()
            if rival.key in of_view
        ]
        note = f"{rival.name} has {rival.headline}. A picture goes by its score, and a word by whether it is right."
        headings = ["", "Better here", f"Better in {rival.name}"]
        yield Table(title=f"Against {rival.name}", headings=headings, rows=rows, note=note)


def _counts(view: str, key: str, facet: Facet) -> Iterator[Cell]:
    codes = facet.codes() if facet.codes else np.zeros(0, np.int64)
    for code, value in enumerate(("ahead", "behind")):
        count = int((codes == code).sum())
        yield count_cell(count, {"view": view, key: value})
