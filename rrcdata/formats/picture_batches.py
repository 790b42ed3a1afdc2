"""Batches for the readers that take one picture at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Role
from rrcdata.formats.contract import Reading, ReadRequest
from rrcdata.formats.parsing.picture_texts import PictureText, PictureTexts

Item = TypeVar("Item")


def each_picture_text(
    request: ReadRequest[Any], suffixes: tuple[str, ...], read: Callable[[PictureText, Builder, Log], None], log: Log
) -> Reading:
    """For a format with a text file for each picture, which needs no other file to be understood."""
    files = PictureTexts(request.source, suffixes, log)
    batches = built_batches(request, files.read_all(log), lambda file, builder: read(file, builder, log), files.role)
    return Reading(files.wheres(), batches)


def built_batches(
    request: ReadRequest[Any], items: Iterable[Item], add: Callable[[Item, Builder], None], role: Role = "truth"
) -> Iterator[Labels]:
    """`add` puts one item's picture into the builder. The last batch may be empty."""
    builder = Builder()
    for item in items:
        add(item, builder)
        if request.is_full(builder.pictures, builder.regions):
            yield builder.build(role)
            builder = Builder()
    yield builder.build(role)
