"""The HTML report of `info`."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.files.spool import Spool
from rrcdata.tools.summary import Summary, cared_sizes, texts_of_one_level
from rrcdata.viewer.pages import render, source_name

BARS = 24
COMMONEST = 60  # characters
RAREST = 300


class Bar(NamedTuple):
    label: str
    size: int


def statistics_page(batches: Spool, summary: Summary) -> str:
    sizes = np.concatenate(list(map(cared_sizes, batches)))
    lengths = np.concatenate([texts_of_one_level(batch).lengths() for batch in batches])
    characters = [Bar(_visible(character), count) for character, count in summary.characters.items()]
    return render(
        "statistics.html",
        source=source_name(next(iter(batches))),
        summary=summary,
        plots={
            "Box width, pixels": _histogram(sizes[:, 0]),
            "Box height, pixels": _histogram(sizes[:, 1]),
            "Text length, characters": _histogram(lengths),
            "Regions per picture": _histogram(np.concatenate([batch.counts for batch in batches])),
        },
        commonest=characters[:COMMONEST],
        rarest=characters[COMMONEST:][-RAREST:],
    )


def _visible(character: str) -> str:
    if character == " ":
        return "␣"
    if unicodedata.category(character)[0] in "CZ":
        return f"U+{ord(character):04X}"
    return character


def _histogram(values: Floats | Ints) -> list[Bar]:
    """Bars of a round width up to the 99th percentile, and one for all beyond."""
    if not len(values):
        return []
    top = float(np.percentile(values, 99))
    round_widths = (digit * 10**power for power in range(14) for digit in (1, 2, 5))
    step = next(width for width in round_widths if width * BARS > top)
    edges = [step * i for i in range(int(top // step) + 2)]
    bars = [Bar(str(low), int(((values >= low) & (values < high)).sum())) for low, high in pairwise(edges)]
    if beyond := int((values >= edges[-1]).sum()):
        bars.append(Bar(f"{edges[-1]}+", beyond))
    return bars
