"""Gathering the strays of several methods: the regions that they find where nothing is labelled."""

import numpy as np

from rrcdata.core.arrays import Ints, Mask, marked
from rrcdata.core.labels import Labels, Regions
from rrcdata.tools.differences.matching import SAME_PLACE, match
from rrcdata.tools.differences.measures import overlaps_of


def gathered(strays: list[Labels]) -> tuple[Labels, list[Ints]]:
    """The distinct places, and for each method the index of its stray at each of them, or -1.

    Each method in turn is matched with the places so far, and its other strays become new places.
    """
    places = strays[0].keep_regions(np.zeros(len(strays[0].regions), bool))
    members: list[Ints] = []
    for found in strays:
        distinct = ~_repeats(found)
        own = found.keep_regions(distinct)
        table = match(places, own)
        added = np.flatnonzero(table.added)

        members = [np.append(earlier, np.full(len(added), -1)) for earlier in members]
        among_all = np.append(np.flatnonzero(distinct), -1)  # so that -1 stays -1
        members.append(among_all[np.concatenate([table.partner, added])])

        owner = np.concatenate([places.owner, own.owner[added]])
        by_picture = np.argsort(owner, kind="stable")
        regions = Regions.concat([places.regions, own.regions[added]])
        places = places.with_other_regions(regions[by_picture], owner[by_picture])
        members = [indices[by_picture] for indices in members]
    return places, members


def _repeats(strays: Labels) -> Mask:
    """The strays at the place of an earlier one. A method that finds one place twice has found it once."""
    pairs = overlaps_of(strays, strays)
    again = (pairs.word > pairs.detection) & (pairs.iou >= SAME_PLACE)
    return marked(pairs.word[again], len(strays.regions))
