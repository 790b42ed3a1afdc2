"""The HTML report of `info`."""

import unicodedata
from itertools import pairwise

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.labels import Labels
from rrcdata.tools.summary import Summary, cared_sizes, cared_texts
from rrcdata.viewer.pages import render, source_name

BARS = 24
CHARACTERS = 60


def statistics_page(labels: Labels, summary: Summary) -> str:
    sizes = cared_sizes(labels)
    characters = [(_visible(character), count) for character, count in summary.characters.items()]
    return render(
        "statistics.html",
        source=source_name(labels),
        summary=summary,
        plots={
            "Box width, pixels": _histogram(sizes[:, 0]),
            "Box height, pixels": _histogram(sizes[:, 1]),
            "Text length, characters": _histogram(np.fromiter(map(len, cared_texts(labels)), np.int64)),
            "Regions per picture": _histogram(labels.counts),
        },
        commonest=characters[:CHARACTERS],
        rarest=characters[CHARACTERS:][-300:],
    )


def _visible(character: str) -> str:
    return (
        "␣"
        if character == " "
        else f"U+{ord(character):04X}"
        if unicodedata.category(character)[0] in "CZ"
        else character
    )


def _histogram(values: Floats | Ints) -> list[tuple[str, int]]:
    """Bars of a round width up to the 99th percentile, and one for all beyond."""
    if not len(values):
        return []
    top = float(np.percentile(values, 99))
    step = next(n * 10**power for power in range(14) for n in (1, 2, 5) if n * 10**power * BARS > top)
    edges = [step * i for i in range(int(top // step) + 2)]
    bars = [(str(low), int(((values >= low) & (values < high)).sum())) for low, high in pairwise(edges)]
    beyond = int((values >= edges[-1]).sum())
    return bars + [(f"{edges[-1]}+", beyond)] * bool(beyond)
