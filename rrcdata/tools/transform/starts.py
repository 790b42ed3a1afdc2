"""Telling text that is turned from outlines that merely start at any corner, as in many PAGE files."""

import cmath
from itertools import groupby

import numpy as np

from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.bands import Band, usual_band
from rrcdata.geometry.chains import Way, chains
from rrcdata.geometry.polygons import starting_near
from rrcdata.geometry.untangling import rewound, untangled
from rrcdata.tools.transform.typesetting import tallest

_TURNED = cmath.pi / 3


def with_plausible_starts(labels: Labels, bands: dict[int, Band]) -> tuple[Labels, dict[int, Band]]:
    """No line has both upright and turned words. A picture that seems to have one is read as if it stated no starts."""
    regions = labels.regions
    usual: dict[int, Band] = {}
    for _, rows in groupby(bands, labels.owner.__getitem__):
        usual |= _corrected(regions, {row: bands[row] for row in rows})
    index = np.fromiter(usual, np.int64)
    clockwise = rewound(untangled(regions.shapes.take(index)).shapes).shapes
    rings = [starting_near(clockwise.ring(i), band.ring()[0]) for i, band in enumerate(usual.values())]
    return labels.with_regions(shapes=regions.shapes.replaced(index, Shapes.of(rings))), bands | usual


def _corrected(regions: Regions, stated: dict[int, Band]) -> dict[int, Band]:
    """Other bands for the words of one picture, or none if its starts can be trusted."""
    if not any(_differ(band.way, 1) and not band.is_column for band in stated.values()):
        return {}
    rows = list(stated)
    shapes = untangled(regions.shapes.take(np.array(rows))).shapes
    texts = dict(zip(rows, regions.text[rows], strict=True))
    usual = {row: usual_band(shapes.ring(i), tallest(texts[row])) for i, row in enumerate(rows)}
    # A single character has no long side that would show its direction.
    telling = [row for row, text in texts.items() if text is None or len(text) > 1]
    ways = [Way(row, usual[row], group=0) for row in telling if not regions.ignore[row]]
    return usual if _has_mixed_line(ways, stated) else {}


def _has_mixed_line(ways: list[Way], stated: dict[int, Band]) -> bool:
    turned = ({_differ(way.band.way, stated[way.word].way) for way in line} for line in chains(ways))
    return any(len(kinds) > 1 for kinds in turned)


def _differ(first: complex, second: complex) -> bool:
    return abs(cmath.phase(first * second.conjugate())) > _TURNED
