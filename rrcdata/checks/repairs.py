"""Mending labels. The repairs run in an order that leaves nothing for a second run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from rrcdata.checks.shape_rules import earlier_twins, placeholders, thin_words, too_few_points
from rrcdata.core import extra
from rrcdata.core.arrays import Mask, present
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.options import choose
from rrcdata.core.transcriptions import padded_marks
from rrcdata.files.frames import frames_of, sizes_in
from rrcdata.files.locating import find_pictures
from rrcdata.files.pictures import ImageSize, parse_size, read_headers
from rrcdata.files.resizing import flag_other_sizes, other_sizes, outgrown
from rrcdata.files.source import StrPath
from rrcdata.formats.contract import Holds
from rrcdata.geometry.borders import within
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.reading_order import rewound_from_the_start
from rrcdata.geometry.untangling import untangled
from rrcdata.pipeline.reading import Input, load, public
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import Written, save

GOOD_FIT = 0.85  # intersection over union of a clipped quadrilateral with the visible part of its word


@dataclass(frozen=True, kw_only=True)
class Repaired(Written):
    changes: dict[str, int]  # regions, by repair


def _trim(labels: Labels, holds: Holds) -> tuple[Labels, Mask]:
    regions = labels.regions
    marks = padded_marks(regions.text)
    text = regions.text.map(str.strip).replaced(marks, None)
    return labels.with_regions(text=text, ignore=regions.ignore | marks), text != regions.text


def _clip(labels: Labels, holds: Holds) -> tuple[Labels, Mask]:
    """An outline that the format could not keep on its word is better left reaching past the border."""
    shapes = labels.regions.shapes
    only_quads = holds.shape not in ("any", "polygon")
    inside, fit = within(shapes, labels.extents(), keep_quads=only_quads)
    kept = np.flatnonzero(placeholders(shapes.bounds()) | ((fit < GOOD_FIT) & only_quads))
    inside = inside.replaced(kept, shapes.take(kept))
    return labels.with_regions(shapes=inside), inside.differs(shapes)


def _untangle(labels: Labels, holds: Holds) -> tuple[Labels, Mask]:
    shapes, changed = untangled(labels.regions.shapes)
    return labels.with_regions(shapes=shapes), changed


def _drop_degenerate(labels: Labels, holds: Holds) -> tuple[Labels, Mask]:
    flat = defects(labels.regions.shapes)[0]
    degenerate = too_few_points(labels) | (flat & ~thin_words(labels, flat))
    return labels.keep_regions(~degenerate), degenerate


def _rewind(labels: Labels, holds: Holds) -> tuple[Labels, Mask]:
    shapes, changed = rewound_from_the_start(labels.regions.shapes)
    return labels.with_regions(shapes=shapes), changed


def _drop_duplicates(labels: Labels, holds: Holds) -> tuple[Labels, Mask]:
    first, alike = earlier_twins(labels), defaultdict(list)
    for i in np.flatnonzero(first >= 0).tolist():
        alike[int(first[i])].append(i)
    repeated = np.zeros(len(first), bool)
    for earliest, later in alike.items():
        repeated[_redundant(labels.regions, [earliest, *later])] = True
    return labels.keep_regions(~repeated), repeated


def _redundant(regions: Regions, twins: list[int]) -> list[int]:
    """Of regions with the same points, those that say nothing more than another. A word outranks ### and no text."""
    words = [i for i in twins if regions.text[i] and not regions.ignore[i]]
    kept: dict[object, int] = {}
    for i in sorted(words or twins, key=lambda i: -(regions.confidence[i] or 0)):
        meaning = extra.meaning(regions.extra[i])
        kept.setdefault((regions.text[i], regions.ignore[i], regions.script[i], meaning), i)
    return sorted(set(twins) - set(kept.values()))


REPAIRS: dict[str, tuple[Callable[[Labels, Holds], tuple[Labels, Mask]], str]] = {
    "trim": (_trim, "blanks were trimmed from the text"),
    "clip": (_clip, "clipped to the picture"),
    "untangle": (_untangle, "untangled"),
    "drop-degenerate": (_drop_degenerate, "dropped, having no area within the picture"),
    "rewind": (_rewind, "rewound to run clockwise from the top left of the text"),
    "drop-duplicates": (_drop_duplicates, "dropped, since another region with the same points says as much"),
}


@public
def repair(
    source: Input,
    destination: StrPath,
    *,
    only: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    from_format: str | None = None,
    to_format: str | None = None,
    encoding: str | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Repaired:
    """Write a mended copy, by default in the source's format.

    The repairs are trim, clip, untangle, drop-degenerate, rewind and drop-duplicates.
    """
    chosen = (_named(only) if only else set(REPAIRS)) - _named(skip)
    log = Log()
    original = load(source, log, from_format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size)
    target = Target.like(original, destination, to_format)
    labels = _with_borders(original, images, image_size, log) if "clip" in chosen else original
    holds, changes = target.holds(original), {}
    for name, (mend, cause) in REPAIRS.items():
        if name in chosen:
            mended, changed = mend(labels, holds)
            _report(labels, changed, cause, log)
            labels, changes[name] = mended, int(changed.sum())
    written = save(
        labels.with_pictures(width=original.pictures.width, height=original.pictures.height),
        target,
        log,
        source=original,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    return Repaired(**vars(written), changes=changes)


def _named(names: Iterable[str]) -> set[str]:
    listed = [names] if isinstance(names, str) else names
    return {choose(name, REPAIRS, "repair") for group in listed for name in group.split(",")}


def _with_borders(labels: Labels, images: StrPath | None, image_size: ImageSize | None, log: Log) -> Labels:
    """Sizes to clip to: those that the labels state, else their pictures'; none where EXIF leaves a doubt."""
    labels = find_pictures(labels, Log())
    pictures = labels.pictures
    headers = read_headers(labels, np.ones(len(pictures), bool), Log())
    frames = frames_of(labels, headers)
    resized = other_sizes(labels, frames, headers)
    flag_other_sizes(labels, resized, headers.sizes, log, severity="warning")
    sizes = np.where(headers.read[:, None], sizes_in(frames, headers), parse_size(image_size) if image_size else (0, 0))
    stated = pictures.sized & (resized | ~headers.read)
    sizes = np.where(stated[:, None], pictures.sizes, sizes)
    sizes[~present(frames)] = 0
    cure = "Use the picture that was labelled, or its size. To mend the rest alone, add --skip clip."
    flag_other_sizes(labels, outgrown(labels, sizes) & ~pictures.sized, sizes, log, cure=cure)
    log.check()
    return labels.with_pictures(width=sizes[:, 0], height=sizes[:, 1])


def _report(labels: Labels, changed: Mask, cause: str, log: Log) -> None:
    text = labels.regions.text
    worded = text.present
    severity = "warning" if cause.startswith("dropped") else "info"
    labels.flag_regions(
        log, "repaired", changed, lambda i: excerpt(text[i]) if worded[i] else "", cause=cause, severity=severity
    )
