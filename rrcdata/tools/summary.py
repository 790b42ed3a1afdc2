"""What a dataset holds."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.pipeline.results import Counts, counts
from rrcdata.releases.identifying import identify_batches
from rrcdata.releases.status import ReleaseStatus
from rrcdata.tools.spreads import Distribution, SpreadFinder


@dataclass(frozen=True, kw_only=True)
class Summary(Counts):
    """What `info()` counted.

    The sizes, lengths and characters leave out do-not-care regions. Where the same text is labelled at several levels,
    they count one level only, and words come first.

    Attributes:
        role: `"truth"` for true labels, or `"results"` for predictions.
        release: The standard release that the labels are from, or `None` if they are from no known one.
        ignored_share: The share of the regions that are do-not-care, from 0 to 1.
        empty_images: The number of pictures that are labelled as having no text.
        unlabelled_images: The number of pictures that nobody has labelled.
        sized_images: The number of pictures whose size is known.
        transcribed: The number of regions that have a text.
        with_confidence: The number of regions that have a confidence.
        kinds: The number of pictures of each kind.
        splits: The number of pictures in each split.
        sources: The number of pictures from each dataset that `merge()` joined.
        scripts: The number of regions in each script.
        levels: The number of regions that state each level.
        points: The number of regions with each number of points.
        box_width: The widths of the upright boxes round the regions, in pixels, or `None` if there are none.
        box_height: The same for their heights.
        text_length: The same for the lengths of the texts, in characters.
        characters: How often each character occurs, the commonest first.

    Example:
        >>> summary = rrcdata.info("gt")
        >>> summary.role, summary.transcribed, summary.points
        ('truth', 15, {'4': 17, '10': 2})
    """

    role: str
    release: ReleaseStatus | None
    ignored_share: float
    empty_images: int
    unlabelled_images: int
    sized_images: int
    transcribed: int
    with_confidence: int
    kinds: dict[str, int]
    splits: dict[str, int]
    sources: dict[str, int]
    scripts: dict[str, int]
    levels: dict[str, int]
    points: dict[str, int]
    box_width: Distribution | None
    box_height: Distribution | None
    text_length: Distribution | None
    characters: dict[str, int]


def cared_sizes(labels: Labels) -> Floats:
    """Width and height of the bounding box of each placed region that is cared for, of one level."""
    shapes = labels.regions.shapes
    bounds = shapes.take(np.flatnonzero(~labels.regions.ignore & ~labels.accompanying() & (shapes.counts > 0))).bounds()
    return bounds[:, 2:] - bounds[:, :2]


def cared_text_column(labels: Labels) -> Texts:
    regions = labels.regions
    return regions.text[regions.text.present & regions.cared]


def texts_of_one_level(labels: Labels) -> Texts:
    """Where words have their characters or their lines beside them, each letter would count twice."""
    regions = labels.regions
    return regions.text[regions.text.present & regions.cared & ~labels.accompanying()]


def character_counts(texts: Texts) -> Counter[str]:
    """In the order of their first use."""
    joined = "".join(texts)
    codes, counts = np.unique(np.frombuffer(joined.encode("utf-32-le"), "<u4"), return_counts=True)
    by_character = dict(zip(map(chr, codes.tolist()), counts.tolist(), strict=True))
    return Counter({character: by_character[character] for character in dict.fromkeys(joined)})


def summarise(batches: Spool, log: Log) -> Summary:
    profile = batches.profile
    tallies: defaultdict[str, Counter[Any]] = defaultdict(Counter)
    finders: defaultdict[str, SpreadFinder] = defaultdict(SpreadFinder)
    empty = 0
    for labels in batches.shown_as("counting"):
        empty += int(((labels.counts == 0) & labels.pictures.labelled).sum())
        for name, tally in _tallies(labels).items():
            tallies[name].update(tally)
        for name, values in _measures(labels).items():
            finders[name].count(values)
    for labels in batches.shown_as("measuring"):
        for name, values in _measures(labels).items():
            finders[name].look_closer(values)
    release = identify_batches(batches, log)
    return Summary(
        findings=log.findings,
        **counts(profile),
        role=profile.role,
        release=release,
        ignored_share=profile.ignored / profile.regions if profile.regions else 0.0,
        empty_images=empty,
        unlabelled_images=profile.pictures - profile.labelled,
        sized_images=profile.sized,
        transcribed=profile.texts,
        with_confidence=profile.scored,
        kinds=dict(tallies["kinds"].most_common()),
        splits=dict(tallies["splits"].most_common()),
        sources=dict(tallies["sources"].most_common()),
        scripts=dict(tallies["scripts"].most_common()),
        levels=dict(tallies["levels"].most_common()),
        points={str(points): count for points, count in sorted(tallies["points"].items())},
        box_width=finders["width"].spread(),
        box_height=finders["height"].spread(),
        text_length=finders["length"].spread(),
        characters=dict(tallies["characters"].most_common()),
    )


def _tallies(labels: Labels) -> dict[str, Mapping[Any, int]]:
    by_points = np.bincount(labels.regions.shapes.counts).tolist()
    return {
        "kinds": _tally(labels.pictures.kind),
        "splits": _tally(labels.pictures.split),
        "sources": _tally(labels.pictures.source),
        "scripts": _tally(labels.regions.script),
        "levels": _tally(labels.regions.level),
        "points": {points: count for points, count in enumerate(by_points) if count},
        "characters": character_counts(texts_of_one_level(labels)),
    }


def _tally(column: Texts) -> dict[str, int]:
    known = column[column.present]
    return dict(zip(known.distinct(), np.bincount(known.numbered()).tolist(), strict=True))


def _measures(labels: Labels) -> dict[str, Floats | Ints]:
    widths, heights = cared_sizes(labels).T
    return {"width": widths, "height": heights, "length": texts_of_one_level(labels).lengths()}
