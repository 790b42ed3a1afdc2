"""For the readers whose numbers mean nothing without the size of their picture."""

from collections.abc import Callable, Iterable
from typing import Any

from rrcdata.core.arrays import Floats, Ints, owners
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Pictures
from rrcdata.files.frames import measure
from rrcdata.files.locating import PictureSearch, search_for, with_places
from rrcdata.formats.contract import ReadRequest


def picture_search(request: ReadRequest[Any], rows: Callable[[], Iterable[Pictures]]) -> PictureSearch:
    return search_for(request.source, request.images, rows)


def found_sizes(pictures: Pictures, request: ReadRequest[Any], log: Log) -> Ints:
    """Each picture's stated size, or else its file's as it is shown, or else `--image-size`, or else zeros."""
    if pictures.sized.all():
        return pictures.sizes
    search = picture_search(request, lambda: [pictures])
    labels = Labels.without_regions(pictures).with_pictures(search=search, frame=request.options.frame or "view")
    return measure(with_places(labels, Log()), log, request.image_size).pictures.sizes


def flag_missing_sizes(labels: Labels, log: Log, **wording: Any) -> None:
    """Report the pictures whose size is not known. One without regions needs none."""
    labels.flag_pictures(log, "no-size", ~labels.pictures.sized & (labels.counts > 0), **wording)


def scales(labels: Labels) -> Floats:
    """For each point, its picture's width and height."""
    return labels.extents()[owners(labels.regions.shapes.offsets)]


def in_pixels(labels: Labels) -> Labels:
    """Turn coordinates that are shares of each picture's size into pixels."""
    shapes = labels.regions.shapes
    sizes = scales(labels).clip(max=2**31)  # an unknown size is reported already, and must not make bad numbers too
    return labels.with_regions(shapes=shapes.moved((shapes.xy * sizes).round(5)))
