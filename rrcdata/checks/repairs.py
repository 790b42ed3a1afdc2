"""Mending labels. The repairs run in an order that leaves nothing for a second run."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rrcdata.checks.shape_rules import earlier_twins, placeholders, thin_words, too_few_points
from rrcdata.checks.text_rules import quoted_text
from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.tracks import from_video
from rrcdata.core.transcriptions import padded_marks
from rrcdata.formats.contract import Holds
from rrcdata.geometry.borders import within
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.reading_order import rewound_from_the_start
from rrcdata.geometry.untangling import untangled
from rrcdata.pipeline.runner import Outcome

GOOD_FIT = 0.85  # intersection over union of a clipped quadrilateral with the visible part of its word


class Mended(NamedTuple):
    labels: Labels
    changed: Mask  # of the regions before the repair


class Repair(NamedTuple):
    mend: Callable[[Labels, Holds], Mended]
    cause: str
    severity: Severity = "info"


def _trim(labels: Labels, holds: Holds) -> Mended:
    regions = labels.regions
    marks = padded_marks(regions.text)
    text = regions.text.map(str.strip).replaced(marks, None)
    return Mended(labels.with_regions(text=text, ignore=regions.ignore | marks), text != regions.text)


def _clip(labels: Labels, holds: Holds) -> Mended:
    """An outline that the format could not keep on its word is better left reaching past the border."""
    shapes = labels.regions.shapes
    only_quads = holds.shape not in ("any", "polygon") or bool(from_video(labels).any())  # a video's scores take four
    inside, fit = within(shapes, labels.extents(), keep_quads=only_quads)
    kept = np.flatnonzero(placeholders(shapes.bounds()) | ((fit < GOOD_FIT) & only_quads))
    inside = inside.replaced(kept, shapes.take(kept))
    return Mended(labels.with_regions(shapes=inside), inside.differs(shapes))


def _untangle(labels: Labels, holds: Holds) -> Mended:
    shapes, changed = untangled(labels.regions.shapes)
    return Mended(labels.with_regions(shapes=shapes), changed)


def _drop_degenerate(labels: Labels, holds: Holds) -> Mended:
    flat = defects(labels.regions.shapes).flat
    degenerate = too_few_points(labels) | (flat & ~thin_words(labels, flat))
    return Mended(labels.keep_regions(~degenerate), degenerate)


def _rewind(labels: Labels, holds: Holds) -> Mended:
    shapes, changed = rewound_from_the_start(labels.regions.shapes)
    return Mended(labels.with_regions(shapes=shapes), changed)


def _drop_duplicates(labels: Labels, holds: Holds) -> Mended:
    first = earlier_twins(labels)
    alike = defaultdict(list)
    for i in np.flatnonzero(first >= 0).tolist():
        alike[int(first[i])].append(i)
    repeated = np.zeros(len(first), bool)
    for earliest, later in alike.items():
        repeated[_redundant(labels.regions, [earliest, *later])] = True
    return Mended(labels.keep_regions(~repeated), repeated)


def _redundant(regions: Regions, twins: list[int]) -> list[int]:
    """Of regions with the same points, those that say nothing more than another. A word outranks ### and no text."""
    words = [i for i in twins if regions.text[i] and not regions.ignore[i]]
    kept: dict[object, int] = {}
    for i in sorted(words or twins, key=lambda i: -(regions.confidence[i] or 0)):
        meaning = extra.meaning(regions.extra[i])
        kept.setdefault((regions.text[i], regions.ignore[i], regions.script[i], meaning), i)
    return sorted(set(twins) - set(kept.values()))


REPAIRS = {
    "trim": Repair(_trim, "blanks were trimmed from the text"),
    "clip": Repair(_clip, "clipped to the picture"),
    "untangle": Repair(_untangle, "untangled"),
    "drop-degenerate": Repair(_drop_degenerate, "dropped, having no area within the picture", "warning"),
    "rewind": Repair(_rewind, "rewound to run clockwise from the top left of the text"),
    "drop-duplicates": Repair(_drop_duplicates, "dropped as a duplicate of another region", "warning"),
}


def mend(labels: Labels, chosen: set[str], holds: Holds, log: Log) -> Outcome:
    """Outlines are clipped to the sizes that the labels state."""
    changes = {}
    for name, repair in REPAIRS.items():
        if name in chosen:
            mended = repair.mend(labels, holds)
            _report(labels, mended.changed, repair, log)
            labels = mended.labels
            changes[name] = int(mended.changed.sum())
    return Outcome(labels, {"changes": changes})


def _report(labels: Labels, changed: Mask, repair: Repair, log: Log) -> None:
    text_of = partial(quoted_text, labels)
    labels.flag_regions(log, "repaired", changed, text_of, cause=repair.cause, severity=repair.severity)
