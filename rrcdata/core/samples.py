"""The passage between the columns and `Sample`s."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import misuse
from rrcdata.core.labels import Labels, Role
from rrcdata.core.places import PictureFiles
from rrcdata.core.records import Origin, Region, Sample
from rrcdata.core.schema import with_typed_marks
from rrcdata.core.shapes import Shapes

Record = TypeVar("Record", Region, Sample)


def from_samples(samples: Iterable[Sample], *, with_pictures: bool = True) -> Labels:
    """`with_pictures` keeps the places that the samples remember, which may take a search."""
    builder = Builder()
    for sample in samples:
        if not isinstance(sample, Sample):
            cure = "For files, use read(); to join datasets, use merge()."
            raise misuse(f"a Dataset is built from Samples, not from a list of {type(sample).__name__}", cure)
        _add_sample(builder, sample, vars(sample)["_origin"] if with_pictures else None)
    labels = builder.build()
    role: Role = "results" if labels.regions.predicted.any() else "truth"
    return replace(labels, regions=with_typed_marks(labels.regions), role=role)


def _add_sample(builder: Builder, sample: Sample, origin: Origin | None) -> None:
    builder.picture(
        sample.id,
        file_name=sample.file_name,
        width=sample.width,
        height=sample.height,
        split=sample.split,
        kind=sample.kind,
        labelled=sample.regions is not None,
        extra=extra.encode(sample.extra) if sample.extra else None,
        source=sample.source or None,
        picture=origin and origin.picture,
        frame=origin and origin.frame,
        usual_frame=origin and origin.usual_frame,
    )
    for region in sample.regions or ():
        builder.region(
            [value for point in region.points or () for value in point],
            text=region.text,
            ignore=region.ignore,
            confidence=region.confidence,
            script=region.script,
            level=region.level,
            parent=region.parent,
            extra=extra.encode(region.extra) if region.extra else None,
        )


def samples_of(labels: Labels, locate: Callable[[Labels], PictureFiles]) -> Iterator[Sample]:
    """`locate` finds the pictures of some rows. It runs only if a new dataset is built from their samples."""
    for part in labels.batches(4096):
        places = cache(partial(locate, part))
        pictures = part.pictures
        groups = zip(part.grouped(list(_regions_of(part))), pictures.labelled, strict=True)
        samples = _records(
            Sample,
            id=pictures.id,
            regions=(tuple(group) if labelled else None for group, labelled in groups),
            file_name=pictures.file_name,
            width=pictures.width,
            height=pictures.height,
            split=pictures.split,
            kind=pictures.kind,
            extra=_decoded(pictures.extra),
            source=pictures.source,
        )
        for row, sample in enumerate(samples):
            yield _with_origin(sample, Origin(places, row, pictures.frame[row], pictures.usual_frame[row], sample))


def _with_origin(sample: Sample, origin: Origin) -> Sample:
    """A copy, so that the sample and its origin do not refer to each other."""
    copy = object.__new__(Sample)
    vars(copy).update(vars(sample), _origin=origin)
    return copy


def _regions_of(labels: Labels) -> Iterator[Region]:
    regions = labels.regions
    return _records(
        Region,
        points=points_of(regions.shapes),
        text=regions.text,
        ignore=regions.ignore.tolist(),
        confidence=regions.confidence,
        script=regions.script,
        level=regions.level,
        parent=regions.parent,
        extra=_decoded(regions.extra),
    )


def points_of(shapes: Shapes) -> Iterator[tuple[tuple[float, ...], ...] | None]:
    """Each outline as a `Region` has it."""
    points = list(map(tuple, shapes.xy.tolist()))
    return (tuple(points[start:stop]) or None for start, stop in pairwise(shapes.offsets.tolist()))


def _decoded(column: Texts) -> Iterator[dict[str, Any] | None]:
    return (extra.decode(kept) or None for kept in column)


def _records(record_type: type[Record], /, **columns: Iterable[Any]) -> Iterator[Record]:
    """The table has been checked, so its rows become records without another check."""
    for row in zip(*columns.values(), strict=True):
        record = object.__new__(record_type)
        for name, value in zip(columns, row, strict=True):
            object.__setattr__(record, name, value)
        yield record
