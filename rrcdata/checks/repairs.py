"""Mending labels. The repairs run in an order that leaves nothing for a second run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from rrcdata.checks.picture_rules import check_pictures
from rrcdata.checks.shape_rules import earlier_twins, placeholders, too_few_points
from rrcdata.checks.validation import with_fallback_size
from rrcdata.core.arrays import Mask, objects, owners, present, replaced
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.geometry import defects
from rrcdata.core.labels import Labels
from rrcdata.core.names import look_up
from rrcdata.core.text import DONT_CARE
from rrcdata.core.untangling import rewound, untangled
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import StrPath
from rrcdata.formats.reading import Input, load, public
from rrcdata.formats.writing import Target, Written, counts, save


@dataclass(frozen=True, kw_only=True)
class Repaired(Written):
    changes: dict[str, int]  # regions, by repair


def _trim(labels: Labels) -> tuple[Labels, Mask]:
    regions = labels.regions
    text = objects([value and value.strip() for value in regions.text])
    changed = text != regions.text
    marks = changed & (text == DONT_CARE)
    return labels.with_regions(text=replaced(text, marks, None), ignore=regions.ignore | marks), changed


def _clip(labels: Labels) -> tuple[Labels, Mask]:
    """Points move to the border, so that a quadrilateral stays one."""
    shapes = labels.regions.shapes
    region = owners(shapes.offsets)
    inside = np.clip(shapes.xy, 0, labels.extents()[region])
    inside = np.where(placeholders(shapes.bounds())[region, None], shapes.xy, inside)
    return labels.with_regions(shapes=shapes.moved(inside)), shapes.any_point(inside != shapes.xy)


def _untangle(labels: Labels) -> tuple[Labels, Mask]:
    shapes, changed = untangled(labels.regions.shapes)
    return labels.with_regions(shapes=shapes), changed


def _drop_degenerate(labels: Labels) -> tuple[Labels, Mask]:
    degenerate = too_few_points(labels) | defects(labels.regions.shapes)[0]
    return labels.keep_regions(~degenerate), degenerate


def _rewind(labels: Labels) -> tuple[Labels, Mask]:
    shapes, changed = rewound(labels.regions.shapes)
    return labels.with_regions(shapes=shapes), changed


def _drop_duplicates(labels: Labels) -> tuple[Labels, Mask]:
    repeated = earlier_twins(labels) >= 0
    return labels.keep_regions(~repeated), repeated


REPAIRS: dict[str, tuple[Callable[[Labels], tuple[Labels, Mask]], str]] = {
    "trim": (_trim, "blanks were trimmed from the text"),
    "clip": (_clip, "clipped to the picture"),
    "untangle": (_untangle, "untangled"),
    "drop-degenerate": (_drop_degenerate, "dropped, having no area within the picture"),
    "rewind": (_rewind, "rewound to run clockwise from the same first point"),
    "drop-duplicates": (_drop_duplicates, "dropped, having the points of an earlier region"),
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
    chosen = (_named(only) if only else list(REPAIRS.values()), _named(skip))
    log = Log()
    source_labels = load(
        source, log, from_format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size
    )
    target = Target.like(source_labels, destination, to_format)
    labels = _with_frames(source_labels, images, image_size, log) if REPAIRS["clip"] in chosen[0] else source_labels
    changes = {}
    for name, entry in REPAIRS.items():
        if entry in chosen[0] and entry not in chosen[1]:
            mended, changed = entry[0](labels)
            _report(labels, changed, entry[1], log)
            labels, changes[name] = mended, int(changed.sum())
    labels = labels.with_pictures(width=source_labels.pictures.width, height=source_labels.pictures.height)
    written = save(labels, target, log, images=images, image_size=image_size, strict=strict, force=force)
    return Repaired(**vars(written) | counts(source_labels), changes=changes)


def _named(names: Iterable[str]) -> list[object]:
    listed = [names] if isinstance(names, str) else names
    return [look_up(name, REPAIRS, "repair") for group in listed for name in group.split(",")]


def _with_frames(labels: Labels, images: StrPath | None, image_size: ImageSize | None, log: Log) -> Labels:
    """Sizes to clip to. Where EXIF rotation leaves the frame in doubt, only negative coordinates are clipped."""
    seen = Log()
    framed, doubtful = check_pictures(labels, images, seen)
    log.extend(finding for finding in seen.findings if finding.code in ("exif-rotation", "size-mismatch"))
    framed = with_fallback_size(framed, image_size)
    return framed.with_pictures(width=np.where(doubtful, 0, framed.pictures.width))


def _report(labels: Labels, changed: Mask, cause: str, log: Log) -> None:
    text = labels.regions.text
    worded = present(text)
    severity = "warning" if cause.startswith("dropped") else "info"
    labels.flag_regions(
        log, "repaired", changed, lambda i: excerpt(text[i]) if worded[i] else "", cause=cause, severity=severity
    )
